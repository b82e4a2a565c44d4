"""Kernels are linked to their launches, whether made by an operator, a JIT compiler or neither."""

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

ROUNDS = 8
CYCLES = 10_000


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("kernels")
    vector = warmed_up_vector(rig.device)

    def launch_three_ways() -> None:
        negate(vector, 1)
        vector.sinc_()  # CUDA and ROCm compile it on first use, and launch it through the driver.
        rig.device.spin(CYCLES)

    launch_three_ways()
    with rig.recorder.record() as trace:
        for _ in range(ROUNDS):
            launch_three_ways()

    for launcher in ("op=aten::neg_", "op=aten::sinc_", "op!=*"):
        trace.expect(f"launch {launcher} count={ROUNDS} each kernel count=1 dur>0 flow=yes")
    trace.expect(f"kernel count={3 * ROUNDS}")
    # Each launch function names its dimensions differently, and a tracer can miss one's.
    for extent in ("grid", "block"):
        trace.expect(f"kernel arg.{extent}=[0,* count=0")
