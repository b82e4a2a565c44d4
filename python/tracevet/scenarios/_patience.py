"""Waits for what the profiler does on a thread of its own."""

import time
from collections.abc import Callable

from tracevet.worker.errors import ProfilerError

PATIENCE = 10  # In seconds.


def wait_until(condition: Callable[[], object], failure: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise ProfilerError(f"after {PATIENCE} s, {failure}")
        time.sleep(0.005)
