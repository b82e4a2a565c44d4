"""A request that is malformed or cannot be met starts nothing, and a good one is then served."""

import re
import time

from tracevet.scenarios._daemon import Daemon
from tracevet.scenarios._kineto import as_lines, has_setting, record_negations, require_host
from tracevet.scenarios._kineto_log import WARNINGS, Log
from tracevet.scenarios._on_demand import Job, by_iterations, start_job
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario

BAD_LINES = [
    "ACTIVITIES_DURATION_MSECS",
    "ACTIVITIES_DURATION_MSECS=5s",
    "ACTIVITIES_WARMUP_ITERATIONS=-1",
    "PROFILE_WITH_STACK=perhaps",
    "ACTIVITY_TYPES=kernel,colonel",
    "PROFILE_START_TIME=1000",
]
AT_ONCE = by_iterations(start=0, count=1)


def await_complaint(log: Log, words: str) -> None:
    log.await_line(
        f"^(ERROR|WARNING):.*{re.escape(words)}", f"Kineto has not complained of {words}"
    )


def send_malformed(rig: Rig, job: Job, daemon: Daemon, log: Log) -> None:
    for line in BAD_LINES:
        daemon.send(f"{job.request('bad', {})}{line}\n{as_lines(AT_ONCE)}")
        await_complaint(log, line)
        log.take()
    if has_setting("KINETO_ONDEMAND_TRACE_DIR"):
        outside = [rig.scratch / "elsewhere.json", job.path_of("../above")]
        files = "".join(f"ACTIVITIES_LOG_FILE={path}\n" for path in outside)
        daemon.send(f"{job.request('bad', {})}{files}{BAD_LINES[0]}\n")
        for path in outside:
            await_complaint(log, path.name)


@scenario()
def run(rig: Rig) -> None:
    require_host(rig)
    log = Log(rig, WARNINGS)
    job, daemon = start_job(rig)
    job.step()

    # If Kineto kept either of the first two for later, it would not look at the third.
    daemon.send("")
    daemon.send(as_lines({"ACTIVITIES_ENABLED": "no", "PROFILE_START_ITERATION": 1000}))
    soon = time.time_ns() // 1_000_000 + 4900  # The default warm-up takes 5 s.
    daemon.send(job.request("hasty", {"PROFILE_START_TIME": soon}))
    await_complaint(log, "warmup")

    send_malformed(rig, job, daemon, log)
    job.step()
    if not daemon.next_poll().is_idle:
        raise ProfilerError("Kineto started a trace for a request that it could not read")
    record_negations(rig, "between")  # Kineto may hold a bad request for a second. This drops it.

    untidy = "\n  # A comment, and a setting of some later version.\n\tFUTURE = 1  # Another.\n"
    daemon.send(job.request("good", AT_ONCE) + untidy)
    await_complaint(log, "FUTURE")
    job.trace_iterations("good", range(job.iteration + 1, job.iteration + 2))
