"""A tracer that is to be detached after one recording is not taken from the next instead."""

import time

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._options import detach_after_recordings
from tracevet.worker.scenario import Rig, scenario

COUNT = 4


@scenario()
def run(rig: Rig) -> None:
    detach_after_recordings(rig.device.backend)
    vector = warmed_up_vector(rig.device)

    for name in ("first", "second"):
        with rig.recorder.record(name, synchronize=False) as trace:
            negate(vector, COUNT)
        expect_negations(trace, COUNT)
        time.sleep(0.1)  # Nothing calls the device's runtime between the two.
