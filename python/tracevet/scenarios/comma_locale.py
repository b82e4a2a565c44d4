"""Numbers keep their decimal points in a locale that writes commas."""

import torch
from torch._C._profiler import _RecordFunctionFast

from tracevet.scenarios._locales import decimal_comma
from tracevet.scenarios._products import expect_products, multiply, warmed_up_matrix
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    matrix = warmed_up_matrix(rig.device)
    on_host = torch.empty(matrix.shape)

    # Tracers give kernels an occupancy and copies a bandwidth, which are fractions too.
    with decimal_comma(rig.scratch), rig.recorder.record(record_shapes=True) as trace:
        with _RecordFunctionFast("scaled", [], {"factor": 0.25}):
            torch.add(matrix, matrix, alpha=1234.5)
        multiply(matrix)
        on_host.copy_(matrix)

    expect_products(trace)
    trace.expect("op name=scaled arg.factor=0.25 count=1")
    trace.expect("op name=aten::add arg.'Concrete Inputs'=*1234.5* count=1")
