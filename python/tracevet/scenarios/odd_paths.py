"""A trace goes where it is sent, and is valid, though its path holds a quote or a backslash."""

from tracevet.scenarios._exports import expect_export
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    expect_export(rig, 'the "best" run.json', "quote")
    expect_export(rig, "logs\\run.json", "backslash")
