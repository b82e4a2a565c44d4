"""events() lists the operators and kernels of the trace, each with the same id and duration."""

from typing import Any

from torch._C._autograd import DeviceType

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._terms import about
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

COUNT = 6


def is_work(event: Any) -> bool:
    """A tracer's records of waits count as the device's events too."""
    is_wait = str(getattr(event, "activity_type", "")).endswith("_sync")
    return event.device_type != DeviceType.CPU and not is_wait


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    with rig.recorder.session() as profiler:
        negate(vector, COUNT)

    trace = rig.recorder.export(profiler)
    expect_negations(trace, COUNT)
    with blame_profiler("events()"):
        events = profiler.events()  # type: ignore[no-untyped-call]
    operators = [event for event in events if event.name == "aten::neg_"]
    kernels = [event for event in events if is_work(event)]

    for kind, key, listed in (("op", "External id", operators), ("work", "correlation", kernels)):
        trace.expect(f"{kind} count={len(listed)}")
        for event in listed:
            duration = about("dur", event.time_range.elapsed_us())
            trace.expect(f"{kind} arg.'{key}'={event.id} count=1 {duration}")
