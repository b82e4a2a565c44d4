"""Waits of a stream and of the host are traced, and name the event that they waited for."""

from tracevet.scenarios._options import experimental
from tracevet.scenarios._waits import Relay
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.scenario import Rig, scenario

RECORDINGS = 2  # The second must not name the events of the first.
RELAYS = 3


@scenario()
def run(rig: Rig) -> None:
    backend = rig.device.backend
    if not backend.wait_records:
        raise UnsupportedError(f"the {backend.name} back end's tracer does not record waits")
    relay = Relay(rig.device)

    for index in range(RECORDINGS):
        config = experimental(enable_cuda_sync_events=True)
        with rig.recorder.record(f"trace-{index}", experimental_config=config) as trace:
            for _ in range(RELAYS):
                relay.run()

        for name in backend.wait_records:
            waits = f"annotation name=relay count={RELAYS} each wait name='{name}'"
            # Apart, so that excusing a wait with no source does not excuse one that is missing.
            trace.expect(f"{waits} arg.wait_on_cuda_event_id>0 count=1")
            trace.expect(f"{waits} arg.wait_on_cuda_event_record_corr_id>0 count=1")
