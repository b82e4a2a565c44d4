"""Convolutions and their gradients are each traced with a convolution kernel."""

import torch

from tracevet.worker.scenario import Rig, scenario

PASSES = 3


@scenario(time_limit=300)  # A library may compile or tune its kernels first.
def run(rig: Rig) -> None:
    images = rig.device.randn(4, 16, 32, 32, requires_grad=True)
    filters = rig.device.randn(32, 16, 3, 3, requires_grad=True)

    def forward_and_backward() -> None:
        torch.autograd.grad(torch.conv2d(images, filters, padding=1).sum(), (images, filters))

    forward_and_backward()
    with rig.recorder.record() as trace:
        for _ in range(PASSES):
            forward_and_backward()

    for name in ("aten::convolution", "aten::convolution_backward"):
        operators = f"op name={name} count={PASSES}"
        trace.expect(f"{operators} dur>0")
        trace.expect_on_device(f"{operators} each kernel class=conv dur>0 flow=yes")
