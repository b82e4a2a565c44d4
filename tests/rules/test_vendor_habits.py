"""What ROCm's and XPU's runtimes do differently is neither a fault nor a cover for one."""

import pytest

from traces import Trace


def xpu_launch(trace, call="urEnqueueKernelLaunch", category="xpu_runtime", **options):
    launch = trace.launch(call=call, **options)
    launch.call["cat"] = category
    launch.kernel["args"] |= {"context": "0x1", "sycl queue": 7}
    return launch


@pytest.mark.parametrize(
    ("call", "category", "errors"),
    [
        ("zeCommandListAppendLaunchKernel", "xpu_driver", {}),
        ("urEnqueueKernelLaunch", "xpu_runtime", {"flow-paired": 1}),
    ],
)
def test_only_a_launch_through_level_zero_may_start_no_flow(check, call, category, errors):
    trace = Trace("")
    xpu_launch(trace)
    trace.remove(xpu_launch(trace, call, category).start)

    assert check(trace).of("error") == errors


@pytest.mark.parametrize(("kept", "errors"), [(0, {"launch-has-work": 3}), (1, {})])
def test_an_event_sync_on_xpu_makes_kernels_due_only_if_all_are_gone(check, kept, errors):
    trace = Trace("")
    xpu_launch(trace, "urEnqueueUSMMemcpy", name="Memcpy M2D", cat="gpu_memcpy")
    for launch in [xpu_launch(trace) for _ in range(3)][kept:]:
        trace.lose(launch)
    trace.call("zeEventHostSynchronize", cat="xpu_driver")

    assert check(trace).of("error") == errors


@pytest.mark.parametrize(
    ("copy", "errors"), [("Memcpy DtoH", {"sync-after-work": 1}), ("Memcpy HtoD", {})]
)
def test_a_download_on_rocm_is_no_sign_of_a_second_device(check, copy, errors):
    trace = Trace("hip", deviceProperties=[{"id": 0}, {"id": 1}])
    transfer = trace.copy(copy)
    for event in (transfer.kernel, *transfer.finishes):
        event["pid"] = 1
    transfer.kernel["args"]["device"] = 1
    trace.move(trace.launch(), 2000)
    trace.sync()

    assert check(trace).of("error") == errors
