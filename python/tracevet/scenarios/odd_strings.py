"""A thread whose name holds a quote and a backslash leaves the trace valid."""

import threading

import torch.multiprocessing

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

COUNT = 2


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)
    torch.multiprocessing._set_thread_name('a "b" \\c')

    with rig.recorder.record() as trace:
        negate(vector, COUNT)

    expect_negations(trace, COUNT)
    trace.expect(f"op tid={threading.get_native_id()} count={COUNT}")
