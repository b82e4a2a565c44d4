"""Tells where PyTorch's files are and where its calls to Kineto lead, and ends an overlay."""

import ctypes
import importlib.util
import itertools
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tracevet.worker.errors import UnsupportedError

RTLD_DI_LINKMAP = 2
DT_FINI_ARRAY, DT_FINI_ARRAYSZ = 26, 28


class Region(NamedTuple):
    start: int
    end: int
    file: str


class LinkMap(ctypes.Structure):
    """The start of the dynamic loader's `struct link_map`."""

    _fields_ = (
        ("base", ctypes.c_size_t),
        ("name", ctypes.c_char_p),
        ("dynamic", ctypes.POINTER(ctypes.c_size_t * 2)),  # Pairs of a tag and its value.
    )


def locate() -> dict[str, Any]:
    """Does not import PyTorch, which takes seconds."""
    spec = importlib.util.find_spec("torch")
    if spec is None or not spec.submodule_search_locations:
        return {"error": "PyTorch is not installed; install it, or name another with --python"}
    # conda keeps libraries and headers in the environment's own folders.
    roots = [*map(Path, spec.submodule_search_locations), Path(sys.prefix)]

    def find(part: str) -> str:
        return next((str(root / part) for root in roots if (root / part).exists()), "")

    return {"library": find("lib/libtorch_cpu.so"), "headers": find("include/kineto")}


def bind(request: Mapping[str, Any]) -> dict[str, Any]:
    """Names the file that each slot of PyTorch's table of calls points into.

    PyTorch must have been imported. Python loads extensions eagerly, so the slots are filled.
    """
    library = os.path.realpath(request["library"])
    base = next((region.start for region in _regions() if region.file == library), None)
    if base is None:
        return {"error": f"it does not load {library}"}

    def target(offset: int) -> str:
        return file_at(ctypes.c_size_t.from_address(base + offset).value)

    return {"targets": {symbol: target(offset) for symbol, offset in request["slots"].items()}}


def kineto_library() -> Path:
    """An overlay, if one is preloaded, or else PyTorch's own library."""
    return _overlay() or loaded_file("libtorch_cpu.so")


def finalize_overlay() -> None:
    """Runs an overlay's destructors as `exit` would, so that a coverage build writes its counts.

    The process must end next.
    """
    overlay = _overlay()
    if overlay is None or overlay.name == "libtorch_cpu.so":
        return
    handle, found = ctypes.c_void_p(ctypes.CDLL(str(overlay))._handle), ctypes.POINTER(LinkMap)()
    ctypes.CDLL("libdl.so.2").dlinfo(handle, RTLD_DI_LINKMAP, ctypes.byref(found))
    library = found.contents
    tags = dict(itertools.takewhile(lambda entry: entry[0] != 0, library.dynamic))
    function = ctypes.CFUNCTYPE(None)
    array = function * (tags.get(DT_FINI_ARRAYSZ, 0) // ctypes.sizeof(function))
    for destructor in reversed(array.from_address(library.base + tags.get(DT_FINI_ARRAY, 0))):
        destructor()


def _overlay() -> "Path | None":
    entrance = getattr(ctypes.CDLL(None), "libkineto_init", None)
    if entrance is None:
        return None
    return Path(file_at(ctypes.cast(entrance, ctypes.c_void_p).value or 0))


def file_at(address: int) -> str:
    """Empty if no file is mapped there."""
    return next((each.file for each in _regions() if each.start <= address < each.end), "")


def loaded_file(name: str) -> Path:
    """The library in this process whose name starts so."""
    for region in _regions():
        if region.file.rpartition("/")[2].startswith(name):
            return Path(region.file)
    raise UnsupportedError(f"this PyTorch does not load {name}")


def _regions() -> list[Region]:
    """The files in this process's memory, from the lowest address."""
    regions = []
    for line in os.fsdecode(Path("/proc/self/maps").read_bytes()).split("\n"):
        fields = line.split(maxsplit=5)
        if len(fields) == 6:
            start, end = (int(address, 16) for address in fields[0].split("-"))
            regions.append(Region(start, end, fields[5]))
    return regions
