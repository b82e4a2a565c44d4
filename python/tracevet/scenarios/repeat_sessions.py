"""Each of many recordings in one process holds all of its own work, and none from before."""

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

RECORDINGS = 8
UNSAVED = 34  # By default Kineto lends CUPTI 33 buffers, so one that each recording leaks shows.


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    kept = []  # While a profiler lives, no later buffer gets the address of its own.
    for _ in range(UNSAVED if rig.device.is_accelerator else 0):
        with rig.recorder.session() as profiler:
            negate(vector, 1)
        kept.append(profiler)

    for index in range(RECORDINGS):
        count = 10 + index
        with rig.recorder.record(f"trace-{index}") as trace:
            negate(vector, count)
        expect_negations(trace, count)
        negate(vector, index % 2)  # Every other recording follows the last at once.
