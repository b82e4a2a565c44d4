"""An annotation lasts as long as the host's own clock says."""

import time

from torch.profiler import record_function

from tracevet.scenarios._terms import between
from tracevet.worker.scenario import Rig, scenario

SLEEPS_MS = (5, 40)
DRIFT = 0.02  # The profiler calibrates a clock of its own during each recording.


@scenario()
def run(rig: Rig) -> None:
    with rig.recorder.record() as trace:
        with record_function("first"):  # PyTorch looks the operator up on its first use.
            pass
        for sleep_ms in SLEEPS_MS:
            # Readings inside and around the annotation bound it, however busy the machine is.
            before = time.perf_counter()
            with record_function(f"sleep-{sleep_ms}"):
                entered = time.perf_counter()
                time.sleep(sleep_ms / 1e3)
                inside_us = (time.perf_counter() - entered) * 1e6
            around_us = (time.perf_counter() - before) * 1e6

            duration = between("dur", inside_us * (1 - DRIFT), around_us * (1 + DRIFT))
            trace.expect(f"annotation name=sleep-{sleep_ms} count=1 {duration}")
