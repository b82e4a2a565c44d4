"""A setting leaves streams' waits for events out of the trace, and keeps the host's."""

from tracevet.scenarios._kineto import configure
from tracevet.scenarios._options import experimental
from tracevet.scenarios._waits import Relay
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    backend = rig.device.backend
    if backend.hide_stream_waits is None:
        raise UnsupportedError(f"the {backend.name} back end has no setting for waits")
    configure(rig, backend.hide_stream_waits)
    relay = Relay(rig.device)

    config = experimental(enable_cuda_sync_events=True)
    with rig.recorder.record(experimental_config=config) as trace:
        relay.run()

    of_stream, of_host = backend.wait_records
    trace.expect(f"wait name='{of_stream}' count=0")
    trace.expect(f"wait name='{of_host}' count=1")
    trace.allow("device-records/lost cuda_sync")
