"""Metadata with a quote, a backslash and a line break comes back from the header unchanged."""

import json

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.errors import ProfilerError
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

VALUES = {"plain": "run 7", "odd": 'say "cheese"\nin C:\\photos\\', "empty": ""}


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    for name, value in VALUES.items():
        with rig.recorder.session() as profiler:
            with blame_profiler("adding metadata"):
                profiler.add_metadata("note", value)
            negate(vector, 1)
        trace = rig.recorder.export(profiler, name)
        expect_negations(trace, 1)

        # Expectations cannot read a header's own keys, which may hold secrets.
        try:
            written = json.loads(rig.recorder.path_of(trace).read_bytes()).get("note")
        except (OSError, ValueError):
            continue  # The rules say what is wrong with the file.
        if written != value:
            raise ProfilerError(f"the metadata {value!r} was written as {written!r}")
