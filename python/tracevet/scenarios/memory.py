"""Every allocation and free is traced, with the tensor's own address and size."""

from tracevet.scenarios._allocations import allocate_and_free
from tracevet.worker.scenario import Rig, scenario

KIBIBYTES = (1, 12, 300)


@scenario()
def run(rig: Rig) -> None:
    with rig.recorder.record(profile_memory=True) as trace:
        for kibibytes in KIBIBYTES:
            allocate_and_free(rig.device, trace, kibibytes)

    trace.expect(f"memory count={2 * len(KIBIBYTES)}")
