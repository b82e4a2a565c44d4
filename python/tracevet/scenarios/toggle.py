"""Kernels that run while the device's collection is switched off are left out, and only those."""

from torch.profiler import ProfilerActivity, record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

COUNT = 5


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("events besides the host's")
    vector = warmed_up_vector(rig.device)

    # Kineto has one switch for all device tracers, which PyTorch does not throw for PrivateUse1.
    is_plugin = rig.device.activity == ProfilerActivity.PrivateUse1
    switch = ProfilerActivity.CUDA if is_plugin else rig.device.activity

    def phase(name: str) -> None:
        with record_function(name):
            negate(vector, COUNT)
        rig.device.synchronize()

    with rig.recorder.session() as profiler:
        phase("on")
        for name in ("off", "on"):
            with blame_profiler(f"switching collection {name}"):
                profiler.toggle_collection_dynamic(name == "on", [switch])
            phase(name)

    trace = rig.recorder.export(profiler)
    expect_negations(trace, COUNT, within="annotation name=on count=2")
    trace.expect(f"annotation name=off count=1 each op name=aten::neg_ count={COUNT}")
    trace.expect(f"kernel count={2 * COUNT}")
