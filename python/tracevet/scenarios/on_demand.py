"""A daemon's request for a duration gives a trace of that period, and of no work outside it."""

import os
import time
from contextlib import suppress
from pathlib import Path

from tracevet.scenarios._on_demand import DEFAULT_DELAY, JOB_ID, start_job
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario
from tracevet.worker.witness import Moment

MILLISECONDS = 800
GENERATIONS = 6  # Kineto may name no more than a few.


def lineage() -> tuple[int, ...]:
    """This process and its ancestors, without init."""
    pids = [os.getpid()]
    with suppress(OSError):  # A machine may hide other users' processes.
        while True:
            after_name = Path(f"/proc/{pids[-1]}/stat").read_bytes().rpartition(b")")[2]
            if (parent := int(after_name.split()[1])) <= 1:
                break
            pids.append(parent)
    return tuple(pids)


@scenario()
def run(rig: Rig) -> None:
    job, daemon = start_job(rig)
    settings = {
        "PROFILE_START_TIME": 0,
        "ACTIVITIES_WARMUP_PERIOD_SECS": 0,
        "ACTIVITIES_DURATION_MSECS": MILLISECONDS,
    }

    # A daemon finds the process by its job, or by the id of a launcher above it.
    poll = daemon.next_poll()
    ancestors = lineage()[:GENERATIONS]
    if (poll.is_idle, poll.job, poll.pids[: len(ancestors)]) != (True, JOB_ID, ancestors):
        raise ProfilerError(f"job {JOB_ID}, idle in the processes {ancestors}, sent {poll}")

    sent = time.time_ns()
    daemon.send(job.request("period", settings))
    due = Moment(sent + DEFAULT_DELAY, time.time_ns() + DEFAULT_DELAY)
    job.trace_period("period", due, MILLISECONDS * 1_000_000)
