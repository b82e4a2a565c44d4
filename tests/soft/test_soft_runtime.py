"""Streams, events, copies, graphs, memory and forks behave as on a GPU."""

import multiprocessing
import time

import pytest
import torch
from soft_traces import MILLISECOND, captured, record


def while_busy(action):
    """Returns what `action` did while a kernel held up the current stream, from start to end.

    If the machine is so slow that the kernel ends first, it tries again with a longer one.
    """
    for milliseconds in (50, 400, 3000, 20_000):
        torch.soft.synchronize()
        torch.soft._sleep(milliseconds * MILLISECOND)
        ended = torch.soft.current_stream().record_event()
        result = action()
        if not ended.query():
            return result
    pytest.fail("it waited for the kernel")


def test_streams_run_beside_the_host_and_each_other():
    def add_on_another_stream():
        with torch.soft.stream(torch.soft.Stream()):
            return torch.ones(3, device="soft").sum().item()

    assert while_busy(add_on_another_stream) == 3
    torch.soft.synchronize()
    assert torch.soft.current_stream().query()


def test_a_stream_waits_for_another():
    other = torch.soft.Stream()

    def hand_over():
        values = torch.full((3,), 7.0, device="soft")
        other.wait_stream(torch.soft.current_stream())
        with torch.soft.stream(other):
            return values + 1, other.query()

    values, was_idle = while_busy(hand_over)

    assert not was_idle
    with torch.soft.stream(other):
        assert values.tolist() == [8, 8, 8]


def test_events_time_the_work_between_them():
    start, stop = (torch.soft.Event(enable_timing=True) for _ in range(2))
    before = time.monotonic()
    start.record()
    torch.soft._sleep(30 * MILLISECOND)
    stop.record()
    stop.synchronize()

    assert 30 <= start.elapsed_time(stop) <= (time.monotonic() - before) * 1e3


def test_a_copy_that_does_not_block_reads_pageable_memory_now_and_pinned_memory_later():
    def upload_and_change():
        sources = torch.ones(3), torch.ones(3).pin_memory()
        copies = [each.to("soft", non_blocking=True) for each in sources]
        assert [each.fill_(2).is_pinned() for each in sources] == [False, True]
        return copies

    assert [each[0].item() for each in while_busy(upload_and_change)] == [1, 2]


def test_a_download_returns_early_only_to_pinned_memory():
    pageable, pinned = torch.zeros(3), torch.zeros(3, pin_memory=True)
    ones = torch.ones(3, device="soft")

    assert while_busy(lambda: pinned.zero_().copy_(ones, non_blocking=True).sum()) == 0
    assert pageable.copy_(ones, non_blocking=True).sum() == 3
    assert pinned.sum() == 3


def test_queued_work_keeps_freed_memory_reserved():
    def sum_and_free():
        torch.ones(1000, device="soft").sum()
        return torch.soft.memory_allocated(), torch.soft.memory_reserved()

    assert while_busy(sum_and_free) == (0, 4004)
    torch.soft.synchronize()
    assert (torch.soft.memory_reserved(), torch.soft.max_memory_allocated()) == (0, 4004)


def test_each_device_counts_its_own_memory_and_is_waited_for_by_itself():
    def fill_the_other():
        with torch.soft.device(1):
            values = torch.ones(10, device="soft")
            torch.soft.synchronize()
        return values.device.index, [torch.soft.memory_allocated(index) for index in (0, 1)]

    assert while_busy(fill_the_other) == (1, [0, 40])


def test_a_saved_tensor_loads_on_the_device(tmp_path):
    torch.save(torch.full((2,), 3.0, device="soft"), tmp_path / "tensor.pt")

    loaded = torch.load(tmp_path / "tensor.pt")

    assert (loaded.device.type, loaded.tolist()) == ("soft", [3, 3])


def test_a_graph_runs_only_when_replayed_and_on_present_values():
    total, step = torch.zeros((), device="soft"), torch.ones((), device="soft")
    graph = captured(lambda: total.add_(step * 2))
    assert total.item() == 0

    graph.replay()
    step.fill_(10)
    graph.replay()

    assert total.item() == 22


def test_a_capture_draws_in_the_streams_that_wait_for_it():
    total, side = torch.ones((), device="soft"), torch.soft.Stream()

    def fork_and_join():
        side.wait_stream(torch.soft.current_stream())
        with torch.soft.stream(side):
            total.add_(1)
        torch.soft.current_stream().wait_stream(side)
        total.mul_(3)

    graph = captured(fork_and_join)
    assert total.item() == 1
    graph.replay()
    assert total.item() == 6


def test_a_capture_refuses_to_wait_and_leaves_the_device_usable():
    one = torch.ones((), device="soft")
    for wait in (one.item, torch.soft.synchronize):
        with pytest.raises(RuntimeError, match="being captured"):
            captured(wait)
    assert one.item() == 1


def test_loader_workers_fork_while_kernels_run_and_are_profiled():
    matrix = torch.randn(256, 256, device="soft")
    with record() as trace:
        for _ in range(50):
            matrix @ matrix
        loader = torch.utils.data.DataLoader(
            range(8), batch_size=2, num_workers=2, pin_memory=True, multiprocessing_context="fork"
        )
        batches = list(loader)

    assert all(batch.is_pinned() for batch in batches)
    assert torch.cat(batches).tolist() == list(range(8))
    assert (len(trace.kernels), trace.breaches()) == (50, set())


def test_a_forked_child_is_refused_the_device_but_may_profile_the_cpu():
    def in_child():
        with pytest.raises(RuntimeError, match="forked after its first use"):
            one.item()
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]):
            torch.ones(3)

    one = torch.ones((), device="soft")
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join()

    assert child.exitcode == 0
