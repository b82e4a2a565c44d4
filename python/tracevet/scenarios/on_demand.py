"""A daemon's request for a duration gives a trace of that period, and of no work outside it."""

import os
import time

from tracevet.scenarios._on_demand import DEFAULT_DELAY, JOB_ID, start_job
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario
from tracevet.worker.witness import Moment

MILLISECONDS = 800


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
    ancestors = tuple(pid for pid in (os.getpid(), os.getppid()) if pid > 1) or (1,)
    if (poll.is_idle, poll.job, poll.pids[: len(ancestors)]) != (True, JOB_ID, ancestors):
        raise ProfilerError(f"job {JOB_ID}, idle in the processes {ancestors}, sent {poll}")

    sent = time.time_ns()
    daemon.send(job.request("period", settings))
    due = Moment(sent + DEFAULT_DELAY, time.time_ns() + DEFAULT_DELAY)
    job.trace_period("period", due, MILLISECONDS * 1_000_000)
