"""A limit on the tracer's memory drops records with a warning, and ends with its recording."""

import torch
from torch._C._autograd import DeviceType

from tracevet.scenarios._kineto import configure, record_negations
from tracevet.scenarios._kineto_log import WARNINGS, Log, lines_of
from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.worker.device import Device
from tracevet.worker.errors import ProfilerError, UnsupportedError
from tracevet.worker.scenario import Rig, scenario

COUNT = 18_000  # More than fit in CUPTI's one buffer of 4 MB.
FEWEST = 1000
BATCH = 100
CYCLES = 150_000_000


def negate_beside_long_kernels(device: Device, vector: torch.Tensor) -> None:
    """The limit is on buffers that the tracer holds, and it holds one that has unfinished work."""
    stream = device.stream()
    last_began = device.record_event()
    for _ in range(COUNT // BATCH):
        if last_began.query():
            with device.on_stream(stream):
                last_began = device.record_event()
                device.spin(CYCLES)
        negate(vector, BATCH)


@scenario()
def run(rig: Rig) -> None:
    backend = rig.device.backend
    if backend.record_limit is None:
        raise UnsupportedError(f"the {backend.name} back end's tracer takes no limit")
    log = Log(rig, WARNINGS)
    configure(rig, backend.record_limit)
    vector = warmed_up_vector(rig.device)

    # It is not exported: a trace with lost records breaks the rules, and rightly.
    with rig.recorder.session(activities=[rig.device.activity]) as profiler:
        negate_beside_long_kernels(rig.device, vector)

    assert profiler.profiler is not None
    events = profiler.profiler.kineto_results.events()  # type: ignore[union-attr]
    kernels = sum(event.device_type() != DeviceType.CPU for event in events)
    if not FEWEST <= kernels < COUNT:
        raise ProfilerError(f"{backend.record_limit} kept {kernels} of {COUNT} kernels")
    if not lines_of(log.take(), "WARNING"):
        raise ProfilerError(f"{backend.record_limit} dropped records with no warning")

    configure(rig, "")
    record_negations(rig, "unlimited")
