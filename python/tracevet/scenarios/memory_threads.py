"""With all threads profiled, allocations are traced too, on the main thread and on another."""

from concurrent.futures import ThreadPoolExecutor

from tracevet.scenarios._allocations import allocate_and_free
from tracevet.scenarios._options import experimental
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    config = experimental(profile_all_threads=True)

    with (
        ThreadPoolExecutor(1) as pool,
        rig.recorder.record(profile_memory=True, experimental_config=config) as trace,
    ):
        allocate_and_free(rig.device, trace, kibibytes=4)
        pool.submit(allocate_and_free, rig.device, trace, kibibytes=8).result()
