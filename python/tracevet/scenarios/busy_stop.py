"""A kernel that is running as one recording ends harms neither that nor the next."""

from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.device import Device
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.scenario import Rig, scenario

CYCLES = 150_000_000  # Long enough to outlast the export of a small trace.
COUNT = 3


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("work that outlasts its launch")
    # As it stops, PyTorch waits for the current device, and for no other.
    if rig.device.count() < 2:
        raise UnsupportedError(f"it needs two {rig.device.backend.name} devices")
    other = Device(rig.device.backend, 1)
    stream, vector = other.stream(), warmed_up_vector(rig.device)
    with other.on_stream(stream):
        other.spin(1)
    other.synchronize()

    with rig.recorder.record("ending") as ending:
        with other.on_stream(stream):
            other.spin(1)
            stream.synchronize()  # A trace cannot excuse a launch for a device that it never shows.
            other.spin(CYCLES)
        with record_function("own"):
            negate(vector, COUNT)

    with rig.recorder.record("next") as following:
        with record_function("own"):
            negate(vector, COUNT)
        other.synchronize()

    for trace in (ending, following):
        expect_negations(trace, COUNT, within="annotation name=own count=1")
        trace.expect("kernel dur>0")
    following.expect(f"kernel count={COUNT}")
