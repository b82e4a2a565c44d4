"""An annotation that is opened under a dispatch mode nests with the operators around it."""

from typing import Any

from torch.profiler import record_function
from torch.utils._python_dispatch import TorchDispatchMode

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

COUNT = 3


class PassThrough(TorchDispatchMode):  # type: ignore[no-untyped-call]
    """Sees every operator in Python, as activation checkpointing and FLOP counters do."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return func(*args, **(kwargs or {}))


@scenario()
def run(rig: Rig) -> None:
    vector, mode = warmed_up_vector(rig.device), PassThrough()  # type: ignore[no-untyped-call]

    with rig.recorder.record() as trace, mode, record_function("block"):
        negate(vector, COUNT)

    trace.forbid("slice-nesting/annotation-crosses")
    block = "annotation name=block count=1 each"
    trace.expect(f"{block} op name=aten::neg_ count>={COUNT}")  # The mode calls each again.
    trace.expect_on_device(f"{block} kernel count={COUNT} dur>0 flow=yes")
