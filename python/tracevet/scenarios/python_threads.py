"""A thread that sits in a C call through two recordings harms neither, and is traced on waking."""

import queue
from concurrent.futures import ThreadPoolExecutor

from tracevet.scenarios._frames import frames_of
from tracevet.worker.scenario import Rig, scenario

CALLS = 4


def tick() -> None:
    pass


@scenario()
def run(rig: Rig) -> None:
    asleep, alarm = queue.SimpleQueue[None](), queue.SimpleQueue[None]()

    def sleeper() -> None:
        asleep.put(None)
        alarm.get()
        for _ in range(CALLS):
            tick()

    woken = ThreadPoolExecutor(1).submit(sleeper)
    asleep.get()

    with rig.recorder.record("asleep", with_stack=True) as trace:
        tick()
    trace.expect(f"{frames_of(tick)} count=1")

    with rig.recorder.record("woken", with_stack=True) as trace:
        tick()
        alarm.put(None)
        woken.result()
    trace.expect(f"{frames_of(tick)} count={1 + CALLS} rows=2")
