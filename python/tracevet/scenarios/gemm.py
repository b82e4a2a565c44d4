"""Eager matrix products are each traced with their kernel, and so are the copies around them."""

import torch
from torch.profiler import record_function

from tracevet.scenarios._products import expect_products, multiply, warmed_up_matrix
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    matrix = warmed_up_matrix(rig.device)
    on_host = torch.randn(matrix.shape)

    with rig.recorder.record() as trace:
        with record_function("upload"):
            matrix.copy_(on_host)
        multiply(matrix)
        with record_function("download"):
            on_host.copy_(matrix)

    expect_products(trace)
    for transfer in ("upload", "download"):
        trace.expect(f"annotation name={transfer} count=1 each op name=aten::copy_")
        trace.expect_on_device(f"annotation name={transfer} each work class=copy")
