"""Allocates and frees a tensor, and expects both in the trace."""

import threading

import torch
from torch.profiler import record_function

from tracevet.scenarios._terms import address_of
from tracevet.worker.device import Device
from tracevet.worker.recorder import Trace


def allocate_and_free(device: Device, trace: Trace, kibibytes: int) -> None:
    """Below a mebibyte, caching allocators hand out whole kibibytes exactly."""
    size = kibibytes * 1024
    with record_function(f"allocate-{size}"):
        tensor = torch.empty(size, dtype=torch.uint8, device=device.torch_device)
    address = address_of(tensor)
    with record_function(f"free-{size}"):
        del tensor

    for name, change in ((f"allocate-{size}", size), (f"free-{size}", -size)):
        scope = f"annotation name={name} tid={threading.get_native_id()} count=1"
        trace.expect(f"{scope} each memory {address} arg.Bytes={change} count=1")
