"""A trace replaces an old file or goes to another file system, and a failed export does no harm."""

import os
import tempfile

from tracevet.scenarios._exports import expect_export, try_export
from tracevet.worker.scenario import Rig, scenario

OTHER_FILE_SYSTEM = "/dev/shm"


@scenario()
def run(rig: Rig) -> None:
    try_export(rig, "absent/trace.json")

    (rig.scratch / "old.json").write_text("stale " * 100_000)
    expect_export(rig, "old.json", "replaced")
    expect_export(rig, "two words.json", "spaces")
    if os.access(OTHER_FILE_SYSTEM, os.W_OK):
        with tempfile.TemporaryDirectory(prefix="tracevet-", dir=OTHER_FILE_SYSTEM) as folder:
            expect_export(rig, f"{folder}/trace.json", "elsewhere")
