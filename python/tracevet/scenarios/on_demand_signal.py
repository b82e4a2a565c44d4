"""SIGUSR2 starts a trace by the configuration file, and still reaches the program's handler."""

import ctypes
import os
import signal
import time
from pathlib import Path

from tracevet.scenarios._kineto import configure, require_setting
from tracevet.scenarios._on_demand import DEFAULT_DELAY, SECOND, Job, private_folder, request_text
from tracevet.scenarios._patience import wait_until
from tracevet.worker.errors import ProfilerError, UnsupportedError
from tracevet.worker.scenario import Rig, scenario
from tracevet.worker.witness import Moment

# On the signal, Kineto reads this over its configuration file. The path cannot be changed.
SHARED_FILE = Path("/tmp/libkineto.conf")


def native_handler() -> int:
    address: int = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.c_int)(
        ("PyOS_getsig", ctypes.pythonapi)
    )(signal.SIGUSR2)
    return address


@scenario()
def run(rig: Rig) -> None:
    require_setting("ENABLE_SIGUSR2")
    if SHARED_FILE.exists():
        raise UnsupportedError(f"{SHARED_FILE} would replace the scenario's own settings")
    received = []
    signal.signal(signal.SIGUSR2, lambda number, _: received.append(number))
    own_handler = native_handler()
    folder = private_folder(rig)
    settings = {
        "ENABLE_SIGUSR2": "true",
        "ACTIVITIES_WARMUP_PERIOD_SECS": 0,
        "ACTIVITIES_DURATION_SECS": 1,
    }
    configure(rig, request_text(rig, folder / "period.json", settings))
    job = Job(rig, folder)

    # Kineto's thread reads the file in its own time.
    wait_until(lambda: native_handler() != own_handler, "ENABLE_SIGUSR2 has installed no handler")

    due = time.time_ns() + DEFAULT_DELAY
    os.kill(os.getpid(), signal.SIGUSR2)
    job.trace_period("period", Moment(due, due + SECOND // 10), SECOND)
    if received != [signal.SIGUSR2]:
        raise ProfilerError(f"the program's own handler ran {len(received)} times for one signal")
