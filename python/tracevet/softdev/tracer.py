"""The two kinds of tracer: a plugin of Kineto, and a stand-in for a vendor's library."""

import contextlib
import ctypes
import importlib
import os
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

import torch

from tracevet.softdev import library
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.overlay import kineto_library


class Tracer(Protocol):
    @property
    def name(self) -> str:
        """Of its folder in softdev/tracers, and of its module in this package's `tracers`."""

    def flags(self) -> list[str]:
        """What the compiler needs for it. Raises UnsupportedError if this PyTorch cannot use it."""

    def connect(self, loaded: ctypes.CDLL) -> None:
        """Makes the profiler use its library, once the device is registered."""


@dataclass(frozen=True)
class StandIn:
    """Takes the place of a vendor's tracing library, under Kineto's unmodified code for it."""

    name: str
    vendor: str  # As its C++ gives it to `simulated_device_name`.
    library: str  # The vendor's, for messages.
    sign: str  # A function that Kineto imports exactly if it was built for that library.
    prefixes: Sequence[str]  # Of the imported symbols that the stand-in answers for.
    torch_module: str  # Whose device the profiler is to believe in: "cuda" for torch.cuda.
    activity: str  # The member of ProfilerActivity that asks for it.
    remedy: str  # For a Kineto that lacks the sign.
    compile_flags: Callable[[Path], list[str]]  # Is given the library that holds Kineto.
    kept: Sequence[str] = ()  # Symbols that are left to the real library.

    def flags(self) -> list[str]:
        kineto = kineto_library()
        if not _names_symbol(kineto, self.sign):
            raise UnsupportedError(
                f"the Kineto in {kineto.name} does not call {self.library}; {self.remedy}"
            )
        return self.compile_flags(kineto)

    def connect(self, loaded: ctypes.CDLL) -> None:
        from tracevet.softdev import device  # An old PyTorch lacks what it imports.

        library.call(
            "soft_redirect",
            os.fsencode(kineto_library()),
            ctypes.c_void_p(loaded._handle),
            " ".join(self.prefixes).encode(),
            " ".join(self.kept).encode(),
        )
        # The rest of PyTorch must go on finding no such device, or it would start its driver.
        profiler: Any = torch.autograd.profiler
        profiler.torch = _TorchWith(self.torch_module, device)
        kinds = torch.profiler.ProfilerActivity
        activities = {kinds.CPU, getattr(kinds, self.activity)}
        for module in (profiler, torch.autograd):
            vars(module)["_supported_activities"] = activities.copy
        _name_devices_for_python_exporter(
            f"tracevet simulated {self.vendor} device", device.device_count()
        )


class _TorchWith:
    """`torch`, with one of its modules replaced."""

    def __init__(self, name: str, module: object) -> None:
        setattr(self, name, module)

    def __getattr__(self, name: str) -> Any:
        return getattr(torch, name)


class _Properties(SimpleNamespace):
    def __getattr__(self, _name: str) -> int:
        return 0


def _name_devices_for_python_exporter(name: str, count: int) -> None:
    """It asks torch.cuda and not Kineto, so its traces would not say that they are simulated."""
    with contextlib.suppress(ModuleNotFoundError):
        exporter: Any = importlib.import_module("torch.profiler._chrome_trace_export")
        cuda = SimpleNamespace(
            is_available=lambda: True,
            device_count=lambda: count,
            get_device_properties=lambda _: _Properties(name=name),
        )
        exporter.torch = _TorchWith("cuda", cuda)


def _names_symbol(elf: Path, symbol: str) -> bool:
    """Looks among the names of its dynamic symbols, which takes no compiler."""
    dynamic_symbols = 11  # SHT_DYNSYM
    section = struct.Struct("4xI16xQQI20x")  # Its type, offset, size and linked section.
    with elf.open("rb") as file:
        table, count = struct.unpack("40xQ12xH2x", file.read(64))
        file.seek(table)
        sections = list(section.iter_unpack(file.read(count * section.size)))
        names = next(link for kind, _, _, link in sections if kind == dynamic_symbols)
        _, offset, size, _ = sections[names]
        file.seek(offset)
        return f"\0{symbol}\0".encode() in file.read(size)
