"""Matrix products, the workload that several scenarios share, and what a trace shows of them."""

import torch

from tracevet.worker.device import Device
from tracevet.worker.recorder import Trace

# Large enough that no library picks a special case, and no runtime copies a matrix by hand.
SIZE = 512
PRODUCTS = 8


def warmed_up_matrix(device: Device) -> torch.Tensor:
    """Returns a matrix that has been multiplied once, so that its kernel is loaded."""
    matrix = device.randn(SIZE, SIZE)
    torch.mm(matrix, matrix)
    return matrix


def multiply(matrix: torch.Tensor) -> None:
    for _ in range(PRODUCTS):
        torch.mm(matrix, matrix)


def expect_products(trace: Trace) -> None:
    products = f"op name=aten::mm count={PRODUCTS}"
    trace.expect(f"{products} dur>0")
    # A library may split one product over several kernels.
    trace.expect_on_device(f"{products} each kernel class=gemm dur>0 flow=yes")
