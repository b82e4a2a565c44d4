"""The experimental option for per-kernel metrics is accepted, and products are still traced."""

import torch
from torch._C._profiler import _ExperimentalConfig

from tracevet.scenarios._products import expect_products, multiply, warmed_up_matrix
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    # The option is deprecated. pybind11 gives a signature only as a docstring.
    if "profiler_measure_per_kernel" not in str(_ExperimentalConfig.__init__.__doc__):
        raise UnsupportedError(f"PyTorch {torch.__version__} has no profiler_measure_per_kernel")

    # A back end with no metrics asks for none: the option must still leave its trace whole.
    with blame_profiler("configuring the profiler"):
        config = _ExperimentalConfig(
            profiler_metrics=list(rig.device.backend.metrics), profiler_measure_per_kernel=True
        )
    matrix = warmed_up_matrix(rig.device)

    with rig.recorder.record(experimental_config=config) as trace:
        multiply(matrix)

    expect_products(trace)
