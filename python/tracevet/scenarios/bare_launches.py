"""Kernels that no operator launched are linked to their launches, and credited to no operator."""

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

ROUNDS = 8
CYCLES = 10_000


@scenario()
def run(rig: Rig) -> None:
    rig.device.spin(CYCLES)
    vector = warmed_up_vector(rig.device)

    with rig.recorder.record() as trace:
        for _ in range(ROUNDS):
            negate(vector, 1)
            rig.device.spin(CYCLES)

    trace.expect(f"launch op!=* count={ROUNDS} each kernel count=1 dur>0 flow=yes")
    trace.expect(f"kernel op=aten::neg_ count={ROUNDS}")
