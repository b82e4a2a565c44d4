"""PyTorch's Python exporter writes each allocation and free as an instant, as Kineto's does."""

import torch

from tracevet.scenarios._allocations import allocate_and_free
from tracevet.scenarios._options import require_parameter
from tracevet.worker.recorder import Trace
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    require_parameter(torch.profiler.profile.export_chrome_trace, "use_python_export")
    wanted = Trace("", rig.device.is_accelerator)

    with rig.recorder.session(profile_memory=True) as profiler:
        allocate_and_free(rig.device, wanted, kibibytes=4)

    trace = rig.recorder.export(profiler, use_python_export=True)
    trace.expectations += wanted.expectations
    trace.forbid("memory-balance/as-slices")
