"""Each operator is traced once, with one launch and one kernel, and nothing else is."""

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

COUNT = 100


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    with rig.recorder.record() as trace:
        negate(vector, COUNT)

    expect_negations(trace, COUNT)
    trace.expect(f"op count={COUNT}")
    trace.expect_on_device(f"launch count={COUNT}")
    trace.expect_on_device(f"work count={COUNT} rows=1")
