"""A tracer that is detached after each recording comes back whole for the next."""

import os
import time

from torch.profiler import ProfilerActivity

from tracevet.scenarios._kineto_log import WARNINGS, Log, lines_of
from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._options import detach_after_recordings
from tracevet.worker.device import Device
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario

ROUNDS = 4
HASTY_RECORDINGS = 5
COUNT = 4
PATIENCE = 5  # In seconds.


def threads() -> set[str]:
    return set(os.listdir("/proc/self/task"))  # noqa: PTH208


def await_teardown(device: Device, lasting_threads: set[str]) -> None:
    """Kineto starts a thread for it, which waits for the next call to the device's runtime."""
    deadline = time.monotonic() + PATIENCE
    while threads() - lasting_threads and time.monotonic() < deadline:
        device.synchronize()
        time.sleep(0.005)
    # A real driver may have started threads of its own.
    if device.backend.tracer is not None and threads() - lasting_threads:
        raise ProfilerError(f"after {PATIENCE} s, the tracer has not been detached")


@scenario()
def run(rig: Rig) -> None:
    detach_after_recordings(rig.device.backend)
    log = Log(rig, WARNINGS)
    vector = warmed_up_vector(rig.device)

    for index in range(ROUNDS):
        if index == ROUNDS // 2 and rig.device.backend.eager_reattach:
            os.environ[rig.device.backend.eager_reattach] = "1"
        with rig.recorder.record(f"trace-{index}") as trace:
            negate(vector, COUNT)
            lasting_threads = threads()
        expect_negations(trace, COUNT)
        if rig.device.backend.tracer is not None and not threads() - lasting_threads:
            raise ProfilerError(f"recording {index + 1} did not start to detach the tracer")
        await_teardown(rig.device, lasting_threads)
    for warning in lines_of(log.take(), "WARNING"):
        if "callback" in warning.lower():
            raise ProfilerError(f"Kineto could not attach: {warning.partition('] ')[2]}")

    # With no call to the device a teardown stays due, and must not be started again meanwhile.
    for _ in range(HASTY_RECORDINGS):
        with rig.recorder.session(synchronize=False, activities=[ProfilerActivity.CPU]):
            pass
    if (waiting := len(threads() - lasting_threads)) > 1:
        raise ProfilerError(f"{waiting} threads wait to detach the tracer, where one would do")
    await_teardown(rig.device, lasting_threads)

    # These need only survive: a teardown that is still due takes the tracer from the next one.
    for _ in range(HASTY_RECORDINGS):
        with rig.recorder.session(synchronize=False):
            negate(vector, COUNT)
    await_teardown(rig.device, lasting_threads)
