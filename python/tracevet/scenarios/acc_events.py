"""With acc_events, the summary covers every cycle of a schedule, and each trace only its own."""

from tracevet.scenarios._steps import active_steps, negations_in, run_schedule
from tracevet.worker.errors import ProfilerError
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    profiler = run_schedule(rig, wait=1, acc_events=True)

    with blame_profiler("key_averages()"):
        counted = sum(row.count for row in profiler.key_averages() if row.key == "aten::neg_")
    recorded = sum(negations_in(step) for steps in active_steps(wait=1) for step in steps)
    if counted != recorded:
        raise ProfilerError(f"key_averages() counts {counted} of the {recorded} negations recorded")
