"""Generated code keeps its name in the trace, though it is freed before the recording ends."""

import gc

from tracevet.scenarios._negations import expect_negations, warmed_up_vector
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

FUNCTIONS = 8


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    with rig.recorder.session(with_stack=True) as profiler:
        for index in range(FUNCTIONS):
            exec(compile("vector.neg_()", f"generated_{index}.py", "exec"), {"vector": vector})
        gc.collect(0)

    trace = rig.recorder.export(profiler)
    expect_negations(
        trace, 1, within=f"python name='generated_*.py(*): <module>' count={FUNCTIONS}"
    )
    for index in range(FUNCTIONS):
        trace.expect(f"python name='generated_{index}.py(*' count=1")
    with blame_profiler("key_averages()"):
        profiler.key_averages()
