"""A graph captured during one recording is traced whole when it is replayed in later ones."""

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

RECORDINGS = 3
REPLAYS = 2
NEGATIONS = 16


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    # Not judged: some tracers show a capture's launches but not the capture, so they seem lost.
    with rig.recorder.session():
        replay = rig.device.capture(lambda: negate(vector, NEGATIONS))

    for index in range(RECORDINGS):
        with rig.recorder.record(f"replay-{index}") as trace:
            for _ in range(REPLAYS):
                replay()
        trace.expect(f"graph-launch count={REPLAYS} each kernel count={NEGATIONS} dur>0 flow=yes")
