"""With all threads profiled, each one's operators and kernels are traced under its own id."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import torch
from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._options import experimental
from tracevet.worker.scenario import Rig, scenario

COUNTS = (200, 300, 400, 500)


@scenario()
def run(rig: Rig) -> None:
    config = experimental(profile_all_threads=True)
    vectors = [warmed_up_vector(rig.device) for _ in COUNTS]
    together = threading.Barrier(len(COUNTS))

    def work(vector: torch.Tensor, count: int) -> int:
        together.wait()
        with record_function(f"times-{count}"):
            negate(vector, count)
        return threading.get_native_id()

    with (
        ThreadPoolExecutor(len(COUNTS)) as pool,
        rig.recorder.record(experimental_config=config) as trace,
    ):
        thread_ids = list(pool.map(work, vectors, COUNTS))

    for count, tid in zip(COUNTS, thread_ids, strict=True):
        own = f"annotation name=times-{count} pid={os.getpid()} tid={tid} count=1"
        expect_negations(trace, count, within=own)
