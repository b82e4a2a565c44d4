"""A kernel that is running as collection is switched off does not last until it is back on."""

import time

from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._options import switch_device_collection
from tracevet.worker.scenario import Rig, scenario

CYCLES = 20_000_000  # Milliseconds, so that it outlasts the call that switches.
COUNT = 4


@scenario()
def run(rig: Rig) -> None:
    device = rig.device
    device.spin(1)
    vector = warmed_up_vector(device)

    with rig.recorder.session() as profiler:
        start = device.record_event(timed=True)
        device.spin(CYCLES)
        end = device.record_event(timed=True)
        switch_device_collection(device, profiler, on=False)
        device.synchronize()
        timed_us = start.elapsed_time(end) * 1e3
        time.sleep(timed_us / 1e6)
        switch_device_collection(device, profiler, on=True)
        with record_function("after"):
            negate(vector, COUNT)

    trace = rig.recorder.export(profiler)
    trace.expect(f"kernel op!=* count=1 dur>0 dur<={1.5 * timed_us:.3f}us")
    expect_negations(trace, COUNT, within="annotation name=after count=1")
    trace.allow("device-records/extra privateuse1_runtime")  # `toggle` judges what a pause holds.
