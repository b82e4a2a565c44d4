"""`torch.profiler` can start while a request is warming up, and its trace is whole."""

from tracevet.scenarios._kineto import record_negations, require_host
from tracevet.scenarios._on_demand import by_iterations, start_job
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    require_host(rig)
    job, daemon = start_job(rig)
    job.step()
    daemon.send(job.request("cancelled", by_iterations(start=5, count=1, warm_up=3)))

    for iteration, is_idle in ((1, True), (2, False)):
        job.step()
        if daemon.next_poll().is_idle != is_idle:
            raise ProfilerError(f"a warm-up from iteration 2 is wrong in iteration {iteration}")

    record_negations(rig, "in-its-place")
