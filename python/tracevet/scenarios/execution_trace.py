"""An execution trace recorded alongside is valid JSON, and gives each operator the same id."""

import json

from torch.profiler import ExecutionTraceObserver

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

COUNT = 4


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)
    path = rig.scratch / "execution.json"
    with blame_profiler("starting the execution trace"):
        observer = ExecutionTraceObserver().register_callback(str(path))

    with rig.recorder.record(execution_trace_observer=observer) as trace:
        negate(vector, COUNT)

    with blame_profiler("reading the execution trace"):
        observer.unregister_callback()
        ids = [
            attribute["value"]
            for node in json.loads(path.read_bytes())["nodes"]
            for attribute in node["attrs"]
            if node["name"] == "aten::neg_" and attribute["name"] == "rf_id"
        ]
    expect_negations(trace, COUNT)
    trace.expect(f"op name=aten::neg_ count={len(ids)}")
    for each in ids:
        trace.expect(f"op name=aten::neg_ arg.'Record function id'={each} count=1")
