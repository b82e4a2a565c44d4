"""Runs each test in a forked process that then imports the soft device, as a worker does.

The device takes over `torch.accelerator` for good, and other folders' tests must not meet it.
"""

import inspect
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
import torch._dynamo  # The profiler imports these two, which would take every child a second.
import torch._inductor.config  # noqa: F401
from soft_child import FORKS, run_in_child

import tracevet

PRISTINE = pytest.StashKey()


@pytest.fixture(scope="session", autouse=True)
def compiled_device():
    """Keeps the first compile out of any test's time limit."""
    package_root = Path(tracevet.__file__).parents[1]
    subprocess.run([sys.executable, "-c", "import tracevet.soft"], cwd=package_root, check=True)


def pytest_collection_finish(session):
    """Forks before any test has run: after a backward pass, autograd takes no new device."""
    pristine = session.stash[PRISTINE] = ProcessPoolExecutor(1, FORKS)
    session.config.add_cleanup(pristine.shutdown)
    pristine.submit(int).result()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    if failure := pyfuncitem.session.stash[PRISTINE].submit(run_in_child, test, arguments).result():
        pytest.fail(failure, pytrace=False)
    return True
