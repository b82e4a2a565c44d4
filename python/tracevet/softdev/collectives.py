"""`softccl`, whose collectives are kernels of the software device. softdev/collectives has them."""

from typing import Any

import torch
import torch.distributed as dist

NAME = "softccl"


def is_possible() -> bool:
    """Its kernels move their data with Gloo."""
    return dist.is_available() and dist.is_gloo_available()


def register() -> None:
    dist.Backend.register_backend(NAME, _create, extended_api=True, devices=["soft"])


def _create(group: Any, _options: object) -> Any:
    c10d: Any = torch._C._distributed_c10d
    place = group.store, group.group_rank, group.group_size
    # This group only carries Gloo to the device's library, and the new back end out of it.
    carrier = c10d.ProcessGroup(*place)
    gloo = c10d.ProcessGroupGloo(*place, group.timeout)
    carrier._register_backend(torch.device("cpu"), carrier.BackendType.GLOO, gloo)
    torch.ops.softdev.add_backend(carrier.boxed(), group.global_ranks_in_group)
    return carrier._get_backend(torch.device("soft"))
