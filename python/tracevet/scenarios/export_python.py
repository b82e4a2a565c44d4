"""PyTorch's Python exporter writes the operators, annotations and kernels that Kineto's does."""

import torch
from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._options import require_parameter
from tracevet.worker.scenario import Rig, scenario

COUNT = 8
EXPORTS = {"kineto": (".json", False), "python": (".json", True), "packed": (".json.gz", True)}


@scenario()
def run(rig: Rig) -> None:
    require_parameter(torch.profiler.profile.export_chrome_trace, "use_python_export")
    vector = warmed_up_vector(rig.device)

    for name, (extension, in_python) in EXPORTS.items():
        with rig.recorder.session(record_shapes=True) as profiler, record_function("all"):
            negate(vector, COUNT)

        trace = rig.recorder.export(profiler, name, extension, use_python_export=in_python)
        expect_negations(trace, COUNT, within="annotation name=all count=1")
        trace.expect(f"op arg.'Input Dims'=[[{len(vector)}]] count={COUNT}")
