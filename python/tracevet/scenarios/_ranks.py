"""Joins a scenario's ranks in a process group, with no launcher and no port to choose."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist

from tracevet.worker.errors import UnsupportedError
from tracevet.worker.recorder import Trace
from tracevet.worker.scenario import Rig


@contextmanager
def process_group(rig: Rig) -> Iterator[str]:
    """Sets up the default group, and yields the name of its library: gloo, nccl and so on."""
    device = rig.device
    library = device.backend.collectives
    if library is None:
        raise UnsupportedError(f"the {device.backend.name} back end has no collectives")
    if not (dist.is_available() and dist.is_backend_available(library)):
        raise UnsupportedError(f"PyTorch {torch.__version__} was built without {library}")

    # Some libraries look for their place on the machine where torchrun would have left it.
    os.environ.update(LOCAL_RANK=str(rig.local_rank), LOCAL_WORLD_SIZE=str(rig.local_world_size))
    store = dist.FileStore(str(rig.scratch / "store"), rig.world_size)  # type: ignore[attr-defined]
    dist.init_process_group(
        library,
        store=store,
        rank=rig.rank,
        world_size=rig.world_size,
        device_id=device.torch_device if device.is_accelerator else None,
    )

    yield library

    # Not in a `finally`: a rank that raised must exit rather than wait for its peers.
    dist.barrier()
    dist.destroy_process_group()


def expect_collectives(rig: Rig, trace: Trace, operator: str, annotation: str, count: int) -> None:
    operators = f"op name=c10d::{operator} count={count}"
    trace.expect(operators)
    # Not under the operator: a library may do the work on a thread of its own.
    trace.expect(f"annotation name={annotation} count={count}")
    if operator not in rig.device.backend.kernelless_collectives:
        trace.expect_on_device(f"{operators} each kernel class=collective dur>0 flow=yes")
