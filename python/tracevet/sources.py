"""Turns what a test has in hand, a path or a profile, into a file that the program can read."""

import os
import shutil
import tempfile
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from tracevet.binary import FilePath, TracevetError


class Profile(Protocol):
    """A `torch.profiler.profile` or `torch.autograd.profiler.profile` that has stopped."""

    def export_chrome_trace(self, path: str, /) -> object: ...


Source = FilePath | Profile


@dataclass(frozen=True)
class _Export:
    path: Path
    removal: "weakref.finalize[Any, Any]"


# Kineto exports a recording only once, so the file lasts as long as the recording does.
_exports: "weakref.WeakKeyDictionary[object, _Export]" = weakref.WeakKeyDictionary()


def trace_path(source: Source) -> Path:
    """The trace's file. A profile is exported on first use, to a file that goes when it does."""
    __tracebackhide__ = True
    if isinstance(source, str | os.PathLike):
        return Path(source)
    if not hasattr(source, "export_chrome_trace"):
        raise TypeError(f"expected a path or a torch.profiler.profile, not {type(source).__name__}")
    recording = _recording_of(source)
    if recording not in _exports:
        _exports[recording] = _export(source, recording)
    return _exports[recording].path


def keep(source: Source) -> None:
    """Leaves a profile's file in place for good, since a failure's message points into it."""
    if not isinstance(source, str | os.PathLike):
        _exports[_recording_of(source)].removal.detach()


def _recording_of(profile: Profile) -> object:
    """A profile makes a new inner profiler for each cycle of its schedule."""
    return getattr(profile, "profiler", None) or profile


def _export(profile: Profile, recording: object) -> _Export:
    __tracebackhide__ = True
    if getattr(recording, "kineto_results", None) is None:
        raise TracevetError(
            "the profile has recorded nothing yet; use it after its `with` block, "
            "and with a schedule, after enough steps to finish a cycle"
        )
    path = Path(tempfile.mkdtemp(prefix="tracevet-"), "trace.json")
    removal = weakref.finalize(recording, _remove, path.parent, os.getpid())
    try:
        profile.export_chrome_trace(str(path))
    except RuntimeError as error:
        removal()
        if "already saved" not in str(error):
            raise
        raise TracevetError(
            "the profile has been exported, which PyTorch allows once; pass that file's path"
        ) from None
    _export_by_copy(recording, path)
    return _Export(path, removal)


def _export_by_copy(recording: Any, exported: Path) -> None:
    """Gives the profile's owner back the one export that Kineto allows."""
    original = weakref.WeakMethod(recording.export_chrome_trace)

    def export(path: str, *more: Any, **options: Any) -> None:
        if options.get("use_python_export") and (own := original()):
            own(path, *more, **options)
        else:
            shutil.copyfile(exported, path)

    recording.export_chrome_trace = export


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # Not in a forked child.
        shutil.rmtree(folder, ignore_errors=True)
