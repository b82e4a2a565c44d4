"""Two devices in one process each have their kernels traced, on a row of their own."""

from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.device import Device
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.scenario import Rig, scenario

COUNTS = (3, 5)


@scenario()
def run(rig: Rig) -> None:
    backend = rig.device.backend
    if not rig.device.is_accelerator or rig.device.count() < len(COUNTS):
        raise UnsupportedError(f"it needs two {backend.name} devices, and one is visible")
    devices = [Device(backend, index) for index in range(len(COUNTS))]
    vectors = [warmed_up_vector(device) for device in devices]
    devices[1].synchronize()

    with rig.recorder.record() as trace:
        for vector, count in zip(vectors, COUNTS, strict=True):
            with record_function(f"times-{count}"):
                negate(vector, count)
            expect_negations(trace, count, within=f"annotation name=times-{count} count=1")
        devices[1].synchronize()

    trace.expect(f"kernel count={sum(COUNTS)} rows=2")
