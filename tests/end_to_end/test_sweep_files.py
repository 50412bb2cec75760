"""A sweep keeps its input, and never mixes two programs or two versions of a data file."""

import json
import shutil

import h5py
import numpy as np
import pytest
from released import RELEASED
from test_sweep import CASE, rows_in, sweep  # noqa: F401

pytestmark = pytest.mark.side_by_side

SHAPE = (16, 24)
WITH_DATA = CASE.replace('"x + y"', '{ file = "f.h5", dataset = "f" }')


@pytest.fixture
def run(sweep):  # noqa: F811
    return lambda *arguments, **options: sweep("case.toml", "--ranks", *arguments, **options)


def write_field(path, value, shape=SHAPE):
    with h5py.File(path, "w") as file:
        file["f"] = np.full(shape, float(value))


def program_that(halolab, script):
    path = halolab.write(f'#!/bin/sh\n{script}\nexec {halolab.program} "$@"\n', "program")
    path.chmod(0o755)
    return path


def test_an_edit_between_two_runs_does_not_reach_the_second(halolab, run, tmp_path):
    expected = halolab.report("run", "case.toml")["checksum"]
    editor = program_that(halolab, f"echo 'reaction = 5' >>{tmp_path}/case.toml")
    run("1", "--modes", "sendrecv,overlap", "--halolab", editor)
    for row in rows_in(tmp_path / "case.sweep"):
        assert row["checksum"] == expected
        assert (tmp_path / "case.sweep" / row["folder"] / "case.toml").read_text() == CASE


def test_an_edit_does_not_reach_the_grid_of_weak_scaling(halolab, run, tmp_path):
    editor = program_that(halolab, f"echo 'grid.cells = [5, 5]' >{tmp_path}/case.toml")
    run("1,2", "--scaling", "weak", "--halolab", editor)
    for row in rows_in(tmp_path / "case.sweep"):
        report = json.loads((tmp_path / "case.sweep" / row["folder"] / "report.json").read_text())
        assert np.prod(report["cells"]) == int(row["ranks"]) * np.prod(SHAPE)


def test_data_are_found_however_they_are_named(halolab, sweep, tmp_path):  # noqa: F811
    case = halolab.write(WITH_DATA + """
        [constants]
        file = "2*pi"
        [regions."well 1.5"]
        where = "x < file/20"
        value = { file = "../held.h5", dataset = "f" }""", "in puts/case.toml")
    names = ["in puts/f.h5", "in puts/g'$é.h5", "held.h5", "in puts/k.h5"]
    for value, name in enumerate(names, 1):
        write_field(tmp_path / name, value)
    k = '{ file = "k.h5", dataset = "f" }'
    sweep("in puts/case.toml", "--ranks", "1", "--set", f"equation.coefficient={k}",
          "--vary", "equation.source.file=f.h5,g'$é.h5")
    assert [row["checksum"] for row in rows_in(tmp_path / "case.sweep")] == [
        halolab.report("run", case, settings={
            "equation.coefficient": k, "equation.source.file": name})["checksum"]
        for name in ("f.h5", "g'$é.h5")]


def direct(folder):
    return folder / "f.h5"


def linked(folder):
    with h5py.File(folder / "f.h5", "w") as file:
        file["f"] = h5py.ExternalLink("behind.h5", "f")
    return folder / "behind.h5"


def virtual(folder):
    layout = h5py.VirtualLayout(SHAPE, float)
    layout[:] = h5py.VirtualSource("behind.h5", "f", SHAPE)
    with h5py.File(folder / "f.h5", "w") as file:
        file.create_virtual_dataset("f", layout)
    return folder / "behind.h5"


@pytest.mark.parametrize("store", [direct, linked, virtual])
def test_changed_data_bar_new_runs_and_lose_no_result(halolab, run, tmp_path, store):
    halolab.write(WITH_DATA)
    values = store(tmp_path)
    write_field(values, 1)
    run("1")
    before, original = rows_in(tmp_path / "case.sweep"), values.read_bytes()

    write_field(values, 2)
    said = run("1", code=1).stderr
    assert f"{values.name} changed" in said and "--folder" in said
    assert rows_in(tmp_path / "case.sweep") == before
    assert "0 to run" in run("1,2", code=1).stderr
    assert [row["status"] for row in rows_in(tmp_path / "case.sweep")] == ["converged", "pending"]

    values.write_bytes(original)
    assert "1 to run" in run("1", "--repeats", "2").stderr


def test_data_that_change_during_a_run_void_its_result(halolab, run, tmp_path):
    halolab.write(WITH_DATA)
    write_field(tmp_path / "f.h5", 1)
    write_field(tmp_path / "new.h5", 2)
    run("1", "--halolab", program_that(halolab, f"cp {tmp_path}/new.h5 {tmp_path}/f.h5"), code=1)
    (row,) = rows_in(tmp_path / "case.sweep")
    assert (row["status"], row["seconds"]) == ("changed", "")
    assert (tmp_path / "case.sweep" / row["folder"] / "report-of-changed-data.json").exists()


def test_no_table_has_the_times_of_two_programs(halolab, run, tmp_path):
    run("1", "--modes", "sendrecv")
    other = "--halolab", program_that(halolab, "")
    said = run("1", "--modes", "sendrecv", "--repeats", "2", *other, code=1).stderr
    assert "0 to run" in said and "the program changed" in said
    run("1", "--modes", "overlap", *other)
    assert "the program was not the same" in run("1", "--modes", "sendrecv,overlap", code=2).stderr
    assert len(list(tmp_path.glob("case.sweep/*/report.json"))) == 2


def test_a_sweep_can_move_with_its_input_and_its_data(halolab, sweep, tmp_path):  # noqa: F811
    halolab.write(WITH_DATA, "here/case.toml")
    write_field(tmp_path / "here/f.h5", 1)
    sweep("here/case.toml", "--ranks", "1", "--folder", "here/results")
    (tmp_path / "here").rename(tmp_path / "there")
    assert "1 to run" in sweep("there/case.toml", "--ranks", "1", "--folder", "there/results",
                               "--repeats", "2").stderr


def test_runs_of_an_unknown_program_are_not_added_to(sweep, tmp_path):  # noqa: F811
    shutil.copytree(RELEASED / "0.1.0", tmp_path, dirs_exist_ok=True)
    said = sweep("plate.toml", "--ranks", "1,2,3", code=1).stderr
    assert "0 to run" in said and "--folder" in said


def test_an_input_that_is_not_toml_is_refused(halolab, run, tmp_path):
    halolab.write("[grid")
    assert "case.toml is not valid TOML" in run("1", code=2).stderr
    assert not (tmp_path / "case.sweep").exists()
