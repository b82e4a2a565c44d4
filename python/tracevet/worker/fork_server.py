"""Imports PyTorch once, and forks each worker from that.

A worker is orphaned on purpose. The binary adopts orphans, so it can then wait for, time and kill
a forked worker exactly as it does one that it started itself.
"""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import signal
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# The profiler imports the first two as it starts, which would take every worker over a second.
PRELOADED = ["torch._dynamo", "torch._inductor.config", "tracevet.worker.run"]
PR_SET_PDEATHSIG = 1


def preload() -> None:
    for name in PRELOADED:
        # A worker that needs the module will meet the same error, and report it.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    # Or each worker's collector would walk, and so copy, all that is here.
    gc.freeze()


def serve(orders: Path, runner: int) -> Any:
    """Takes one order a line. Returns only in a new worker, with the request that it answers."""
    with orders.open("rb") as lines:
        for line in lines:
            order = json.loads(os.fsdecode(line))
            if _fork_orphan(Path(order["pid_file"])):
                _become_worker(order, runner)
                return order["request"]
    raise SystemExit


def _fork_orphan(pid_file: Path) -> bool:
    """Is true in the orphan. Its process id appears in the file once it has been adopted."""
    sys.stdout.flush()
    sys.stderr.flush()
    partial = pid_file.with_suffix(".partial")
    if go_between := os.fork():
        os.waitpid(go_between, 0)
        partial.replace(pid_file)
        return False

    go_between = os.getpid()
    if orphan := os.fork():
        os.setpgid(orphan, orphan)
        partial.write_text(str(orphan))
        os._exit(0)
    while os.getppid() == go_between:
        time.sleep(0.001)
    return True


def _become_worker(order: Mapping[str, Any], runner: int) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    # The binary has died, or cannot see this process and will start a fresh one instead.
    if os.getppid() != runner:
        os._exit(1)
    with Path(order["log"]).open("wb") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    os.environ.update(order["environment"])
