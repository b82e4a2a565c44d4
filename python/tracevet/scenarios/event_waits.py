"""A kernel whose stream waits for an event is drawn after the kernel that the event follows."""

from tracevet.scenarios._waits import Relay
from tracevet.worker.scenario import Rig, scenario

RELAYS = 3


@scenario()
def run(rig: Rig) -> None:
    relay = Relay(rig.device)

    with rig.recorder.record() as trace:
        for _ in range(RELAYS):
            relay.run()

    # Two queues' clocks may differ by a little.
    trace.expect(f"annotation name=relay count={RELAYS} each kernel count=2 rows=2 overlap<=100us")
