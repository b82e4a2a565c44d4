"""A trace replaces an old file or goes to an awkward path, and a failed export does no harm."""

from contextlib import suppress

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.recorder import blame_profiler, working_directory
from tracevet.worker.scenario import Rig, scenario

COUNT = 4
PATHS = {"replaced": "old.json", "spaces": "café au lait.json", "backslashes": "C:\\logs\\x.json"}


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    def record_to(path: str) -> None:
        with rig.recorder.session() as profiler:
            negate(vector, COUNT)
        # It may refuse the path. It may not crash, and `adopt` misses a file that it should write.
        with working_directory(rig.scratch), suppress(OSError, RuntimeError):
            profiler.export_chrome_trace(path)

    record_to("absent/trace.json")
    (rig.scratch / PATHS["replaced"]).write_text("stale " * 100_000)
    for name, path in PATHS.items():
        record_to(path)
        expect_negations(rig.recorder.adopt(rig.scratch / path, name), COUNT)
