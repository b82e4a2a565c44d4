"""Builds and loads the software device, with one of its tracers."""

import ctypes
import importlib
import os
from pathlib import Path

import torch

from tracevet.softdev import build, collectives, library
from tracevet.softdev.tracer import Tracer
from tracevet.worker.errors import UnsupportedError

_installed: str | None = None
_tracer_library: ctypes.CDLL


def install(tracer_name: str) -> None:
    """Makes the device `torch.soft`, and PyTorch's accelerator, for the rest of the process.

    Raises UnsupportedError if this PyTorch cannot have it, and DeviceError if it should but fails.
    """
    global _installed, _tracer_library
    if _installed == tracer_name:
        return
    tracer = find_tracer(tracer_name)
    build.require_torch_headers()
    parts = [build.device_part(), build.tracer_part(tracer.name, tracer.flags())]
    owner = torch._C._get_privateuse1_backend_name()
    if owner != "privateuseone":
        raise UnsupportedError(f"PyTorch has one slot for an added device, and {owner} holds it")

    device_library, tracer_library = build.built_libraries(parts)
    library.load_device(device_library)
    _tracer_library = library.load(tracer_library)
    attach_tracer(os.environ.get("TRACEVET_FAULT", ""))
    _register()
    tracer.connect(_tracer_library)
    _installed = tracer_name


def attach_tracer(faults: str) -> None:
    """Gives the device a new tracer with these faults, separated by commas. It must be unused."""
    library.call("soft_attach", _tracer_library.soft_create_tracer, os.fsencode(faults))


def open_journal() -> None:
    """From now on the device keeps an account of all that it does, in memory."""
    _tracer_library.soft_open_journal()


def save_journal(path: Path) -> None:
    """Also closes it. The file is in the format of a trace."""
    _tracer_library.soft_close_journal.restype = ctypes.c_char_p
    entries = _tracer_library.soft_close_journal()
    head = f'{{"tracer": "{_installed}", "pid": {os.getpid()}, "traceEvents": [\n'
    with path.open("xb") as file:
        file.writelines([head.encode(), entries, b"\n]}\n"])


def find_tracer(name: str) -> Tracer:
    """Has no effect on the process."""
    tracer: Tracer = importlib.import_module(f"{__name__}.tracers.{name}").TRACER
    return tracer


def report_crashes_to(reply: Path) -> None:
    """Has a crash of the simulation leave there the reply of a broken worker."""
    library.call("soft_report_crashes_to", os.fsencode(reply))


def _register() -> None:
    from torch.utils.backend_registration import rename_privateuse1_backend

    from tracevet.softdev import device

    rename_privateuse1_backend("soft")
    torch._register_device_module("soft", device)
    if collectives.is_possible():
        collectives.register()
