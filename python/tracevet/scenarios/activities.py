"""Asking for only the host's events, or only the device's, gives all of those and no others."""

from torch.profiler import ProfilerActivity

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

COUNT = 8


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("events besides the host's")
    vector = warmed_up_vector(rig.device)

    with rig.recorder.record("device", activities=[rig.device.activity]) as trace:
        negate(vector, COUNT)
    trace.expect(f"kernel class=elementwise count={COUNT} dur>0 flow=yes")
    trace.expect("op count=0")

    # PyTorch counts runtime calls as the host's. With a sync among them, the launches would seem
    # to have lost their work.
    with rig.recorder.record("host", activities=[ProfilerActivity.CPU], synchronize=False) as trace:
        negate(vector, COUNT)
    trace.expect(f"op name=aten::neg_ count={COUNT}")
    trace.expect("work count=0")
