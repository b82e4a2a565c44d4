"""Notes what the worker knows of each recording without asking the profiler.

The binary holds the trace to it: src/check/session/session.hpp is the other side of this.
"""

import json
import os
import re
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

# The options that a trace's header repeats, and the variables that it does from PyTorch 2.14.
FLAGS = ("record_shapes", "profile_memory", "with_stack", "with_modules", "with_flops")
JOB_VARIABLES = ("PT_PROFILER_JOB_NAME", "PT_PROFILER_JOB_VERSION", "PT_PROFILER_JOB_ATTEMPT_INDEX")


@dataclass
class Moment:
    """Readings of the wall clock, between which something happened."""

    earliest: int = 0
    latest: int = 0


@dataclass
class Pause:
    off: Moment
    on: Moment


@dataclass
class Session:
    torch_major: int
    torch_minor: int
    pid: int
    asks_for_device: bool
    filters_activities: bool
    prepared: int
    header: dict[str, Any]  # A key that must be absent is None.
    process_name: str = ""
    main_thread_name: str = ""
    threads: list[int] = field(default_factory=list)
    start: Moment = field(default_factory=Moment)
    stop: Moment = field(default_factory=Moment)
    pauses: list[Pause] = field(default_factory=list)
    clock_step: int = 0
    is_exported_by_python: bool = False


class Witness:
    """Watches one torch.profiler.profile, which under a schedule makes several recordings."""

    def __init__(self, options: dict[str, Any], earlier_keys: set[str]) -> None:
        """`earlier_keys` has the metadata of this process's recordings, and gains this one's."""
        self.finished: Session | None = None
        self._options = options
        self._earlier_keys = earlier_keys
        self._session: Session | None = None
        self._clock_offset = 0

    @classmethod
    def of_request(cls, start: Moment, stop: Moment) -> Session:
        """For a recording that Kineto made by itself, having been asked from outside."""
        witness = cls({"activities": None}, set())
        witness._prepared(start)
        witness._started(start)
        witness._stopped(stop)
        assert witness.finished is not None
        return witness.finished

    @contextmanager
    def watch(self) -> Iterator[None]:
        """PyTorch's Python code goes through these functions to its C++, however it is used."""
        profiler = torch.autograd.profiler
        with ExitStack() as hooks:
            hooks.enter_context(_after(profiler, "_prepare_profiler", self._prepared))
            hooks.enter_context(_after(profiler, "_enable_profiler", self._started))
            hooks.enter_context(_after(profiler, "_toggle_collection_dynamic", self._toggled))
            hooks.enter_context(_after(profiler, "_disable_profiler", self._stopped))
            hooks.enter_context(_after(torch.autograd, "_add_metadata_json", self._annotated))
            yield

    def _prepared(self, moment: Moment, *_: Any) -> None:
        if self._session and self._session.start.latest:
            self._session = None  # Another profiler has begun within this one.
            return
        major, minor = map(int, re.findall(r"\d+", str(torch.__version__))[:2])
        activities = self._options["activities"]
        header: dict[str, Any] = dict.fromkeys([*self._earlier_keys, *FLAGS])
        header |= {"schemaVersion": 1, "displayTimeUnit": "ms"}
        header |= {flag: 1 for flag in FLAGS if self._options.get(flag)}
        if (major, minor) >= (2, 14):
            header |= {name: os.environ.get(name) for name in JOB_VARIABLES}
            header["host_name"] = socket.gethostname() or None
        self._clock_offset = _clock_offset()
        self._session = Session(
            torch_major=major,
            torch_minor=minor,
            pid=os.getpid(),
            asks_for_device=activities is None or _has_device(activities),
            filters_activities=any(isinstance(each, dict) for each in activities or ()),
            prepared=moment.latest,
            header=header,
            threads=_threads(),
        )

    def _started(self, moment: Moment, *_: Any) -> None:
        if self._session:
            self._session.start = moment

    def _toggled(self, moment: Moment, on: bool, activities: Any) -> None:
        if not self._session or not _has_device(activities):
            return
        pauses = self._session.pauses
        is_paused = bool(pauses) and not pauses[-1].on.latest
        if on and is_paused:
            pauses[-1].on = moment
        elif not on and not is_paused:
            pauses.append(Pause(off=moment, on=Moment()))

    def _annotated(self, _moment: Moment, key: str, text: str) -> None:
        if not self._session:
            return
        self._earlier_keys.add(key)
        known = self._session.header.pop(key, None)
        with suppress(ValueError):  # What is not JSON breaks the trace, which the rules then say.
            value = json.loads(text, parse_constant=int)
            if value is not None:
                self._session.header[key] = known if key in FLAGS else value

    def _stopped(self, moment: Moment, *_: Any) -> None:
        session, self._session = self._session, None
        if session:
            session.stop = moment
            if session.pauses and not session.pauses[-1].on.latest:
                session.pauses[-1].on = moment
            session.threads = sorted({*session.threads, *_threads()})
            session.process_name = _plain_name(Path("/proc/self/cmdline"))
            session.main_thread_name = _plain_name(Path("/proc/self/comm"))
            session.clock_step = abs(_clock_offset() - self._clock_offset)
        self.finished = session


@contextmanager
def _after(module: object, name: str, note: Callable[..., None]) -> Iterator[None]:
    """Has each call of the module's function followed by a note of when it was made."""
    original = getattr(module, name)

    def watched(*arguments: Any, **keywords: Any) -> Any:
        earliest = time.time_ns()
        result = original(*arguments, **keywords)
        note(Moment(earliest, time.time_ns()), *arguments)
        return result

    setattr(module, name, watched)
    try:
        yield
    finally:
        setattr(module, name, original)


def _has_device(activities: Any) -> bool:
    """An activity may come as a dict, with the types that it is narrowed to."""
    kinds = (kind for each in activities for kind in (each if isinstance(each, dict) else [each]))
    return any(kind != torch.profiler.ProfilerActivity.CPU for kind in kinds)


def _plain_name(file: Path) -> str:
    """Empty if it has a character that Kineto alters, which only the `odd-*` scenarios judge."""
    path = file.read_bytes().partition(b"\0")[0].rstrip(b"\n")
    return Path(path.decode()).name if re.fullmatch(rb"[\w./+:@-]+", path) else ""


def _threads() -> list[int]:
    return [int(task.name) for task in Path("/proc/self/task").iterdir()]


def _clock_offset() -> int:
    """It changes only if the wall clock is set. The least of a few readings has no delay in it."""
    return min(-time.monotonic_ns() + time.time_ns() for _ in range(5))
