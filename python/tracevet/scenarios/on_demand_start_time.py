"""A request that names its start time warms up before it, and starts then."""

import time

from tracevet.scenarios._kineto import require_host
from tracevet.scenarios._on_demand import SECOND, sleep_until, start_job
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario
from tracevet.worker.witness import Moment

# Kineto's thread wakes a second after the request, and must find a second left for the warm-up.
DELAY_MS = 2700


@scenario()
def run(rig: Rig) -> None:
    require_host(rig)
    job, daemon = start_job(rig)
    daemon.next_poll()
    start_ms = time.time_ns() // 1_000_000 + DELAY_MS
    start = start_ms * 1_000_000
    settings = {
        "PROFILE_START_TIME": start_ms,
        "ACTIVITIES_WARMUP_PERIOD_SECS": 1,
        "ACTIVITIES_DURATION_SECS": 1,
    }

    daemon.send(job.request("period", settings))
    sleep_until(start - SECOND)
    if daemon.next_poll().is_idle:
        raise ProfilerError("Kineto is still idle, though the warm-up of a request is due")
    job.trace_period("period", Moment(start, start), SECOND)
