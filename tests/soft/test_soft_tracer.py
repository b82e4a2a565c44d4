"""With no fault, traces and PyTorch's summaries tell the truth."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
import torch
from soft_traces import MILLISECOND, PROFILE, arg, captured, end, names, record
from torch._C._profiler import _ExperimentalConfig
from torch.profiler import ProfilerActivity, record_function

from tracevet import softdev


def square(size=32):
    return torch.randn(size, size, device="soft")


def test_an_operator_is_one_event_with_one_kernel_even_when_all_threads_are_traced():
    matrix = square()
    with record(experimental_config=_ExperimentalConfig(profile_all_threads=True)) as trace:
        torch.mm(matrix, matrix)

    [op], [kernel] = trace.ops, trace.kernels
    assert (op["name"], kernel["name"]) == ("aten::mm", "soft_gemm_mm")
    assert arg(kernel, "External id") == arg(op, "External id")
    assert (trace.breaches(), trace.header["soft_fault"]) == (set(), "")


def test_durations_are_measured():
    with record() as trace:
        torch.soft._sleep(5 * MILLISECOND)
        torch.soft._sleep(50 * MILLISECOND)

    short, long = trace.kernels
    # The profiler calibrates a clock of its own, which may run a little fast or slow.
    assert short["dur"] > 4_900
    assert long["dur"] > 49_000
    assert trace.breaches() == set()  # So both end before the sync that follows them.


def test_copies_state_their_direction_and_size():
    device, pinned = torch.ones(100, device="soft"), torch.ones(100).pin_memory()
    with record() as trace:
        device.copy_(pinned, non_blocking=True)
        device.clone()
        device[0].item()

    assert [(work["name"], arg(work, "bytes")) for work in trace.work] == [
        ("Memcpy HtoD (Pinned -> Device)", 400),
        ("Memcpy DtoD (Device -> Device)", 400),
        ("Memcpy DtoH (Device -> Pageable)", 4),
    ]
    assert names(trace.calls)[:3] == ["softMemcpyAsync", "softMemcpyAsync", "softMemcpy"]
    assert trace.breaches() == set()


def test_each_device_has_its_own_rows_and_a_peer_copy_names_both():
    here = torch.ones(100, device="soft:0")
    with record() as trace:
        torch.soft._sleep(10 * MILLISECOND)
        there = here.neg_().to("soft:1").mul_(3)
        torch.soft.synchronize(1)

    _, negation, copy, product = trace.work
    assert [work["pid"] for work in (negation, copy, product)] == [0, 0, 1]
    assert copy["name"] == "Memcpy PtoP (Device -> Device)"
    assert (arg(copy, "fromDevice"), arg(copy, "toDevice")) == (0, 1)
    assert (there.device.index, there.sum().item(), trace.breaches()) == (1, -300, set())


def test_a_wait_names_its_event_record_if_the_trace_has_it():
    first, second = torch.soft.Stream(), torch.soft.Stream()
    before_tracing = first.record_event()
    with record() as trace:
        second.wait_event(before_tracing)
        with torch.soft.stream(first):
            torch.soft._sleep(20 * MILLISECOND)
        second.wait_stream(first)
        with torch.soft.stream(second):
            torch.soft._sleep(1)

    [recorded] = [call for call in trace.calls if call["name"] == "softEventRecord"]
    assert [
        (wait["tid"], arg(wait, "wait_on_stream"), arg(wait, "wait_on_cuda_event_record_corr_id"))
        for wait in trace.of("cuda_sync")
    ] == [
        (second.stream_id, -1, -1),
        (second.stream_id, first.stream_id, arg(recorded, "correlation")),
    ]
    earlier, later = trace.kernels
    assert (earlier["tid"], later["tid"]) == (first.stream_id, second.stream_id)
    assert end(earlier) <= later["ts"]


def test_an_annotation_spans_its_work_on_the_device():
    matrix = square()
    with record() as trace:
        with record_function("two"):
            matrix.sin().cos()
        matrix.exp()

    [span], (first, second, outside) = trace.of("gpu_user_annotation"), trace.kernels
    assert span["name"] == "two"
    assert span["ts"] < first["ts"] < end(second) < end(span) < outside["ts"]


def test_a_capture_launches_nothing_and_a_replay_shares_one_correlation():
    matrix = square()
    with record() as capture:
        graph = captured(lambda: (matrix @ matrix).sin_())
    with record() as replays:
        graph.replay()
        graph.replay()

    assert capture.work == []
    assert names(capture.calls)[1:5] == [
        "softStreamBeginCapture",
        *["softLaunchKernel"] * 2,
        "softStreamEndCapture",
    ]
    assert list(Counter(arg(each, "correlation") for each in replays.kernels).values()) == [2, 2]
    assert replays.breaches() == set()


def test_tens_of_thousands_of_launches_from_several_threads_all_arrive_in_order():
    def count_up(stream):
        with torch.soft.stream(stream):
            total = torch.empty((), device="soft").fill_(0)
            for _ in range(4999):
                total.add_(1)
            return total

    every_thread = _ExperimentalConfig(profile_all_threads=True)
    with record(experimental_config=every_thread) as trace, ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(count_up, [torch.soft.Stream() for _ in range(4)]))

    assert [total.item() for total in totals] == [4999] * 4
    assert list(Counter(kernel["tid"] for kernel in trace.kernels).values()) == [5000] * 4
    assert all(arg(kernel, "External id") for kernel in trace.kernels)
    assert trace.breaches() == set()
    by_stream = sorted(trace.kernels, key=lambda kernel: kernel["tid"])
    assert all(end(a) <= b["ts"] for a, b in pairwise(by_stream) if a["tid"] == b["tid"])


def test_only_the_requested_activities_are_traced():
    matrix = square()
    with record([{ProfilerActivity.PrivateUse1: ["GPU_MEMCPY"]}]) as copies_only:
        matrix.sin().cpu()
    with record([ProfilerActivity.CPU]) as host_only:
        matrix.sin().cpu()

    assert (names(copies_only.work), copies_only.calls) == (
        ["Memcpy DtoH (Device -> Pageable)"],
        [],
    )
    assert host_only.ops
    assert host_only.calls + host_only.work == []


def test_memory_events_are_the_tensors_and_nothing_else():
    matrix = square(16)
    with record(profile_memory=True) as trace:
        product = matrix @ matrix
        address = product.data_ptr()
        del product

    events = [event["args"] for event in trace.of("cpu_instant_event")]
    assert [(each["Addr"], each["Bytes"], each["Total Allocated"]) for each in events] == [
        (address, 1024, 2048),
        (address, -1024, 1024),
    ]


def test_summaries_credit_each_operator_with_its_kernels():
    matrix = square(128)
    with record() as trace:
        for _ in range(20):
            torch.mm(matrix, matrix)
            torch.soft.synchronize()

    times = {each.key: each.device_time_total for each in trace.profiler.key_averages()}
    in_trace = pytest.approx(float(sum(kernel["dur"] for kernel in trace.kernels)))
    assert {key: time for key, time in times.items() if time} == {
        "aten::mm": in_trace,
        "soft_gemm_mm": in_trace,
    }


def test_counters_are_counted_or_measured():
    left, right = torch.ones(4, 5, device="soft"), torch.ones(5, 6, device="soft")
    config = _ExperimentalConfig(custom_profiler_config="counters:flops,operand_bytes,cpu_ns")
    with record(experimental_config=config) as trace:
        torch.mm(left, right)
        torch.soft._sleep(100 * MILLISECOND)

    product, after, sleep, _ = (event["args"] for event in trace.events if event["ph"] == "C")
    assert (product["flops"], product["operand_bytes"]) == (2 * 4 * 5 * 6, 4 * (20 + 30 + 24))
    assert set(after.values()) == {0}
    assert 0 < sleep["cpu_ns"] < 50 * MILLISECOND
    assert trace.breaches() == set()


def test_the_device_and_its_profile_list_the_same_faults():
    with pytest.raises(RuntimeError, match="no fault 'typo'; it has ") as refusal:
        softdev.attach_tracer("lost-kernels,typo")

    assert str(refusal.value).split("it has ")[1].split(", ") == list(PROFILE["faults"])
