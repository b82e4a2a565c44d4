"""Calls into the compiled device, whose side of this is softdev/exports.cpp."""

import atexit
import ctypes
from pathlib import Path

from tracevet.worker.backend import DeviceError

_device: ctypes.CDLL


def load(path: Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(path))
    except OSError as error:
        raise DeviceError(
            f"it does not load ({error}); delete that file to have it rebuilt"
        ) from error


def load_device(path: Path) -> None:
    """Loading is what registers the device and its operators with PyTorch."""
    global _device
    _device = load(path)
    # A kernel must not be running while PyTorch's libraries shut down.
    atexit.register(call, "soft_drain")


def call(name: str, *arguments: object) -> None:
    """Takes ctypes values and bytes. Other threads run meanwhile."""
    function = getattr(_device, name)
    function.restype = ctypes.c_char_p
    error = function(*arguments)
    if error is not None:
        raise RuntimeError(error.decode(errors="replace"))
