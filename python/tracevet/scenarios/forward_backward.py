"""Each forward operator is linked to its backward, and both bear autograd's sequence number."""

import torch

from tracevet.worker.scenario import Rig, scenario

LAYERS = 3


class Subclass(torch.Tensor):
    """Its operators pass through Python, which has cost them their links before."""


@scenario()
def run(rig: Rig) -> None:
    weights = rig.device.randn(64, 64, requires_grad=True)
    torch.autograd.grad(torch.mm(weights, weights).sum(), weights)

    for name, values in (("plain", weights), ("subclass", weights.as_subclass(Subclass))):
        numbers = []
        with rig.recorder.record(name) as trace:
            for _ in range(LAYERS):
                values = torch.mm(values, weights)
                numbers.append(values.grad_fn._sequence_nr())  # type: ignore[union-attr]
            torch.autograd.grad(values.sum(), weights)

        for number in numbers:
            for operator in ("aten::mm", "MmBackward0"):
                numbered = f"op name={operator} arg.'Sequence number'={number} count=1"
                trace.expect(f"{numbered} each gradient-flow count=1")
        gradients = f"op name=MmBackward0 count={LAYERS} each op name=aten::mm count=2"
        trace.expect(gradients)
        trace.expect_on_device(f"{gradients} each kernel class=gemm dur>0 flow=yes")
