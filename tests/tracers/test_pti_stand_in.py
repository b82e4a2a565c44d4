"""The stand-in for PTI, as a tool sees it."""

import pytest

LAUNCH = "urEnqueueKernelLaunchWithArgsExp"
KERNELS = "callbacks enable:kernels"
WITH_METRICS = {"ZET_ENABLE_METRICS": "1"}


@pytest.fixture(scope="module")
def tool(build_client):
    return build_client("pti")


def test_a_launch_gives_records_of_the_views_that_are_enabled(tool):
    views = " ".join(f"enable:{view}" for view in ("runtime", "driver", "external", "overhead"))

    assert tool(f"{KERNELS} {views} push:5 push:6 device:1 launch:a pop pop sync flush") == [
        "overhead 1",
        "external 6 1",
        "call zeCommandListAppendLaunchKernel 1",
        "external 6 1",
        f"call {LAUNCH} 1",
        "call zeDeviceSynchronize 2",
        "call urDeviceWaitExp 2",
        "kernel a 1 1",
    ]
    assert tool(f"{KERNELS} push:5 launch:a sync flush") == ["kernel a 1 0"]


def test_work_is_found_by_a_wait_and_not_by_a_flush(tool):
    assert tool(f"{KERNELS} launch:a flush say:wait stream-sync flush") == ["wait", "kernel a 1 0"]


def test_work_is_lost_if_its_view_is_disabled_before_the_wait(tool):
    assert tool(f"{KERNELS} enable:copies launch:a disable:kernels sync flush") == []


def test_the_core_class_leaves_out_waits_and_captures_until_the_view_is_enabled_again(tool):
    calls = "captured-launch replay:a stream-sync flush"
    lines = tool(f"callbacks enable:runtime core {calls} disable:runtime enable:runtime {calls}")

    assert lines == [
        "call urEnqueueCommandBufferExp 2",
        "call urCommandBufferAppendKernelLaunchExp 4",
        "call urEnqueueCommandBufferExp 5",
        "call urQueueFinish 6",
    ]


def test_a_blocking_copy_is_a_copy_and_a_wait(tool):
    lines = tool(
        "callbacks enable:copies enable:runtime core enable:waits blocking-download:8 flush"
    )

    assert lines == ["call urEnqueueUSMMemcpy 1", "wait zeEventHostSynchronize 2", "copy D2M 8 1"]


def test_peer_copies_have_a_view_of_their_own(tool):
    work = "upload:8 local-copy:8 peer-copy:8 fill:8 sync flush"

    assert tool(f"callbacks enable:copies {work}") == ["copy H2D 8 1", "copy D2D 8 2"]
    assert tool(f"callbacks enable:peer-copies enable:fills {work}") == [
        "peer-copy 0 1",
        "fill Device",
    ]


def test_each_thread_has_its_own_buffer_and_ids(tool):
    lines = tool(
        f"buffers {KERNELS} enable:runtime core enable:external push:5 &launch:a sync flush"
    )

    assert sorted("\n".join(lines).replace("\n", " ").split("buffer")) == [
        "",
        " ",
        f" call {LAUNCH} 1 kernel a 1 0",
    ]


def test_a_full_buffer_comes_back_unasked_and_may_part_a_call_from_its_id(tool):
    lines = tool("buffers smallest callbacks enable:runtime enable:external push:5 launch:a")

    assert lines == ["buffer", "external 5 1", "buffer", f"call {LAUNCH} 1"]


@pytest.mark.parametrize(
    ("steps", "error"),
    [
        ("enable:kernels", "PTI_ERROR_NO_CALLBACKS_SET"),
        ("size:16 callbacks", "PTI_ERROR_BAD_ARGUMENT"),
        ("push:1 pop pop", "PTI_ERROR_EXTERNAL_ID_QUEUE_EMPTY"),
        (f"{KERNELS} measure:NoSuchMetric", "PTI_ERROR_METRICS_SCOPE_METRIC_NOT_FOUND"),
        ("measure:GpuTime", "PTI_ERROR_NO_GPU_VIEWS_ENABLED"),
    ],
)
def test_it_refuses_what_pti_does(tool, steps, error):
    assert tool(steps, **WITH_METRICS)[0] == error


def test_kernels_of_the_chosen_device_are_measured_across_buffers(tool):
    launches = "launch:a launch:b launch:c device:1 launch:d sync"

    assert tool(f"{KERNELS} measure:GpuTime {launches} metrics", **WITH_METRICS) == [
        "metric 0 a ns 1",
        "metric 0 b ns 1",
        "metric 1 c ns 1",
    ]


def test_metrics_need_their_variable(tool):
    assert tool(f"{KERNELS} measure:GpuTime", ZET_ENABLE_METRICS="0") == ["no device has metrics"]


def test_its_devices_say_that_they_are_simulated(tool):
    assert tool("devices") == ["tracevet simulated XPU device"] * 2


def test_faults_reach_it(tool):
    steps = f"{KERNELS} enable:runtime core enable:external push:5 launch:a push:6 launch:b flush"

    assert "external 6 2" in tool(steps)
    assert "external 5 2" in tool(steps, TRACEVET_FAULT="stale-external-id")
    assert tool(f"{KERNELS} disable:kernels {steps}", TRACEVET_FAULT="records-only-once") == []
