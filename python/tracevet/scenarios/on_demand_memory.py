"""A request for a memory snapshot is served after its duration, and leaves nothing running."""

import time
from unittest import mock

import torch

from tracevet.scenarios._kineto import as_lines, require_host, require_setting
from tracevet.scenarios._on_demand import await_file, start_job
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario

SECONDS = 0.2


@scenario()
def run(rig: Rig) -> None:
    require_host(rig)
    require_setting("PROFILE_MEMORY_DURATION_MSECS")
    job, daemon = start_job(rig)
    snapshot = job.path_of("snapshot").with_suffix(".pickle")
    settings = {
        "PROFILE_MEMORY": "true",
        "PROFILE_MEMORY_DURATION_MSECS": round(1000 * SECONDS),
        "ACTIVITIES_LOG_FILE": snapshot,
    }
    calls: list[tuple[object, float]] = []

    def note(argument: object, *_: object, **__: object) -> None:
        calls.append((argument, time.monotonic()))
        if argument is None:
            snapshot.touch()

    # The snapshot itself is the CUDA allocator's work, so only the calls to that are looked at.
    with mock.patch.multiple(
        torch.cuda.memory, _record_memory_history_impl=note, _dump_snapshot=note
    ):
        daemon.send(as_lines(settings))
        await_file(snapshot)

    arguments = [argument for argument, _ in calls]
    if arguments != ["all", str(snapshot), None]:
        raise ProfilerError(
            f"it should start, save and stop the history, but called with {arguments}"
        )
    if not SECONDS <= (elapsed := calls[1][1] - calls[0][1]) < SECONDS + 0.7:
        raise ProfilerError(f"a history of {SECONDS} s was saved after {elapsed:.3f} s")

    used = time.process_time()
    if not daemon.next_poll().is_idle:
        raise ProfilerError("Kineto takes no requests after a memory snapshot")
    time.sleep(SECONDS)
    # Far less than a whole core, which a busy machine would not give it.
    if time.process_time() - used > SECONDS / 10:
        raise ProfilerError("after a memory snapshot, a thread keeps a core busy")
