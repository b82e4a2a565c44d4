"""A request that names its start time warms up before it, and starts then."""

import time

from tracevet.scenarios._kineto import has_setting, require_host
from tracevet.scenarios._on_demand import SECOND, by_iterations, sleep_until, start_job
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
    settings: dict[str, object] = {
        "PROFILE_START_TIME": start_ms,
        "ACTIVITIES_WARMUP_PERIOD_SECS": 1,
        "ACTIVITIES_DURATION_SECS": 2,  # Longer than a sleep of Kineto's thread.
    }
    # This job counts no iterations, so the time must decide.
    if has_setting("ignoring iteration count"):
        settings |= by_iterations(start=3, count=1)

    daemon.send(job.request("period", settings))
    sleep_until(start - SECOND)
    if daemon.next_poll().is_idle:
        raise ProfilerError("Kineto is still idle, though the warm-up of a request is due")
    job.trace_period("period", Moment(start, start), 2 * SECOND)
