"""A finished recording keeps no tensor alive, leaves no file open, and is switched off."""

import gc
import os

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario

RECORDINGS = 4


def open_files() -> int:
    return len(os.listdir("/proc/self/fd"))  # noqa: PTH208


def record_and_drop(rig: Rig, name: str) -> StorageWeakRef:
    """Returns a weak reference to the memory of a tensor that was used in a recording."""
    with rig.recorder.record(name, record_shapes=True, profile_memory=True) as trace:
        batch = rig.device.randn(4, 256)
        batch.cos()
        torch.vmap(torch.sin)(batch)
    trace.expect("op name=aten::cos arg.'Input Dims'=[[4,256]] count=1")
    return StorageWeakRef(batch.untyped_storage())  # type: ignore[no-untyped-call]


@scenario()
def run(rig: Rig) -> None:
    record_and_drop(rig, "first")  # Tracers and drivers open what they need for good.
    files_before = open_files()
    storages = [record_and_drop(rig, f"trace-{index}") for index in range(RECORDINGS)]
    gc.collect()

    if torch._C._autograd._profiler_enabled():
        raise ProfilerError("the profiler is still on after it was stopped")
    if (opened := open_files() - files_before) >= RECORDINGS:
        raise ProfilerError(f"{RECORDINGS} recordings left {opened} more files open")
    alive = sum(not storage.expired() for storage in storages)  # type: ignore[no-untyped-call]
    if alive:
        raise ProfilerError(f"{alive} of {RECORDINGS} recordings kept a tensor alive")
