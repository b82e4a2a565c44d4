"""`torch.soft`: the part of `torch.cuda` that scenarios use, for the software accelerator."""

import ctypes
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Event, Stream
from torch.accelerator import (
    current_stream,
    empty_cache,
    max_memory_allocated,
    memory_allocated,
    memory_reserved,
    reset_peak_memory_stats,
    set_stream,
)

from tracevet.softdev.library import call

# The device is PyTorch's accelerator, so PyTorch's generic streams, events and statistics are its.
__all__ = [
    "Event",
    "SoftGraph",
    "Stream",
    "current_device",
    "current_stream",
    "device",
    "device_count",
    "empty_cache",
    "get_device_name",
    "graph",
    "is_available",
    "is_initialized",
    "manual_seed",
    "manual_seed_all",
    "max_memory_allocated",
    "memory_allocated",
    "memory_reserved",
    "reset_peak_memory_stats",
    "set_device",
    "set_stream",
    "stream",
    "synchronize",
]

Device = torch.device | str | int | None


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def device_count() -> int:
    return 2


def current_device() -> int:
    return torch._C._accelerator_getDeviceIndex()


def set_device(device: Device) -> None:
    torch._C._accelerator_setDeviceIndex(_index_of(device))


@contextmanager
def device(device: Device) -> Iterator[None]:
    """Makes it this thread's current device."""
    previous = current_device()
    set_device(device)
    try:
        yield
    finally:
        set_device(previous)


def get_device_name(device: Device = None) -> str:
    _index_of(device)
    return "tracevet software accelerator"


def synchronize(device: Device = None) -> None:
    """Waits for every stream of the device, and raises the first error of a kernel."""
    call("soft_synchronize", _index_of(device))


def manual_seed(seed: int) -> None:
    call("soft_seed", ctypes.c_uint64(seed))


manual_seed_all = manual_seed


@contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    """Makes it this thread's current stream, and its device the current one."""
    with device(None if stream is None else stream.device):
        previous = current_stream()
        set_stream(previous if stream is None else stream)
        try:
            yield
        finally:
            set_stream(previous)


_on_stream = stream  # `graph` has a parameter of that name.


class SoftGraph:
    """Captured work, and the memory of every tensor that it uses."""

    def __init__(self) -> None:
        self._handle = ctypes.c_void_p()

    def capture_begin(self) -> None:
        """Captures the current stream, and any that comes to wait for it."""
        if self._handle:
            raise RuntimeError("this graph holds a capture already")
        call("soft_begin_capture")

    def capture_end(self) -> None:
        call("soft_end_capture", ctypes.byref(self._handle))
        weakref.finalize(self, call, "soft_free_graph", self._handle).atexit = False

    def replay(self) -> None:
        """Runs the work on the current stream."""
        if not self._handle:
            raise RuntimeError("this graph holds no capture")
        call("soft_launch_graph", self._handle)


@contextmanager
def graph(graph: SoftGraph, stream: Stream | None = None) -> Iterator[None]:
    """Captures the block's work instead of running it."""
    synchronize()
    with _on_stream(Stream() if stream is None else stream):
        graph.capture_begin()
        try:
            yield
        finally:
            graph.capture_end()


def _sleep(cycles: int, name: str = "soft_sleep") -> None:
    """Launches a kernel that lasts at least this long. A cycle is a nanosecond."""
    call("soft_sleep", ctypes.c_int64(cycles), name.encode())


def _is_in_bad_fork() -> bool:
    """`torch.manual_seed` asks this before it seeds the device."""
    answer = ctypes.c_bool()
    call("soft_is_bad_fork", ctypes.byref(answer))
    return answer.value


def _index_of(device: Device) -> int:
    named = (
        torch.device("soft", device) if isinstance(device, int) else torch.device(device or "soft")
    )
    index = current_device() if named.index is None else named.index
    if named.type != "soft" or index >= device_count():
        raise ValueError(f"expected one of {device_count()} soft devices, but got {named}")
    return index
