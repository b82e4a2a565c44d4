"""Streams, events, copies, graphs, memory and forks behave as on a GPU."""

import multiprocessing

import pytest
import torch
from soft_traces import MILLISECOND, captured, record


def occupy_stream():
    torch.soft._sleep(300 * MILLISECOND)


def test_streams_run_beside_the_host_and_each_other():
    busy = torch.soft.Stream()
    with torch.soft.stream(busy):
        occupy_stream()

    assert torch.ones(3, device="soft").sum().item() == 3
    assert not busy.query()
    torch.soft.synchronize()
    assert busy.query()


def test_a_stream_waits_for_another():
    values, other = torch.zeros(3, device="soft"), torch.soft.Stream()
    occupy_stream()
    values.add_(1)

    other.wait_stream(torch.soft.current_stream())
    with torch.soft.stream(other):
        assert values.tolist() == [1, 1, 1]


def test_events_time_the_work_between_them():
    start, stop = (torch.soft.Event(enable_timing=True) for _ in range(2))
    start.record()
    occupy_stream()
    stop.record()

    assert not stop.query()
    stop.synchronize()
    assert 300 <= start.elapsed_time(stop) < 3000


def test_a_copy_that_does_not_block_reads_pageable_memory_now_and_pinned_memory_later():
    pageable, pinned = torch.ones(3), torch.ones(3).pin_memory()
    occupy_stream()
    copies = [each.to("soft", non_blocking=True) for each in (pageable, pinned)]
    pageable.fill_(2)
    pinned.fill_(2)

    assert (pageable.is_pinned(), pinned.is_pinned()) == (False, True)
    assert [each[0].item() for each in copies] == [1, 2]


def test_a_download_returns_early_only_to_pinned_memory():
    pageable, pinned = torch.zeros(3), torch.zeros(3, pin_memory=True)
    ones = torch.ones(3, device="soft")
    occupy_stream()

    assert pinned.copy_(ones, non_blocking=True).sum() == 0
    assert pageable.copy_(ones, non_blocking=True).sum() == 3
    assert pinned.sum() == 3


def test_queued_work_keeps_freed_memory_reserved():
    occupy_stream()
    total = torch.ones(1000, device="soft").sum()

    assert (torch.soft.memory_allocated(), torch.soft.memory_reserved()) == (4, 4004)
    assert total.item() == 1000
    assert (torch.soft.memory_reserved(), torch.soft.max_memory_allocated()) == (4, 4004)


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
    child.join(30)

    assert child.exitcode == 0
