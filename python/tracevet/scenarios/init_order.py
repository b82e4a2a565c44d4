"""A profiler that first starts, and then stops, while the device is busy loses none of its work."""

from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._products import multiply, warmed_up_matrix
from tracevet.worker.scenario import Rig, scenario

COUNT = 8


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("work that outlasts its launch")
    vector, matrix = warmed_up_vector(rig.device), warmed_up_matrix(rig.device)

    multiply(matrix)
    with rig.recorder.session(synchronize=False) as profiler:
        multiply(matrix)
        with record_function("queued"):
            negate(vector, COUNT)

    trace = rig.recorder.export(profiler)
    expect_negations(trace, COUNT, within="annotation name=queued count=1")
