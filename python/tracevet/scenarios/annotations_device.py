"""Annotations follow work that is queued, that is on two streams, or that outlasts them."""

from torch.profiler import record_function

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

CYCLES = 5_000_000  # Milliseconds, so that the host is far ahead of the device.


@scenario()
def run(rig: Rig) -> None:
    device = rig.device
    side = device.stream()
    device.spin(1)
    vector, other = warmed_up_vector(device), warmed_up_vector(device)
    device.synchronize()
    with device.on_stream(side):
        negate(other, 1)

    with record_function("before"), rig.recorder.record() as trace:
        device.spin(CYCLES)
        with record_function("queued"):  # It is over on the host before its work begins.
            negate(vector, 2)
        with record_function("forked"):
            negate(vector, 1)
            with device.on_stream(side):  # This work is launched last, and runs first.
                negate(other, 1)
        with record_function("around"):
            negate(vector, 1)
            with record_function("within"):
                negate(vector, 1)
            negate(vector, 1)
        negate(vector, 1)

    for name, copies, kernels in [("queued", 1, 2), ("forked", 2, 1), ("around", 1, 3)]:
        trace.expect(f"device-annotation name={name} count={copies} each kernel count={kernels}")
    trace.expect("device-annotation name=within count=1 each kernel count=1")
    trace.expect("device-annotation name=forked rows=2")
    trace.expect("event name=before count=0")
