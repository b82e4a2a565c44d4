"""key_averages() gives an annotation the device time of its work, and totals that work once."""

import re

from torch._C._autograd import DeviceType
from torch.profiler import record_function

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.scenarios._terms import about, between
from tracevet.worker.errors import ProfilerError
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

MICROSECONDS = {"us": 1, "ms": 1e3, "s": 1e6}


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("device time")
    vector = warmed_up_vector(rig.device)

    with rig.recorder.session() as profiler:
        with record_function("outer"):
            negate(vector, 1)
            with record_function("inner"):
                negate(vector, 2)
            negate(vector, 1)
        negate(vector, 1)

    trace = rig.recorder.export(profiler)
    trace.expect("kernel count=5")
    with blame_profiler("key_averages()"):
        rows = profiler.key_averages()
        table = rows.table()

    on_host = {row.key: row for row in rows if row.device_type == DeviceType.CPU}
    for name in ("outer", "inner"):
        if name not in on_host:
            raise ProfilerError(f"key_averages() has no row for the annotation {name}")
        trace.expect(f"work under={name} {about('total', on_host[name].device_time_total)}")

    # The annotations' copies on the device have rows too, which the table's total must leave out.
    total = re.search(r"^Self (?!CPU)\w+ time total: ([\d.]+)(\w+)", table, re.MULTILINE)
    if total is None:
        raise ProfilerError("the table of key_averages() has no total of device time")
    printed, unit = float(total[1]), MICROSECONDS[total[2]]
    trace.expect(f"work {between('total', (printed - 0.01) * unit, (printed + 0.01) * unit)}")
