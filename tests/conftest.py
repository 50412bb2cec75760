import os
import signal

import pytest


def pytest_collection_modifyitems(items):
    """Those that compile come first, so that short tests fill the end of a parallel run."""
    items.sort(key=lambda item: "package" not in item.nodeid and "textbook" not in item.nodeid)


@pytest.fixture(scope="session", autouse=True)
def hangups_reach_children():
    """Under nohup they would inherit an ignored SIGHUP. A handler is not inherited."""
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture(scope="session")
def extra_python():
    """A Python with mpi4py for this MPI, and with pip and scikit-build-core."""
    if not os.environ.get("HALOLAB_EXTRA_PYTHON"):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs HALOLAB_EXTRA_PYTHON, a Python with mpi4py and scikit-build-core")
    return os.environ["HALOLAB_EXTRA_PYTHON"]
