"""events() lists the operators and kernels of the trace, each with the same id and duration."""

from tracevet.scenarios._events import device_work
from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._terms import about
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

COUNT = 6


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
    kernels = device_work(profiler)

    for kind, key, listed in (("op", "External id", operators), ("work", "correlation", kernels)):
        trace.expect(f"{kind} count={len(listed)}")
        for event in listed:
            duration = about("dur", event.time_range.elapsed_us())
            trace.expect(f"{kind} arg.'{key}'={event.id} count=1 {duration}")
