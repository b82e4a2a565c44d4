"""pytest's entry point. It does nothing until a test uses one of its fixtures or markers.

Every suite loads it, so until then it uses nothing that pytest 6 lacks, such as `config.stash`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakKeyDictionary

import pytest

from tracevet.binary import TracevetError
from tracevet.testing.backend import CAPABILITIES, Backend, find_backend, runnable_profiles
from tracevet.testing.launch import Job, run_ranks
from tracevet.testing.rank import ORDERS_VARIABLE, Rank, RankSession

MARKERS = (
    "tracevet_backend(*names): run only on these back ends",
    f"tracevet_needs(*capabilities): run only where the back end has {', '.join(CAPABILITIES)}",
    "tracevet_ranks(count, timeout=300): run as this many ranks of a process group",
)


class Machine:
    """What the session has found out, each thing when it is first needed."""

    def __init__(self, config: pytest.Config) -> None:
        self._named: str | None = config.getoption("tracevet_backend")

    @cached_property
    def profiles(self) -> dict[str, Any]:
        return runnable_profiles()

    @cached_property
    def backend(self) -> Backend:
        _require_known("back end", [self._named] if self._named else [], self.profiles)
        return find_backend(self.profiles, self._named)


_machines: WeakKeyDictionary[pytest.Config, Machine] = WeakKeyDictionary()
_rank_sessions: WeakKeyDictionary[pytest.Config, RankSession] = WeakKeyDictionary()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tracevet").addoption(
        "--tracevet-backend",
        metavar="NAME",
        help="the back end for tests that use tracevet's fixtures and markers; "
        "by default the first accelerator that is there, or else cpu",
    )


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Iterator[None]:
    # Taken out, so that a pytest which the test itself starts is no rank.
    if orders := os.environ.pop(ORDERS_VARIABLE, None):
        session = _rank_sessions[config] = RankSession(orders)
        session.narrow(config)
        config.pluginmanager.register(session)
    yield


def pytest_configure(config: pytest.Config) -> None:
    _machines[config] = Machine(config)
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Iterator[None]:
    """Puts the markers' checks before the test's fixtures, and after pytest's own skips."""
    is_marked = any(mark.name.startswith("tracevet_") for mark in item.iter_markers())
    if is_marked and item.config not in _rank_sessions:
        set_up_fixtures = item.setup

        def set_up() -> None:
            __tracebackhide__ = True
            machine = _machines[item.config]
            try:
                _skip_unless_suited(item, machine)
                if marker := item.get_closest_marker("tracevet_ranks"):
                    return _hand_to_ranks(item, machine, *marker.args, **marker.kwargs)
            except TracevetError as error:
                raise pytest.fail.Exception(str(error), pytrace=False) from None
            return set_up_fixtures()

        vars(item)["setup"] = set_up
    yield


@pytest.fixture(scope="session")
def tracevet_backend(pytestconfig: pytest.Config) -> Backend:
    """The probed back end: its name, device and capabilities, and `profile()`."""
    if session := _rank_sessions.get(pytestconfig):
        return session.backend
    try:
        return _machines[pytestconfig].backend
    except TracevetError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.fixture(scope="session")
def tracevet_rank(pytestconfig: pytest.Config) -> Rank:
    """In a test marked `tracevet_ranks`: its index, world_size, and a folder that all share."""
    if pytestconfig not in _rank_sessions:
        pytest.fail("tracevet_rank needs @pytest.mark.tracevet_ranks(COUNT)", pytrace=False)
    return _rank_sessions[pytestconfig].rank


def _require_known(what: str, words: Iterable[str], known: Iterable[str]) -> None:
    """A misspelt name would skip its test on every machine."""
    for word in words:
        if word not in list(known):
            raise TracevetError(f"unknown {what} {word!r}; the choices are {', '.join(known)}")


def _skip(reason: str) -> None:
    # As for pytest's own markers, the summary then names the test and not this file.
    raise pytest.skip.Exception(reason, _use_item_location=True)


def _skip_unless_suited(item: pytest.Item, machine: Machine) -> None:
    backends = [mark.args for mark in item.iter_markers("tracevet_backend")]
    needs = [mark.args for mark in item.iter_markers("tracevet_needs")]
    if not all([*backends, *needs]):
        raise TracevetError("tracevet_backend and tracevet_needs each take at least one name")
    for names in backends:
        _require_known("back end", names, machine.profiles)
    for names in needs:
        _require_known("capability", names, CAPABILITIES)

    backend = machine.backend
    for names in backends:
        if backend.name not in names:
            _skip(f"runs on {', '.join(names)}, and the back end is {backend.name}")
    for names in needs:
        if missing := [name for name in names if name not in backend.capabilities]:
            _skip(f"the {backend.name} back end has no {' or '.join(missing)}")


def _hand_to_ranks(
    item: pytest.Item, machine: Machine, count: int = 0, timeout: float = 300, **others: object
) -> None:
    """Here the test only waits for its ranks. Its fixtures are set up in each of them."""
    if others or not isinstance(count, int) or count < 1 or not isinstance(timeout, int | float):
        raise TracevetError("tracevet_ranks takes a number of ranks from 1 up, and timeout=SECONDS")
    backend = machine.backend
    if "collectives" not in backend.capabilities:
        _skip(f"the {backend.name} back end has no collectives")
    if "accelerator" in backend.capabilities and backend.devices < count:
        _skip(f"needs {count} {backend.name} devices, and sees {backend.devices}")

    def run() -> None:
        __tracebackhide__ = True
        profile = machine.profiles[backend.name]
        with TemporaryDirectory(prefix="tracevet-ranks-") as scratch:
            run_ranks(Job(item, profile, backend.devices, count, timeout, Path(scratch)))

    vars(item).update(runtest=run, teardown=lambda: None)
