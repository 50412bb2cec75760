"""Whatever happens to its files while it runs, a solve's answer and report are kept."""

import json
import resource
import shutil

import h5py
import numpy as np
import pytest
from faults import held_in_first_write
from numpy.testing import assert_array_equal

CASE = """
grid.cells = [20, 12]
checkpoint.every_seconds = 1e-6
output.fields = ["u", "source", "coefficient", "error"]
[equation]
source = { file = "source.h5", dataset = "v" }
coefficient = { file = "coefficient.h5", dataset = "v" }
exact = { file = "error.h5", dataset = "v" }
[regions.post]
where = "x < 0.2"
value = 1
"""
REBUILT = {"source", "coefficient", "error"}
OUTPUT = "case.out.h5"


def write_data(path, seed):
    with h5py.File(path, "w") as file:
        file["v"] = np.random.default_rng(seed).uniform(1, 2, (12, 20))


@pytest.fixture
def undisturbed(halolab):
    """The datasets of a run that nothing happens to."""
    for name in REBUILT:
        write_data(halolab.folder / f"{name}.h5", seed=1)
    assert halolab.report("run", halolab.write(CASE))["errors"] == []
    fields = {name: halolab.dataset(OUTPUT, name) for name in {"u", *REBUILT}}
    (halolab.folder / OUTPUT).unlink()
    return fields


def held(halolab, *flags, **launch):
    return held_in_first_write(halolab, "run", "case.toml", "--json", "-", *flags, **launch)


def failed_report(halolab, job):
    result = halolab.finish(job, code=1)
    [error] = result.report["errors"]
    assert result.report["status"] == "converged" and f"halolab: error: {error}\n" in result.err
    return result.report, error


@pytest.mark.parametrize("field", sorted(REBUILT))
@pytest.mark.parametrize("change", [lambda path: path.unlink(), lambda path: write_data(path, 2)],
                         ids=["removed", "rewritten"])
def test_a_field_whose_data_changed_is_left_out(halolab, undisturbed, field, change):
    with held(halolab, ranks=2) as job:
        change(halolab.folder / f"{field}.h5")
    report, error = failed_report(halolab, job)
    assert error.startswith(f"the {field} is left out")
    assert ("error" in report) == (field != "error")
    with h5py.File(halolab.folder / OUTPUT) as file:
        assert field not in file
        for name in undisturbed.keys() - {field}:
            assert_array_equal(file[name], undisturbed[name])


def test_no_error_is_reported_against_an_answer_that_changed(halolab, undisturbed):
    with held(halolab, settings={"output.fields": '["u"]'}) as job:
        write_data(halolab.folder / "error.h5", seed=2)
    assert "error" not in failed_report(halolab, job)[0]


def test_data_that_is_written_again_with_the_same_values_is_no_loss(halolab, undisturbed):
    with held(halolab) as job:
        write_data(halolab.folder / "source.h5", seed=1)
    halolab.finish(job)
    assert_array_equal(halolab.dataset(OUTPUT, "source"), undisturbed["source"])


def test_values_that_are_missing_in_holes_are_no_change(halolab, undisturbed):
    for name in REBUILT:
        with h5py.File(halolab.folder / f"{name}.h5", "r+") as file:
            file["v"][5, 9:12] = 0 if name == "coefficient" else np.nan
    assert np.isfinite(halolab.report("run", "case.toml", ranks=2)["error"]["max"])
    assert not halolab.dataset(OUTPUT, "source")[5, 9:12].any()


def test_data_behind_an_expression_is_watched_too(halolab, undisturbed):
    settings = {"data.q": '{ file = "source.h5", dataset = "v" }', "equation.source": "2*q",
                "equation.coefficient": 1, "equation.exact": 0}
    with held(halolab, settings=settings) as job:
        write_data(halolab.folder / "source.h5", seed=2)
    assert failed_report(halolab, job)[1].startswith("the source is left out")


@pytest.mark.parametrize("name", ["trace.json", "case.out.xdmf"])
def test_a_lesser_file_that_cannot_be_written_costs_nothing_else(halolab, undisturbed, name):
    with held(halolab, "--trace", "trace.json", ranks=2) as job:
        (halolab.folder / name).unlink(missing_ok=True)
        (halolab.folder / name).mkdir()
    report, error = failed_report(halolab, job)
    assert error.startswith(f"cannot write {name}") and report["output"] == OUTPUT
    for field, values in undisturbed.items():
        assert_array_equal(halolab.dataset(OUTPUT, field), values)


def test_u_outlives_the_folder_of_its_output(halolab, undisturbed):
    (halolab.folder / "results").mkdir()
    settings = {"output.file": "results/u.h5", "checkpoint.file": "saved.h5"}
    with held(halolab, ranks=2, settings=settings) as job:
        shutil.rmtree(halolab.folder / "results")
    report, error = failed_report(halolab, job)
    assert f"u was saved in {report['output']}" in error
    assert_array_equal(halolab.dataset(report["output"], "u"), undisturbed["u"])
    (halolab.folder / "results").mkdir()
    assert halolab.report("run", "case.toml", "--restart", settings=settings)["restarted_at"] > 0


@pytest.mark.parametrize("output", ["results/u.h5", "u.h5"])
def test_a_report_that_cannot_be_written_is_no_bad_input_and_follows_u(
        halolab, undisturbed, output):
    (halolab.folder / "results").mkdir()
    settings = {"output.file": output, "checkpoint.file": "saved.h5"}
    with held_in_first_write(halolab, "run", "case.toml", "--json", "results/r.json", ranks=2,
                             settings=settings) as job:
        shutil.rmtree(halolab.folder / "results")
    said = halolab.finish(job, code=1).err
    assert "cannot write results/r.json" in said
    if output != "u.h5":
        [file] = halolab.folder.glob("halolab-rescue-*/report.json")
        report = json.loads(file.read_text())
        assert report["status"] == "converged" and report["errors"][-1] in said


def test_a_limit_on_the_size_of_files_is_like_a_full_disk(halolab):
    halolab.write('grid.cells = [256, 256]\nequation.source = 1\noutput.fields = ["u", "flux"]')
    settings = {"solver.method": "multigrid", "checkpoint.every_seconds": 1e-6}
    with held(halolab, settings=settings) as job:
        resource.prlimit(job.pid, resource.RLIMIT_FSIZE, (2**20, 2**20))
    assert failed_report(halolab, job)[1].endswith(f"u was saved in {OUTPUT}, without flux")


def test_an_output_that_another_job_wrote_meanwhile_stays(halolab, undisturbed):
    with held(halolab, ranks=2) as job:
        halolab("run", "case.toml", settings={"equation.source": 0, "regions.post.value": 0})
    report = halolab.finish(job).report
    assert report["output"] in report["warnings"][-1]
    assert not halolab.dataset(OUTPUT, "u").any()
    assert_array_equal(halolab.dataset(report["output"], "u"), undisturbed["u"])
    xdmf = (halolab.folder / report["output"]).with_suffix(".xdmf")
    assert f"{report['output']}:/u" in xdmf.read_text()
    assert halolab.report("run", "case.toml")["output"] == OUTPUT
