"""Runs one test in a child that has the soft device, with the TRACER that its file names."""

import faulthandler
import multiprocessing
import os
import sys
import tempfile
import traceback

import torch

from tracevet import softdev

TIME_LIMIT = 300
FORKS = multiprocessing.get_context("fork")


def run_on_device(test, arguments, failures, log):
    os.dup2(log.fileno(), sys.__stderr__.fileno())
    faulthandler.dump_traceback_later(TIME_LIMIT, exit=True, file=sys.__stderr__)
    try:
        torch.set_num_threads(1)  # As kernels run, so that sums round alike.
        softdev.install(test.__globals__.get("TRACER", "plugin"))
        test(**arguments)
    except BaseException:
        failures.send(traceback.format_exc()[-20_000:])  # Less than a pipe holds.


def run_in_child(test, arguments):
    """Returns how the test failed, or nothing."""
    receiver, sender = FORKS.Pipe(duplex=False)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        child = FORKS.Process(target=run_on_device, args=(test, arguments, sender, log))
        child.start()
        child.join()
        log.seek(0)
        if receiver.poll():
            return receiver.recv() + log.read()
        return child.exitcode != 0 and f"it crashed or ran out of time:\n{log.read()}"
