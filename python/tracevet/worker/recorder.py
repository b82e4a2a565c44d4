"""Records traces, and keeps beside each what it must show."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch.profiler import ProfilerActivity

from tracevet.worker.device import Device
from tracevet.worker.errors import ProfilerError, one_line


@dataclass
class Trace:
    """A trace file and its expectations, in the syntax of `tracevet check --expect`."""

    file: str
    has_device_work: bool
    expectations: list[str] = field(default_factory=list)

    def expect(self, spec: str) -> None:
        self.expectations.append(spec)

    def expect_on_device(self, spec: str) -> None:
        """Expects this of every back end but the CPU, which has no launches, kernels or copies."""
        if self.has_device_work:
            self.expect(spec)


class Recorder:
    def __init__(self, device: Device, folder: Path, file_suffix: str = "") -> None:
        self.traces: list[Trace] = []
        self._device = device
        self._folder = folder
        self._file_suffix = file_suffix

    @contextmanager
    def record(
        self, name: str = "trace", *, collect: Sequence[str] = (), **options: Any
    ) -> Iterator[Trace]:
        """Profiles the block, and exports a trace that holds all of its work and no other.

        `collect` replaces the device's default activity types. `options` go to `profile`.
        """
        trace = Trace(f"{name}{self._file_suffix}.json", self._device.is_accelerator)
        activities = self._activities(collect)

        self._device.synchronize()
        with blame_profiler("starting the profiler"):
            profiler = torch.profiler.profile(activities=activities, **options)
            profiler.start()

        # If the block raises, the profiler is left on: stopping it waits for the device, which
        # may be waiting for a peer. The worker then exits at once.
        yield trace

        self._device.synchronize()
        with blame_profiler("stopping the profiler"):
            profiler.stop()
        # Kineto copies the path into the trace unescaped, so it must not see the user's folder.
        with _working_directory(self._folder), blame_profiler("exporting the trace"):
            profiler.export_chrome_trace(trace.file)
        self.traces.append(trace)

    def _activities(self, collect: Sequence[str]) -> list[Any]:
        activity = self._device.activity
        own = {activity: list(collect)} if collect else activity
        return [ProfilerActivity.CPU, own] if self._device.is_accelerator else [own]


@contextmanager
def blame_profiler(step: str) -> Iterator[None]:
    """Makes an exception in the block a failure of the profiler, rather than of the scenario."""
    try:
        yield
    except Exception as error:
        raise ProfilerError(f"{step} raised {one_line(error)}") from error


@contextmanager
def _working_directory(folder: Path) -> Iterator[None]:
    previous = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(previous)
