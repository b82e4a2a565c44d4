"""`torch.profiler` goes before a request, whichever comes first, and later requests are served."""

from tracevet.scenarios._kineto import record_negations
from tracevet.scenarios._negations import expect_negations
from tracevet.scenarios._on_demand import by_iterations, start_job
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("tracer for two recordings to contend for")
    job, daemon = start_job(rig)
    job.step()

    # A daemon may answer a poll from just before the recording began.
    with rig.recorder.record("undisturbed") as trace:
        job.work("first-half", 2)
        if daemon.next_poll().is_idle:
            raise ProfilerError("Kineto asks the daemon for requests while torch.profiler runs")
        daemon.send_unasked(job.request("refused", by_iterations(start=1, count=1)))
        job.step()
        job.work("second-half", 2)
    expect_negations(trace, 4)
    job.run_to(4)

    daemon.send(job.request("cancelled", by_iterations(start=5, count=2)))
    job.run_to(6)
    # Kineto numbers this recording's span as the second, having discarded the first.
    record_negations(rig, "in-its-place").allow("session-facts/wrong-mark span")

    daemon.send(job.request("forgotten", by_iterations(start=7, count=1)))
    record_negations(rig, "before-its-start")

    # Its start has passed, so it warms up in the next iteration.
    daemon.send(job.request("afterwards", by_iterations(start=2, count=2, warm_up=1)))
    job.trace_iterations("afterwards", range(8, 10))
    for name in ("refused", "cancelled", "forgotten"):
        if job.path_of(name).exists():
            raise ProfilerError(f"the request that should have been {name} left a trace")
