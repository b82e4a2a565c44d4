"""No option, metadata, open annotation or switch of one recording is left to the next."""

from typing import Any

from torch.profiler import ProfilerActivity, record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._options import experimental, switch_device_collection
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

FIRST_COUNT, COUNT = 2, 3
EVERYTHING: dict[str, Any] = dict.fromkeys(
    ("record_shapes", "profile_memory", "with_stack", "with_flops"), True
)


@scenario()
def run(rig: Rig) -> None:
    device = rig.device
    vector = warmed_up_vector(device)
    other = vector.clone()

    config = experimental(enable_cuda_sync_events=True)
    with rig.recorder.session(experimental_config=config, **EVERYTHING) as profiler:
        with blame_profiler("adding metadata"):
            profiler.add_metadata("first", "only")
        left_open = record_function("left-open")
        left_open.__enter__()  # type: ignore[no-untyped-call]
        negate(vector, FIRST_COUNT)
        device.synchronize()
        if device.is_accelerator:
            switch_device_collection(device, profiler, on=False)
    trace = rig.recorder.export(profiler, "everything")
    expect_negations(trace, FIRST_COUNT)
    trace.expect("annotation name=left-open arg.finished=false count=1")
    trace.allow("device-records/extra privateuse1_runtime")  # `toggle` judges what a pause holds.

    # The rule session-facts looks for what the header has kept.
    with rig.recorder.record("plain") as trace:
        negate(vector, COUNT)
        vector.new_empty(8)
    expect_negations(trace, COUNT)
    for left_over in ("python", "memory", "op arg.'Input Dims'=*", "event name=left-open"):
        trace.expect(f"{left_over} count=0")
    trace.expect("wait name='Context Sync' count=0")

    # PyTorch counts runtime calls as the host's, so a launch would seem to have lost its kernel.
    with rig.recorder.record("host", activities=[ProfilerActivity.CPU]) as trace:
        other.copy_(vector)
    trace.expect("op name=aten::copy_ count=1")
    trace.expect("work count=0")
    left_open.__exit__(None, None, None)
