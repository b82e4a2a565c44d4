"""The experimental option for per-kernel metrics is accepted, and products are still traced."""

from tracevet.scenarios._options import experimental
from tracevet.scenarios._products import expect_products, multiply, warmed_up_matrix
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    # A back end with no metrics asks for none: the option must still leave its trace whole.
    config = experimental(
        profiler_measure_per_kernel=True, profiler_metrics=list(rig.device.backend.metrics)
    )
    matrix = warmed_up_matrix(rig.device)

    with rig.recorder.record(experimental_config=config) as trace:
        multiply(matrix)

    expect_products(trace)
