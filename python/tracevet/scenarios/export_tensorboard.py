"""The TensorBoard handler makes its folder and writes one whole trace there, plain or packed."""

from torch.profiler import tensorboard_trace_handler

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.errors import ProfilerError
from tracevet.worker.recorder import working_directory
from tracevet.worker.scenario import Rig, scenario

COUNT = 8


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    for name, pattern in (("plain", "rank.*.pt.trace.json"), ("packed", "rank.*.pt.trace.json.gz")):
        handler = tensorboard_trace_handler(f"logs/{name}", "rank", use_gzip=name == "packed")
        with (
            working_directory(rig.scratch),
            rig.recorder.session(on_trace_ready=handler) as profiler,
        ):
            negate(vector, COUNT)

        written = list(rig.scratch.glob(f"logs/{name}/*"))
        if [path.match(pattern) for path in written] != [True]:
            names = [path.name for path in written]
            raise ProfilerError(f"the handler wrote {names}, not one file like {pattern}")
        expect_negations(rig.recorder.adopt(written[0], name, of=profiler), COUNT)
