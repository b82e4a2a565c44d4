"""An annotation that another thread closes ends then, and takes in no later work."""

import time
from concurrent.futures import ThreadPoolExecutor

import torch
from torch.profiler import record_function

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.scenarios._options import experimental
from tracevet.worker.scenario import Rig, scenario

COUNT = 2


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)
    configs = {"one-thread": None, "all-threads": experimental(profile_all_threads=True)}

    for name, config in configs.items():
        # As in a server, where one thread takes a request and another answers it.
        with (
            ThreadPoolExecutor(1) as pool,
            rig.recorder.record(name, experimental_config=config) as trace,
        ):
            torch.ones(1)  # The rules excuse the first slice of a trace, which a cut may have hit.
            request = record_function(name)
            request.__enter__()  # type: ignore[no-untyped-call]
            negate(vector, COUNT)
            pool.submit(request.__exit__, None, None, None).result()
            time.sleep(0.001)
            vector.abs_()

        closed = f"annotation name={name} count=1 each"
        trace.expect(f"{closed} op name=aten::neg_ count={COUNT}")
        trace.expect(f"{closed} op name=aten::abs_ count=0")
        trace.forbid("device-annotation/too-long")
        trace.allow("device-records/wrong-annotation extent")  # It would only say the same.
