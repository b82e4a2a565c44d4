"""Two requests in a row each trace their own iterations, after their warm-up, as they asked."""

from tracevet.scenarios._on_demand import by_iterations, start_job
from tracevet.worker.scenario import Rig, scenario

SHAPES = "arg.'Input Dims'=[[1024]]"


@scenario()
def run(rig: Rig) -> None:
    job, daemon = start_job(rig)
    job.step()

    first = {
        **by_iterations(start=5, count=3, warm_up=2),
        "PROFILE_REPORT_INPUT_SHAPES": "true",
        "PROFILE_WITH_STACK": "false",
        "REQUEST_TRACE_ID": "first-request",
    }
    daemon.send(job.request("first", first))
    trace = job.trace_iterations("first", range(5, 8))
    trace.expect_header(trace_id="first-request")
    trace.expect(f"op name=aten::neg_ {SHAPES} count=3")
    trace.expect("memory count=0")
    trace.expect("python count=0")

    # The next multiple of 6 that leaves room for the warm-up.
    second = {
        "PROFILE_START_ITERATION_ROUNDUP": 6,
        "ACTIVITIES_WARMUP_ITERATIONS": 1,
        "ACTIVITIES_ITERATIONS": 2,
        "ACTIVITY_TYPES": " cpu_op,, User_Annotation",
    }
    daemon.send(job.request("second", second))
    trace = job.trace_iterations("second", range(12, 14), on_device=False)
    trace.expect(f"op {SHAPES} count=0")
    trace.expect("work count=0")
