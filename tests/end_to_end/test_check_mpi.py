"""check-mpi passes on the real library, and names each fault that is put in front of it."""

import socket

import pytest
from faults import preloading


def with_fault(halolab, fault):
    return preloading(halolab, "faulty_mpi", MPI_FAULT=fault)


def failures(result):
    return {check["name"]: check["failure"] for check in result.report["checks"]
            if not check["passed"]}


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_the_real_library_passes(halolab, ranks):
    checks = halolab.report("check-mpi", ranks=ranks)["checks"]
    assert all(check["passed"] and check["cases"] > 0 for check in checks)
    assert {"MPI_Scatterv", "MPI_Gatherv", "exchange rma (block)", "parallel HDF5 round trip",
            "MPI_Allreduce with a custom operation"} <= {check["name"] for check in checks}
    assert list(halolab.folder.iterdir()) == []


def test_a_faulty_scatterv_is_named_with_all_that_a_bug_report_needs(halolab):
    result = halolab("check-mpi", "--json", "-", ranks=2, code=5,
                     env=with_fault(halolab, "shifted-tile"))
    failure = {"sizes": "8x8 cells on 1x2 ranks, halo 0, MPI_INT", "rank": 1,
               "host": socket.gethostname(), "finding": "cell (0, 4) holds 31 and should hold 32"}
    assert failures(result) == {"MPI_Scatterv": failure}
    for part in ["MPI_Scatterv", failure["sizes"], f"rank 1 on {failure['host']}",
                 failure["finding"], result.report["versions"]["mpi"]]:
        assert result.err.count(part) == 1


@pytest.mark.parametrize("fault, checks", [
    ("lost-put", {"exchange rma (block)", "exchange rma (poll)"}),
    ("highest-tie", {"MPI_Allreduce with MPI_MAXLOC"}),
])
def test_a_fault_fails_its_own_checks_and_no_others(halolab, fault, checks):
    result = halolab("check-mpi", "--json", "-", ranks=2, code=5, env=with_fault(halolab, fault))
    assert set(failures(result)) == checks


def test_a_check_that_hangs_is_named_and_ended(halolab):
    result = halolab("check-mpi", "--timeout", 2, "--json", "-", ranks=4, code=5, timeout=30,
                     env=with_fault(halolab, "endless-gather"))
    assert "it hangs" in failures(result)["MPI_Gatherv"]["finding"]
    assert result.err.count("MPI_Gatherv") == 1
    halolab("check-mpi")
    assert list(halolab.folder.iterdir()) == []


def test_a_missing_scratch_folder_is_refused(halolab):
    assert "there is no folder" in halolab.refused("check-mpi", "--scratch", "nowhere", "--quiet")
