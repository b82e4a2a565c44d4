"""Per-kernel hardware metrics are in the trace, with a value for every matrix product."""

import shlex

from tracevet.scenarios._metrics import enable_counters, record_metrics
from tracevet.scenarios._products import PRODUCTS, expect_products, multiply, warmed_up_matrix
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    enable_counters(rig.device)
    matrix = warmed_up_matrix(rig.device)

    with record_metrics(rig) as trace:
        multiply(matrix)

    expect_products(trace)
    for metric in rig.device.backend.metrics:
        # A counter takes its value as a kernel starts, and returns to zero as it ends.
        trace.expect(f"counter arg.{shlex.quote(metric)}>0 count>={PRODUCTS}")
