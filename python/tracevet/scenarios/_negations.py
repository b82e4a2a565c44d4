"""Negations, the workload whose count is exact on every back end: one operator, one kernel."""

import torch

from tracevet.worker.device import Device
from tracevet.worker.recorder import Trace


def warmed_up_vector(device: Device) -> torch.Tensor:
    """Returns a vector that has been negated once, so that its kernel is loaded."""
    return device.randn(1024).neg_()


def negate(vector: torch.Tensor, count: int) -> None:
    for _ in range(count):
        vector.neg_()


def expect_negations(trace: Trace, count: int, *, within: str = "") -> None:
    """Expects these and no other kernels, in the trace or under each event of `within`."""
    scope = f"{within} each " if within else ""
    negations = f"{scope}op name=aten::neg_ count={count}"
    trace.expect(negations)
    trace.expect_on_device(f"{negations} each kernel class=elementwise count=1 dur>0 flow=yes")
    trace.expect_on_device(f"{scope}kernel count={count}")
