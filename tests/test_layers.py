"""The source's folders include only downward, as docs/architecture.md says."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.side_by_side

ROOT = Path(__file__).resolve().parents[1]
# From the bottom up. "" stands for the files that lie in no folder.
LAYERS = {
    "src/halolab": ["mesh", "measure", "mpi", "field", "exchange", "solver", "session", "api",
                    "input", "from_input", "io"],
    "src/halolab/solver": ["model", "operator", "level", "assembly", "borders", "kernels",
                           "null_space", "methods", "control", ""],
    "src/halolab/solver/methods": ["relaxation", "geometric", "aggregation", "krylov", "direct"],
    "app": ["job", "workloads", "run", "compare", "plan", "bench", "check", "textbook", ""],
}


def folder_of(path):
    return path.split("/")[0] if "/" in path else ""


@pytest.mark.parametrize("parent", LAYERS)
def test_a_folder_includes_only_those_below_it(parent):
    order = LAYERS[parent]
    folders = {path.name for path in (ROOT / parent).iterdir() if any(path.glob("*.?pp"))}
    assert folders == set(order) - {""}
    prefix = "" if parent == "app" else parent.removeprefix("src/") + "/"
    upward = []
    for source in (ROOT / parent).rglob("*.?pp"):
        own = folder_of(str(source.relative_to(ROOT / parent)))
        for included in re.findall(f'#include "{prefix}(.*)"', source.read_text()):
            other = folder_of(included)
            if {own, other} <= set(order) and order.index(other) > order.index(own):
                upward.append(f"{source.relative_to(ROOT)}: {included}")
    assert upward == []


@pytest.mark.parametrize("command", ["run", "compare", "plan"])
def test_a_command_knows_its_workload_only_through_the_interface(command):
    particular = re.compile(
        r'#include "(workloads/\w+/|halolab/(solver/|session/|io/checkpoint|io/output))'
        r"|\b(Poisson\w*|Session|Problem|Method\w*|chosen_halo|run_footprint)\b"
        r"|\.(solver|checkpoint|method)\b")
    sources = list((ROOT / "app" / command).glob("*.?pp"))
    found = [f"{source.name}: {match[0]}" for source in sources
             for match in particular.finditer(source.read_text())]
    assert sources and found == []
