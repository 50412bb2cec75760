"""Bad input gets one message that names the cause, and harms no file."""

import h5py
import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side

CASE = """[grid]
cells = [8, 6]
[equation]
source = { file = "data.h5", dataset = "/f" }
"""


def stored(dataset, file="data.h5"):
    return f'{{ file = "{file}", dataset = "{dataset}" }}'


@pytest.fixture
def refused(halolab):
    """Runs the case, and checks that the folder is left exactly as it was."""
    halolab.write(CASE)
    halolab.write("an earlier answer", "case.out.h5")
    halolab.write("an earlier report", "report.json")
    (halolab.folder / "link.h5").symlink_to("data.h5")
    with h5py.File(halolab.folder / "data.h5", "w") as file:
        file["f"] = np.ones((6, 8))
        file["transposed"] = np.ones((8, 6))
        file["holed"] = np.where(np.arange(48).reshape(6, 8) == 46, np.nan, 1)

    def contents():
        return {path.name: path.read_bytes() for path in halolab.folder.iterdir()}

    def run(*arguments, **options):
        before = contents()
        message = halolab.refused(*arguments, **options)
        assert contents() == before
        assert "warning" not in message
        return message

    return run


@pytest.mark.parametrize("key, value, cause", [
    ("equation.source", stored("/holed"), "equation.source: is NaN in cell i = 6, j = 5"),
    ("equation.coefficient", "x > 0.9 && y > 0.9 ? -1 : 1", "is -1 in cell i = 7, j = 5"),
    ("equation.coefficient", "0*x", "is 0 in every cell"),
    ("boundary.top.value", "sqrt(0.9 - x)", "boundary.top.value: is not finite at face i = 7"),
])
def test_an_error_that_only_the_last_rank_sees(refused, key, value, cause):
    settings = {key: value, "decomposition.distribute": "local"}
    assert cause in refused("run", "case.toml", "--json", "report.json", ranks=4, settings=settings)


@pytest.mark.parametrize("key, value, cause", [
    ("solver.tolerence", 1, 'did you mean "tolerance"?'),
    ("decomposition.tiles", "2x2", "these would: 2x1, 1x2"),
    ("equation.source", stored("/missing"), "/missing"),
    ("grid.cells", "[1e8, 1e8]", "GiB of memory"),
    ("output.file", "no/such/folder.h5", "cannot write no/such/folder.h5"),
])
def test_an_error_on_two_ranks(refused, key, value, cause):
    assert cause in refused("run", "case.toml", ranks=2, settings={key: value})


@pytest.mark.parametrize("key, value, cause", [
    ("equation.source", stored("/transposed"), "(6, 8)"),
    ("equation.source", stored("/f", "missing.h5"), "missing.h5"),
    ("equation.source", stored("/f", "case.toml"), "HDF5"),
    ("equation.exact", "1/(x - x)", "equation.exact: is inf in cell i = 0, j = 0"),
    ("boundary.left.value", stored("/f"), "boundary.left.value"),
    ("output.file", "./case.toml", "would overwrite the input"),
    ("output.file", "link.h5", "would overwrite the input"),
    ("output.file", "/dev/null", "cannot write /dev/null"),
    ("checkpoint.file", "case.out.h5", "other output"),
])
def test_a_bad_setting(refused, key, value, cause):
    # Were it found only after the solve, this would never end.
    endless = {"solver.method": "jacobi", "solver.tolerance": 0, "solver.max_iterations": 1e15}
    assert cause in refused("run", "case.toml", settings={**endless, key: value})


@pytest.mark.parametrize("arguments, cause", [
    ("run case.toml --json case.toml", "would overwrite the input"),
    ("run case.toml --json data.h5", "would overwrite the input"),
    ("run case.toml --json case.out.xdmf", "other output"),
    ("run case.toml --json no/report.json", "cannot write no/report.json"),
    ("run case.toml --json --quiet", 'needs a FILE before "--quiet"'),
    ("run case.toml --delay 1:0.1", "a rank from 0 to 0"),
    ("run case.toml --restrat", 'did you mean "--restart"?'),
    ("rnu case.toml", 'did you mean "run"?'),
    ("run", "INPUT is required"),
    ("run missing.toml", "missing.toml: No such file"),
    ("run .", "Is a directory"),
    ("run data.h5", "must be TOML text"),
    ("run /dev/zero", "at most 1 MiB"),
])
def test_a_bad_command_line(refused, arguments, cause):
    assert cause in refused(*arguments.split())


def test_a_launcher_that_starts_separate_programs(halolab, refused):
    task = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert "--mpi=pmi2" in refused("run", "case.toml", env=task)
    assert halolab("run", "case.toml", env={**task, "SLURM_PROCID": "3"}, code=2).err == ""
    halolab("run", "case.toml", env={"SLURM_NTASKS": "4"})  # as in any batch script
