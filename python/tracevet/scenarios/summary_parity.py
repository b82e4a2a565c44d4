"""key_averages() gives each operator the count, host time and device time that the trace does."""

import shlex

from torch._C._autograd import DeviceType

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.scenarios._products import expect_products, multiply, warmed_up_matrix
from tracevet.scenarios._terms import about
from tracevet.worker.errors import ProfilerError
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    vector, matrix = warmed_up_vector(rig.device), warmed_up_matrix(rig.device)

    with rig.recorder.session() as profiler:
        multiply(matrix)
        negate(vector, 5)
        vector.relu()  # Its kernel belongs to an operator within it.

    trace = rig.recorder.export(profiler)
    expect_products(trace)
    with blame_profiler("key_averages()"):
        profiler.key_averages()  # Asking must not change the answer.
        rows = {
            row.key: row for row in profiler.key_averages() if row.device_type == DeviceType.CPU
        }

    for name in ("aten::mm", "aten::neg_", "aten::relu"):
        if name not in rows:
            raise ProfilerError(f"key_averages() has no row for {name}")
        row = rows[name]
        trace.expect(f"op name={name} count={row.count} {about('total', row.cpu_time_total)}")
        trace.expect_on_device(f"work under={name} {about('total', row.device_time_total)}")
    # A runtime call or a wrapper that claims device time as its own has no such work.
    for name, row in rows.items():
        if row.self_device_time_total:
            trace.expect(
                f"work op={shlex.quote(name)} {about('total', row.self_device_time_total)}"
            )
