"""A request that asks for allocations and Python's frames gets them, on their own threads."""

from tracevet.scenarios._kineto import require_host
from tracevet.scenarios._on_demand import by_iterations, start_job
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    require_host(rig)
    job, daemon = start_job(rig)
    job.step()
    options = {
        "PROFILE_PROFILE_MEMORY": "yes",
        "PROFILE_WITH_STACK": "True",
        "CLIENT_INTERFACE_ENABLE_OP_INPUTS_COLLECTION": "1",  # The older name for shapes.
    }

    daemon.send(job.request("trace", by_iterations(start=1, count=2) | options))
    trace = job.trace_iterations("trace", range(1, 3))

    trace.expect("op name=aten::neg_ arg.'Input Dims'=[[1024]] count=2")
    trace.expect("memory under=iteration-1")
    trace.expect("python name='*: negate' count=2")
