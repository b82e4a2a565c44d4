"""Asking for only the host's events, or only the device's, gives all of those and no others."""

from torch.profiler import ProfilerActivity

from tracevet.scenarios._events import device_work
from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario

COUNT = 8


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("events besides the host's")
    vector = warmed_up_vector(rig.device)
    other = vector.clone()

    with rig.recorder.record("device", activities=[rig.device.activity]) as trace:
        negate(vector, COUNT)
    trace.expect(f"kernel class=elementwise count={COUNT} dur>0 flow=yes")
    trace.expect("op count=0")

    # PyTorch counts runtime calls as the host's, so in a trace launches would seem to have lost
    # their kernels. Copies go in the trace, and the profiler itself is asked about kernels.
    with rig.recorder.record("host", activities=[ProfilerActivity.CPU]) as trace:
        for _ in range(COUNT):
            other.copy_(vector)
    trace.expect(f"op name=aten::copy_ count={COUNT}")
    trace.expect("work count=0")

    with rig.recorder.session(activities=[ProfilerActivity.CPU]) as profiler:
        negate(vector, COUNT)
    if kernels := device_work(profiler):
        raise ProfilerError(f"a recording of the host alone has {len(kernels)} device events")
