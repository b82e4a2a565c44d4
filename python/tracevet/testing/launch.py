"""Runs one test as several ranks, each a pytest process with the user's own options.

So a rank has the test's fixtures and parameters, and nothing has to be pickled.
"""

from __future__ import annotations

import json
import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from tracevet.testing.rank import ORDERS_VARIABLE, log_file, outcome_file

POLL_SECONDS = 0.05
GRACE_SECONDS = 5
LOG_LINES = 60


@dataclass(frozen=True)
class Job:
    item: pytest.Item
    profile: Mapping[str, Any]
    devices: int
    world_size: int
    timeout: float
    scratch: Path


@dataclass(frozen=True)
class _Ending:
    at: float
    outcome: str
    text: str


def run_ranks(job: Job) -> None:
    """Returns if every rank passes. Otherwise the first to end decides: the test skips or fails."""
    __tracebackhide__ = True
    (job.scratch / "shared").mkdir()
    with ExitStack() as stack:
        processes = []
        for index in range(job.world_size):
            processes.append(_start(job, index))
            stack.callback(_stop, processes[-1])
        in_time = _wait(processes, job.timeout)
        statuses = [process.poll() for process in processes]

    endings = [
        _ending(job, index, status)
        for index, status in enumerate(statuses)
        if status is not None or not in_time
    ]
    wrong = sorted((one for one in endings if one.outcome != "passed"), key=lambda one: one.at)
    if wrong and wrong[0].outcome == "skipped":
        pytest.skip(wrong[0].text.removeprefix("Skipped: "))
    if wrong:
        pytest.fail("\n\n".join(one.text for one in wrong), pytrace=False)


def _start(job: Job, index: int) -> subprocess.Popen[bytes]:
    orders = {
        "file": str(job.item.path),
        "test": job.item.nodeid,
        "profile": job.profile,
        "devices": job.devices,
        "index": index,
        "world_size": job.world_size,
        "scratch": str(job.scratch),
    }
    environment = {
        **job.profile.get("environment", {}),
        **os.environ,
        # Where torchrun would have left them.
        **dict.fromkeys(["RANK", "LOCAL_RANK"], str(index)),
        **dict.fromkeys(["WORLD_SIZE", "LOCAL_WORLD_SIZE"], str(job.world_size)),
        ORDERS_VARIABLE: json.dumps(orders),
    }
    invocation = job.item.config.invocation_params
    with log_file(job.scratch, index).open("ab") as log:
        return subprocess.Popen(
            [sys.executable, "-m", "pytest", *invocation.args],
            cwd=invocation.dir,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )


def _wait(processes: list[subprocess.Popen[bytes]], timeout: float) -> bool:
    """Until all have ended or one has failed. Returns false if the time ran out first."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        statuses = [process.poll() for process in processes]
        if None not in statuses or any(statuses):
            return True
        time.sleep(POLL_SECONDS)
    return False


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(GRACE_SECONDS)
    process.kill()
    process.wait()


def _ending(job: Job, index: int, status: int | None) -> _Ending:
    rank = f"rank {index} of {job.world_size}"
    path = outcome_file(job.scratch, index)
    if path.exists():
        told = json.loads(path.read_text())
        if told["outcome"] == "failed":
            return _Ending(told["at"], "failed", f"{rank} failed:\n{told['text']}")
        # One that passed must also shut down cleanly: profilers crash there too.
        if told["outcome"] == "skipped" or status == 0:
            return _Ending(told["at"], told["outcome"], told["text"])

    if status is None:
        what = f"did not finish in {job.timeout:g} s"
    elif status < 0:
        what = f"was killed by signal {-status} ({signal.strsignal(-status)})"
    else:
        what = f"exited with status {status}" + ("" if path.exists() else " before the test's end")
    lines = log_file(job.scratch, index).read_text(errors="replace").splitlines()
    # Below the test's own frames, a stack is all pytest's.
    own = [line for line in lines if "/_pytest/" not in line and "/pluggy/" not in line]
    # A crash comes first, as its peers' errors follow from it.
    return _Ending(-math.inf, "failed", "\n".join([f"{rank} {what}:", *own[-LOG_LINES:]]))
