"""Each of many recordings in one process holds all of its own work, and none from before."""

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

RECORDINGS = 8


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    for index in range(RECORDINGS):
        count = 10 + index
        with rig.recorder.record(f"trace-{index}") as trace:
            negate(vector, count)
        expect_negations(trace, count)
        negate(vector, index % 2)  # Every other recording follows the last at once.
