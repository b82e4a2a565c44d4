"""None of tens of thousands of operators and kernels is lost, though they fill many buffers."""

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

# CUPTI's records of these fill several of the 4 MB buffers that Kineto hands it.
COUNT = 30_000


@scenario(time_limit=300)
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    with rig.recorder.record() as trace:
        negate(vector, COUNT)

    expect_negations(trace, COUNT)
    # A kernel's record and the one that names its operator may lie in different buffers.
    trace.expect_on_device(f"kernel arg.'External id'>0 count={COUNT}")
