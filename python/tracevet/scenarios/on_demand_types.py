"""A request gets kinds of record that `torch.profiler` has no way to ask for."""

from tracevet.scenarios._on_demand import by_iterations, start_job
from tracevet.scenarios._waits import Relay
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    backend = rig.device.backend
    if backend.optional_types is None:
        raise UnsupportedError(f"the {backend.name} back end's tracer has no further records")
    job, daemon = start_job(rig)
    relay = Relay(rig.device)
    job.step()
    types = {"ACTIVITY_TYPES": f"{backend.request_types},{backend.optional_types}"}
    daemon.send(job.request("trace", by_iterations(start=2, count=1, warm_up=1) | types))

    job.step()
    relay.run()
    start = job.step()
    relay.run()
    rig.device.synchronize()
    trace = job.adopt("trace", start, job.step().earliest)

    trace.expect("kernel count=2")
    trace.expect("wait")
