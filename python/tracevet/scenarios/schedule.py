"""Each cycle of a schedule holds its active steps, and nothing of the waiting or the warm-up."""

from tracevet.scenarios._steps import run_schedule
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    run_schedule(rig, wait=1)
    run_schedule(rig, wait=0)  # A cycle then starts while the last is being torn down.
