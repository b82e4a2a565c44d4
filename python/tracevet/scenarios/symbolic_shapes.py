"""Recording shapes survives tensors whose sizes are symbols, as torch.compile makes them."""

import torch

from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    real = torch.ones(3, 5)
    symbolic = FakeTensorMode(shape_env=ShapeEnv()).from_tensor(real, static_shapes=False)
    symbolic.sin()  # If it fails here, the profiler is not to blame.

    with rig.recorder.record(record_shapes=True) as trace:
        with blame_profiler("recording symbolic sizes"):
            symbolic.sin()
        real.cos()

    trace.expect("op name=aten::sin")
    trace.expect("op name=aten::cos arg.'Input Dims'=[[3,5]] count=1")
