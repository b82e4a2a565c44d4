"""Calls into the compiled device, whose side of this is softdev/exports.cpp."""

import atexit
import ctypes
from pathlib import Path

from tracevet.worker.errors import UnsupportedError

_library: ctypes.CDLL


def load(path: Path) -> None:
    """Loading is what registers the device and its tracer with PyTorch."""
    global _library
    try:
        _library = ctypes.CDLL(str(path))
    except OSError as error:
        raise UnsupportedError(
            f"the soft device does not load ({error}); delete that file to have it rebuilt"
        ) from error
    # A kernel must not be running while PyTorch's libraries shut down.
    atexit.register(call, "soft_drain")


def call(name: str, *arguments: object) -> None:
    """Takes ctypes values and bytes. Other threads run meanwhile."""
    function = getattr(_library, name)
    function.restype = ctypes.c_char_p
    error = function(*arguments)
    if error is not None:
        raise RuntimeError(error.decode(errors="replace"))
