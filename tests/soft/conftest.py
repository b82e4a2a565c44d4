"""Runs each test in a forked process that then imports the soft device, as a worker does.

The device takes over `torch.accelerator` for good, and other folders' tests must not meet it.
"""

import faulthandler
import importlib
import inspect
import multiprocessing
import subprocess
import sys
import traceback
from pathlib import Path

import pytest
import torch
import torch._dynamo  # The profiler imports these two, which would take every child a second.
import torch._inductor.config

import tracevet

TIME_LIMIT = 300


@pytest.fixture(scope="session", autouse=True)
def compiled_device():
    """Keeps the first compile out of any test's time limit."""
    package_root = Path(tracevet.__file__).parents[1]
    subprocess.run([sys.executable, "-c", "import tracevet.soft"], cwd=package_root, check=True)


def run_on_device(test, arguments, failures):
    faulthandler.dump_traceback_later(TIME_LIMIT, exit=True, file=sys.__stderr__)
    try:
        torch.set_num_threads(1)  # As kernels run, so that sums round alike.
        importlib.import_module("tracevet.soft")
        test(**arguments)
    except BaseException:
        failures.send(traceback.format_exc()[-20_000:])  # Less than a pipe holds.


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=run_on_device, args=(test, arguments, sender)
    )
    child.start()
    child.join()
    if receiver.poll():
        pytest.fail(receiver.recv(), pytrace=False)
    assert child.exitcode == 0, "the test's process crashed or ran out of time"
    return True
