"""Records traces, and keeps beside each what it must show."""

import inspect
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch.profiler import ProfilerActivity

from tracevet.worker.device import Device
from tracevet.worker.errors import ProfilerError, one_line
from tracevet.worker.witness import JOB_VARIABLES, Session, Witness


@dataclass
class Trace:
    """A trace file and its expectations, in the syntax of `tracevet check --expect`."""

    file: str
    has_device_work: bool
    expectations: list[str] = field(default_factory=list)
    allowed: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    session: Session | None = None  # Unless it was recorded out of the worker's sight.

    def expect(self, spec: str) -> None:
        self.expectations.append(spec)

    def expect_on_device(self, spec: str) -> None:
        """Expects this of every back end but the CPU, which has no launches, kernels or copies."""
        if self.has_device_work:
            self.expect(spec)

    def expect_header(self, **values: Any) -> None:
        """For a trace that has a session. None means that the key must be absent."""
        assert self.session is not None
        self.session.header |= values

    def allow(self, *ids: str) -> None:
        """Names warnings, or findings of `session-facts` and `device-records`, that a healthy
        PyTorch draws here. Each is a glob for a RULE/CODE, or for a whole id."""
        self.allowed.extend(ids)

    def forbid(self, *ids: str) -> None:
        """Names notes or warnings, in the same way, that are errors here on every back end."""
        self.forbidden.extend(ids)


class Recorder:
    def __init__(self, device: Device, folder: Path, file_suffix: str = "") -> None:
        self.traces: list[Trace] = []
        self._device = device
        self._folder = folder
        self._file_suffix = file_suffix
        self._witnesses: WeakKeyDictionary[torch.profiler.profile, Witness] = WeakKeyDictionary()
        self._metadata_keys: set[str] = set()

    @contextmanager
    def record(self, name: str = "trace", **options: Any) -> Iterator[Trace]:
        """Profiles the block, and exports a trace that holds all of its work and no other."""
        trace = self._new_trace(name)
        with self.session(**options) as profiler:
            yield trace
        self._export(profiler, trace)

    @contextmanager
    def session(
        self, *, synchronize: bool = True, collect: Sequence[str] = (), **options: Any
    ) -> Iterator[torch.profiler.profile]:
        """Profiles the block, for a scenario that steers the profiler or exports for itself.

        `synchronize` lets the device run dry at both ends. `collect` replaces its default activity
        types. `options` go to `torch.profiler.profile`.
        """
        options.setdefault("activities", self._activities(collect))
        # A misspelt option is the scenario's fault, and not the profiler's.
        inspect.signature(torch.profiler.profile).bind(**options)
        if synchronize:
            self._device.synchronize()
        witness = Witness(options, self._metadata_keys)
        with witness.watch():
            with blame_profiler("starting the profiler"):
                profiler = torch.profiler.profile(**options)
                self._witnesses[profiler] = witness
                profiler.start()

            # If the block raises, the profiler is left on: stopping it waits for the device, which
            # may be waiting for a peer. The worker then exits at once.
            yield profiler

            if synchronize:
                self._device.synchronize()
            with blame_profiler("stopping the profiler"):
                profiler.stop()

    def export(
        self,
        profiler: torch.profiler.profile,
        name: str = "trace",
        extension: str = ".json",
        **options: Any,
    ) -> Trace:
        """`options` go to `export_chrome_trace`."""
        trace = self._new_trace(name, extension)
        self._export(profiler, trace, **options)
        return trace

    def adopt(
        self, path: Path, name: str = "trace", *, of: torch.profiler.profile | None = None
    ) -> Trace:
        """Takes over a trace that the profiler was told to write elsewhere.

        `of` is the `session` that recorded it, if one did. The trace is then held to that.
        """
        if not path.is_file():
            raise ProfilerError(f"exporting the trace left no file named {path.name}")
        trace = self._new_trace(name, ".json.gz" if path.suffix == ".gz" else ".json")
        shutil.move(path, self.path_of(trace))
        trace.session = None if of is None else self._last_session(of)
        self.traces.append(trace)
        return trace

    def path_of(self, trace: Trace) -> Path:
        return self._folder / trace.file

    def _new_trace(self, name: str, extension: str = ".json") -> Trace:
        trace = Trace(f"{name}{self._file_suffix}{extension}", self._device.is_accelerator)
        is_own = any(other.file == trace.file for other in self.traces)
        if self.path_of(trace).exists() and not is_own:
            raise FileExistsError(f"{trace.file} is in the way, in the scenario's folder")
        return trace

    def _export(self, profiler: torch.profiler.profile, trace: Trace, **options: Any) -> None:
        # Kineto copies the path into the trace unescaped, so it must not see the user's folder.
        with working_directory(self._folder), blame_profiler("exporting the trace"):
            profiler.export_chrome_trace(trace.file, **options)
        if session := self._last_session(profiler):
            session.is_exported_by_python = bool(options.get("use_python_export"))
            if session.is_exported_by_python:  # It writes only what the profile object was given.
                for key in ("trace_id", "host_name", *JOB_VARIABLES):
                    session.header.pop(key, None)
            # Kineto writes a trace that is to be compressed under a temporary name.
            if session.is_exported_by_python or not trace.file.endswith(".gz"):
                session.header["traceName"] = trace.file
            trace.session = session
        self.traces.append(trace)

    def _last_session(self, profiler: torch.profiler.profile) -> Session | None:
        witness = self._witnesses.get(profiler)
        if witness is None or witness.finished is None:
            return None
        named = {"trace_id": profiler.get_trace_id()}  # type: ignore[no-untyped-call]
        return replace(witness.finished, header=witness.finished.header | named)

    def _activities(self, collect: Sequence[str]) -> list[Any]:
        activity = self._device.activity
        own = {activity: list(collect)} if collect else activity
        return [ProfilerActivity.CPU, own] if self._device.is_accelerator else [own]


@contextmanager
def blame_profiler(step: str) -> Iterator[None]:
    """Makes an exception in the block a failure of the profiler, rather than of the scenario."""
    try:
        yield
    except ProfilerError:
        raise
    except Exception as error:
        raise ProfilerError(f"{step} raised {one_line(error)}") from error


@contextmanager
def working_directory(folder: Path) -> Iterator[None]:
    previous = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(previous)
