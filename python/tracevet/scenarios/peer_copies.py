"""A copy between two devices is traced, with its size, and so are the kernels on either side."""

from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate
from tracevet.worker.device import Device
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.scenario import Rig, scenario

ELEMENTS = 16_384  # A runtime may copy less than this with a kernel.


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("memory of its own")
    if rig.device.count() < 2:
        raise UnsupportedError(f"it needs two {rig.device.backend.name} devices")
    devices = [Device(rig.device.backend, index) for index in range(2)]
    here, there = (device.randn(ELEMENTS).neg_() for device in devices)
    ways = [(here, there), (there, here)]
    for source, target in ways:
        target.copy_(source)  # The first also lets the devices reach each other.
    devices[1].synchronize()

    with rig.recorder.record() as trace:
        for source, target in ways:
            with record_function("send"):
                target.copy_(source)
            with record_function("use"):
                negate(target, 1)
        devices[1].synchronize()

    # Devices that cannot reach each other copy twice, through the host.
    trace.expect(f"annotation name=send count={len(ways)} each work class=copy")
    trace.expect(f"copy arg.bytes!={here.nbytes} count=0")
    expect_negations(trace, 1, within=f"annotation name=use count={len(ways)}")
    trace.expect("kernel under=use rows=2")
