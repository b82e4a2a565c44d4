"""The stand-in for rocprofiler-sdk, as a tool sees it."""

import signal
import subprocess
import time

import pytest

GPU0, GPU1, CPU = "gpu0/node1", "gpu1/node2", "cpu0/node0"
START = "register start"


@pytest.fixture(scope="module")
def tool(build_client):
    return build_client("rocprofiler")


def only(kinds, lines):
    return [line for line in lines if line.startswith(kinds)]


def test_calls_are_told_at_once_and_work_when_flushed(tool):
    assert tool(f"{START} launch:a device:1 driver-launch:b hip-sync say:flush flush") == [
        "call hipLaunchKernel 1",
        "call hipModuleLaunchKernel 2",
        "call hipDeviceSynchronize 3",
        "flush",
        f"kernel a.kd 1 {GPU0}",
        f"kernel b.kd 2 {GPU1}",
    ]


def test_a_context_gets_the_work_that_was_launched_while_it_was_active(tool):
    lines = tool("register stall launch:before start launch:during stop launch:after resume flush")

    assert lines == ["call hipLaunchKernel 1", f"kernel during.kd 1 {GPU0}"]


def test_a_call_that_the_tool_leaves_out_still_has_its_work(tool):
    lines = tool(f"ignore:hipLaunchKernel {START} launch:a replay:b flush")

    assert lines == ["call hipGraphLaunch 2", f"kernel a.kd 1 {GPU0}", f"kernel b.kd 2 {GPU0}"]


def test_a_tool_that_leaves_nothing_out_hears_of_pytorchs_queries(tool):
    assert tool(f"every-call {START} launch:a") == ["call hipGetDevice 1", "call hipLaunchKernel 2"]


def test_hip_registers_the_tool_that_it_finds_and_no_later_one(tool):
    steps = "launch:a register start launch:a flush"

    assert tool(steps) == ["locked", "call hipLaunchKernel 1", f"kernel a.kd 1 {GPU0}"]
    assert tool(steps, HIDDEN_TOOL="1") == ["locked", "no context"]


def test_contexts_are_made_only_while_the_tool_registers(tool):
    assert tool("register new-context") == ["locked"]


def test_the_tool_is_finalized_at_exit_without_a_flush(tool):
    assert tool(f"finalizing {START} launch:a") == ["call hipLaunchKernel 1", "finalized"]


@pytest.mark.parametrize(
    ("step", "work"),
    [
        ("upload:16385", f"copy 16385 1 {CPU} {GPU0}"),
        ("blocking-download:16385", f"copy 16385 1 {GPU1} {CPU}"),
        ("peer-copy:16385", f"copy 16385 1 {GPU0} {GPU1}"),
        ("upload:16384", f"kernel __amd_rocclr_copyBuffer.kd 1 {GPU0}"),
        ("local-copy:16385", f"kernel __amd_rocclr_copyBuffer.kd 1 {GPU0}"),
        ("fill:16385", f"kernel __amd_rocclr_fillBufferAligned.kd 1 {GPU0}"),
    ],
)
def test_only_large_transfers_are_copies(tool, step, work):
    assert only(("copy", "kernel"), tool(f"{START} {step} flush")) == [work]


def test_work_comes_at_the_watermark_but_never_before_its_call(tool):
    lines = tool(f"watermark:2 {START} launch:a launch:b launch:c")

    assert [line.split()[0] for line in lines] == ["call", "call", "kernel", "kernel", "call"]


def test_a_full_buffer_drops_and_counts_unless_it_is_lossless(tool):
    steps = f"size:2 {START} launch:a launch:b launch:c flush"

    assert len(only("kernel", tool(steps))) == 3
    assert only(("dropped", "kernel"), tool(f"discard {steps}")) == [
        "dropped 1",
        f"kernel a.kd 1 {GPU0}",
        f"kernel b.kd 2 {GPU0}",
    ]


@pytest.mark.parametrize(
    ("steps", "arguments"),
    [
        ("launch:a", {"numBlocks": "{z=5, y=3, x=9}", "stream": "0"}),
        ("driver-launch:a", {"gridDimX": "9", "blockDimX": "16", "blockDimZ": "4"}),
        ("launch-ex:a", {"globalWorkSizeX": "144", "localWorkSizeX": "16"}),
        ("stream:8 upload:64", {"sizeBytes": "64", "kind": "1", "stream": "0x560000002000"}),
    ],
)
def test_each_call_names_its_arguments_in_its_own_way(tool, steps, arguments):
    lines = only("argument", tool(f"arguments {START} {steps}"))

    assert dict(line.split(maxsplit=2)[1:] for line in lines).items() >= arguments.items()


def test_its_clock_counts_from_boot(tool):
    before = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
    [line] = tool("now")

    assert before <= int(line.split()[1]) <= time.clock_gettime_ns(time.CLOCK_BOOTTIME)


def test_its_devices_say_that_they_are_simulated(tool):
    assert tool("devices") == [f"{index} of 2 tracevet simulated ROCm device" for index in (0, 1)]


def test_faults_reach_it(tool):
    steps = f"{START} launch:a launch:b launch:c flush"

    assert only("kernel b", tool(steps, TRACEVET_FAULT="lost-kernels")) == []
    assert only("call", tool(steps, TRACEVET_FAULT="lost-launches"))[1] == "call hipLaunchKernel 3"
    assert tool(f"{START} stop start launch:a flush", TRACEVET_FAULT="records-only-once") == []
    with pytest.raises(subprocess.CalledProcessError) as crash:
        tool(f"{START} stop", TRACEVET_FAULT="crash-on-stop")
    assert crash.value.returncode == -signal.SIGSEGV
