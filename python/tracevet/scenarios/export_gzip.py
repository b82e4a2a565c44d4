"""A trace exported to a .gz path is compressed, and whole."""

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario

COUNT = 8


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    with rig.recorder.session() as profiler:
        negate(vector, COUNT)

    trace = rig.recorder.export(profiler, extension=".json.gz")
    expect_negations(trace, COUNT)
    # tracevet would read plain text under that name too. Other tools would not.
    path = rig.recorder.path_of(trace)
    if path.exists() and not path.read_bytes().startswith(b"\x1f\x8b"):
        raise ProfilerError(f"{trace.file} is not compressed")
