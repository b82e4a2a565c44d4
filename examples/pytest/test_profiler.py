"""Profiler tests that name no vendor: `pytest examples/pytest [--tracevet-backend NAME]`."""

import pytest
import torch
import torch.distributed as dist

import tracevet


def test_a_product_is_traced_with_its_shapes(tracevet_backend):
    matrix = torch.randn(64, 64, device=tracevet_backend.device)
    with tracevet_backend.profile(record_shapes=True) as profile:
        matrix @ matrix

    tracevet.check(profile, "op name=aten::mm count=1")
    (product,) = tracevet.events(profile, "op name=aten::mm")
    assert product.args["Input Dims"] == [[64, 64], [64, 64]]


@pytest.mark.tracevet_needs("accelerator")
def test_a_product_runs_a_gemm_kernel(tracevet_backend):
    matrix = torch.randn(64, 64, device=tracevet_backend.device)
    with tracevet_backend.profile() as profile:
        matrix @ matrix

    tracevet.expect(profile, "op name=aten::mm each kernel class=gemm flow=yes")


@pytest.mark.tracevet_needs("graphs")
def test_a_replay_is_joined_to_its_kernels(tracevet_backend):
    matrix = torch.randn(64, 64, device=tracevet_backend.device)
    replay = tracevet_backend.capture(lambda: matrix @ matrix)
    with tracevet_backend.profile() as profile:
        replay()

    tracevet.expect(profile, "graph-launch count=1 each kernel class=gemm flow=yes")


@pytest.mark.tracevet_ranks(2)
def test_ranks_trace_the_same_collectives(tracevet_backend, tracevet_rank):
    values = torch.ones(1024, device=tracevet_backend.device)
    with tracevet_backend.profile() as profile:
        dist.all_reduce(values)
    assert values[0] == 2

    path = tracevet_rank.folder / f"rank{tracevet_rank.index}.json"
    profile.export_chrome_trace(str(path))
    tracevet.expect(path, f"trace rank={tracevet_rank.index} world-size=2")
    dist.barrier()
    tracevet.check(tracevet_rank.folder, "op name=c10d::allreduce_ count=1")
