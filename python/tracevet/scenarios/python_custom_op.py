"""A custom operator is traced, and the Python frames that C++ calls back into all end with it."""

import torch
from torch.profiler import record_function

from tracevet.scenarios._frames import frames_of
from tracevet.scenarios._negations import expect_negations, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

CALLS = 4


def flip(vector: torch.Tensor) -> None:
    vector.neg_()


def afterwards() -> None:
    pass


@scenario()
def run(rig: Rig) -> None:
    operator = torch.library.custom_op("tracevet::flip", flip, mutates_args=["vector"])
    vector = warmed_up_vector(rig.device)
    operator(vector)

    with rig.recorder.record(with_stack=True) as trace:
        for _ in range(CALLS):
            with record_function("call"):
                operator(vector)
        afterwards()

    calls = f"annotation name=call count={CALLS} each"
    trace.expect(f"{calls} op name=tracevet::flip count=1")
    expect_negations(trace, 1, within=f"{calls} {frames_of(flip)} count=1")
    # A frame whose return was missed lasts to the end of the recording.
    trace.expect(f"{frames_of(afterwards)} under!='<built-in *' count=1")
