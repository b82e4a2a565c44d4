"""Runs pytest, and writes what it is doing to a journal as it goes.

The binary reads the journal, keeps the time, and knows from it whom to charge with a crash.
"""

import json
import os
import sys
from collections.abc import Generator, Mapping
from pathlib import Path
from time import monotonic_ns  # Bound now, since tests patch the module.
from typing import Any, TextIO

import pytest

from tracevet.worker.backend import Backend
from tracevet.worker.errors import identify

# Of a test's phases and subtests, the one that comes last here decides.
STATUSES = ["pass", "skip", "known-fail", "unexpected-pass", "broken", "fail"]


def run(request: Mapping[str, Any]) -> dict[str, Any]:
    """Runs the tests that are `wanted`. Without that key it only collects."""
    Backend.from_table(request["backend"]).import_module()
    os.chdir(request["folder"])
    sys.dont_write_bytecode = True  # The tests may be in a checkout that must stay as it is.
    # Uncaptured, what a test printed before it crashed is in the log.
    sys.argv = ["pytest", "--capture=no", "--color=no", "-v", *request["arguments"]]
    with Path(request["journal"]).open("a", buffering=1, encoding="utf-8") as journal:
        status = pytest.main(sys.argv[1:], plugins=[Reporter(journal, request)])
    return {"status": int(status)}


class Reporter:
    def __init__(self, journal: TextIO, request: Mapping[str, Any]) -> None:
        self._journal = journal
        self._wanted = request.get("wanted")
        self._process = os.getpid()
        self._outcomes: list[dict[str, str]] = []
        self._last_told = monotonic_ns()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        """Overrides options of the project's own that would stop or scatter the tests."""
        vars(config.option).update(
            maxfail=0, numprocesses=0, dist="no", collectonly=self._wanted is None, verbose=1
        )
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        about = {"id": collector.nodeid, "file": str(collector.path)}
        is_file = isinstance(collector, pytest.File)
        if is_file:
            self._tell("import", **about)
        report = (yield).get_result()
        if not report.passed:
            self._tell("uncollected", **about, **_outcome(report))
        if is_file:
            self._tell("imported")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, Any, None]:
        yield
        if self._wanted is not None:
            wanted = set(self._wanted)
            items[:] = [item for item in items if _selector(item.nodeid) in wanted]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        tests = [
            {"id": item.nodeid, "file": str(item.path), "selector": _selector(item.nodeid)}
            for item in session.items
        ]
        self._tell("collected", tests=tests, root=str(session.config.rootpath))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._outcomes = []
        self._tell("start", selector=_selector(nodeid))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if call.excinfo:
            report.tracevet_identity = identify(call.excinfo.value, str(item.path))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._outcomes.append(_outcome(report))

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if os.getpid() != self._process:  # A test forked, and its child must not run the rest.
            os._exit(1)
        worst = max(self._outcomes, key=lambda outcome: STATUSES.index(outcome["status"]))
        self._tell("finish", selector=_selector(nodeid), **worst)

    def _tell(self, event: str, **facts: Any) -> None:
        now = monotonic_ns()
        facts["elapsed"], self._last_told = now - self._last_told, now
        line = json.dumps({"event": event, **facts}, ensure_ascii=False)
        self._journal.write(line.encode(errors="replace").decode() + "\n")


def _selector(nodeid: str) -> str:
    """What names a test within its file, wherever pytest takes the project's root to be."""
    return nodeid.partition("::")[2]


def _outcome(report: Any) -> dict[str, str]:
    """Of a phase of a test, or of collecting a file."""
    if report.passed:
        return {"status": "pass"}
    if report.skipped and hasattr(report, "wasxfail"):
        return {"status": "known-fail", "reason": report.wasxfail or "the test expects to fail"}
    if report.skipped:
        if hasattr(report, "context"):  # A subtest, beside which the rest of the test has run.
            return {"status": "pass"}
        return {"status": "skip", "reason": str(report.longrepr[2]).removeprefix("Skipped: ")}

    detail = report.longreprtext
    reason = _reason(report) or detail
    status = "fail" if report.when == "call" else "broken"
    if reason.removeprefix("Failed: ").startswith(("[XPASS(strict)]", "Unexpected success")):
        status = "unexpected-pass"
    return {
        "status": status,
        "reason": reason.strip().partition("\n")[0],
        "detail": detail,
        **getattr(report, "tracevet_identity", {"code": "not-collected"}),
    }


def _reason(report: Any) -> str:
    if crash := getattr(report.longrepr, "reprcrash", None):
        return str(crash.message)
    # A file that does not import has only text, in which pytest marks the exception's lines.
    marked = [line[1:] for line in report.longreprtext.splitlines() if line.startswith("E  ")]
    return marked[-1] if marked else ""
