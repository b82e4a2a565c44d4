"""Kernels that run while the device's collection is switched off are left out, and only those."""

from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._options import switch_device_collection
from tracevet.worker.scenario import Rig, scenario

COUNT = 5


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("events besides the host's")
    vector = warmed_up_vector(rig.device)

    def phase(name: str) -> None:
        with record_function(name):
            negate(vector, COUNT)
        rig.device.synchronize()

    with rig.recorder.session() as profiler:
        phase("on")
        for name in ("off", "on"):
            switch_device_collection(rig.device, profiler, on=name == "on")
            phase(name)

    trace = rig.recorder.export(profiler)
    expect_negations(trace, COUNT, within="annotation name=on count=2")
    trace.expect(f"annotation name=off count=1 each op name=aten::neg_ count={COUNT}")
    trace.expect(f"kernel count={2 * COUNT}")
