"""Each forward operator is linked to its backward, and both bear autograd's sequence number."""

from typing import Any

import torch

from tracevet.worker.scenario import Rig, scenario

LAYERS = 3


class Wrapper(torch.Tensor):
    """A tensor whose operators pass through Python, as those of a DTensor do."""

    wrapped: torch.Tensor

    def __new__(cls, wrapped: torch.Tensor) -> "Wrapper":
        wrapper = torch.Tensor._make_wrapper_subclass(cls, wrapped.shape, device=wrapped.device)
        wrapper.wrapped = wrapped
        return wrapper

    @classmethod
    def __torch_dispatch__(  # type: ignore[override]
        cls, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        plain = (each.wrapped if isinstance(each, cls) else each for each in args)
        return cls(func(*plain, **(kwargs or {})))


@scenario()
def run(rig: Rig) -> None:
    weights = rig.device.randn(64, 64, requires_grad=True)
    torch.autograd.grad(torch.mm(weights, weights).sum(), weights)

    inputs = rig.device.randn(64, 64)
    for name, values in (("plain", inputs), ("wrapped", Wrapper(inputs))):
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
        gradients = f"op name=MmBackward0 count={LAYERS}"
        trace.expect(f"{gradients} each op name=aten::mm")
        trace.expect_on_device(f"{gradients} each kernel class=gemm dur>0 flow=yes")
