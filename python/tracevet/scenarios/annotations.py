"""Annotations nest on the host, and are repeated on the device around the work that they launch."""

from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

BLOCKS = 3
NEGATIONS = 4


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    with rig.recorder.record() as trace:
        with record_function("outer"):
            for _ in range(BLOCKS):
                with record_function("inner"):
                    negate(vector, NEGATIONS)
                with record_function("idle"):
                    rig.device.synchronize()
            negate(vector, 1)  # This one is the outer annotation's own, and the next is nobody's.
        negate(vector, 1)

    inner = f"annotation name=outer count=1 each annotation name=inner count={BLOCKS}"
    expect_negations(trace, NEGATIONS, within=inner)
    trace.expect(f"annotation name=idle count={BLOCKS} each op count=0")
    # Kineto repeats only the innermost annotation around a launch.
    trace.expect_on_device(
        f"device-annotation name=inner count={BLOCKS} each kernel count={NEGATIONS}"
    )
    trace.expect_on_device("device-annotation name=outer count=1 each kernel count=1")
    trace.expect_on_device("device-annotation name=idle count=0")
