"""Python functions and modules are traced around their operators, however they are left."""

from collections.abc import Iterator
from contextlib import suppress

import torch

from tracevet.scenarios._frames import frames_of
from tracevet.scenarios._negations import expect_negations, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

CALLS = 3


def returns(vector: torch.Tensor) -> None:
    vector.neg_()


def raises(vector: torch.Tensor) -> None:
    vector.neg_()
    raise LookupError


def yields(vector: torch.Tensor) -> Iterator[None]:
    vector.neg_()
    yield
    vector.neg_()


class Layer(torch.nn.Module):
    def forward(self, vector: torch.Tensor) -> None:
        returns(vector)
        with suppress(LookupError):
            raises(vector)
        list(yields(vector))


@scenario()
def run(rig: Rig) -> None:
    vector, layer = warmed_up_vector(rig.device), Layer()

    with rig.recorder.record(with_stack=True) as trace:
        for _ in range(CALLS):
            layer(vector)

    calls = (
        f"python name='nn.Module: Layer_0' count={CALLS} each {frames_of(Layer.forward)} count=1"
    )
    # A generator has a frame each time that it is resumed.
    for function, frames in ((returns, 1), (raises, 1), (yields, 2)):
        expect_negations(trace, 1, within=f"{calls} each {frames_of(function)} count={frames}")
