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

from tracevet.soft.library import call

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
    return 1


def current_device() -> int:
    return 0


def set_device(device: Device) -> None:
    _check(device)


@contextmanager
def device(device: Device) -> Iterator[None]:
    """`torch.load` makes the device current with this."""
    _check(device)
    yield


def get_device_name(device: Device = None) -> str:
    _check(device)
    return "tracevet software accelerator"


def synchronize(device: Device = None) -> None:
    """Waits for every stream, and raises the first error of a kernel."""
    _check(device)
    call("soft_synchronize")


def manual_seed(seed: int) -> None:
    call("soft_seed", ctypes.c_uint64(seed))


manual_seed_all = manual_seed


@contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    """Makes it this thread's current stream."""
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


def _sleep(cycles: int) -> None:
    """Launches a kernel that lasts at least this long. A cycle is a nanosecond."""
    call("soft_sleep", ctypes.c_int64(cycles))


def _is_in_bad_fork() -> bool:
    """`torch.manual_seed` asks this before it seeds the device."""
    answer = ctypes.c_bool()
    call("soft_is_bad_fork", ctypes.byref(answer))
    return answer.value


def _check(device: Device) -> None:
    if device is None:
        return
    named = torch.device("soft", device) if isinstance(device, int) else torch.device(device)
    if named.type != "soft" or named.index not in (None, 0):
        raise ValueError(f"expected soft:0, the only soft device, but got {named}")
