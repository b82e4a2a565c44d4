"""Reads what Kineto prints to standard error, all of which still reaches the worker's log."""

import os
import re
import subprocess
import sys
import time

from tracevet.scenarios._patience import wait_until
from tracevet.worker.scenario import Rig

WARNINGS, EVERYTHING = "2", "0"  # Values of KINETO_LOG_LEVEL.


class Log:
    def __init__(self, rig: Rig, level: str | None) -> None:
        """Comes before the first recording. None leaves the level to PyTorch."""
        os.environ.pop("KINETO_LOG_LEVEL", None)
        if level is not None:
            os.environ["KINETO_LOG_LEVEL"] = level
        self._file = rig.scratch / "stderr"
        self._file.touch()
        self._start = 0

        # A process, since a crash would take a thread with it, and the stack that it printed.
        errors = sys.stderr.fileno()
        self._copier = subprocess.Popen(
            ["tee", self._file],
            stdin=subprocess.PIPE,
            stdout=errors,
            env={**os.environ, "LD_PRELOAD": ""},
        )
        assert self._copier.stdin is not None
        os.dup2(self._copier.stdin.fileno(), errors)

    def take(self) -> str:
        """All that has been printed since the last call."""
        mark = f"The scenario read the log at {time.time_ns()}."
        print(mark, file=sys.stderr, flush=True)
        wait_until(lambda: mark in self._unread(), "standard error is blocked")
        text = self._unread().partition(mark)[0]
        self._start += len(text) + len(mark)
        return _one_to_a_line(text)

    def await_line(self, pattern: str, failure: str) -> None:
        """For what one of Kineto's own threads prints."""
        line = re.compile(pattern, re.MULTILINE)
        wait_until(lambda: line.search(_one_to_a_line(self._unread())), failure)

    def _unread(self) -> str:
        return self._file.read_bytes()[self._start :].decode("latin-1")


def _one_to_a_line(text: str) -> str:
    """Kineto writes a message and its line break apart, so another thread's can come between."""
    return re.sub(r"(?<=.)(?=(?:VERBOSE|INFO|WARNING|ERROR|STAGE):\d{4}-)", "\n", text)


def lines_of(text: str, *severities: str) -> list[str]:
    return re.findall(rf"^(?:{'|'.join(severities)}):\d.*", text, re.MULTILINE)
