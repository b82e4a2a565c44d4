"""Short and long kernels last as long as the device's own timers say."""

from itertools import pairwise

from torch.profiler import record_function

from tracevet.scenarios._terms import between
from tracevet.worker.scenario import Rig, scenario

CYCLES = {"short": 4_000_000, "long": 16_000_000}
SPINS = 5
# A kernel lies between two timers. Other processes can widen some of those intervals without
# limit, but hardly all, so the lower bound rests on the shortest.
LEAST_SHARE, MOST_SHARE = 0.8, 1.05


@scenario()
def run(rig: Rig) -> None:
    device = rig.device
    device.spin(1)

    with rig.recorder.record() as trace:
        for name, cycles in CYCLES.items():
            device.spin(CYCLES["long"])  # Meanwhile the host queues the rest, leaving no gaps.
            timers = [device.record_event(timed=True)]
            for _ in range(SPINS):
                with record_function(name):
                    device.spin(cycles)
                timers.append(device.record_event(timed=True))
            device.synchronize()

            timed_us = [start.elapsed_time(end) * 1e3 for start, end in pairwise(timers)]
            least_us, most_us = SPINS * min(timed_us) * LEAST_SHARE, sum(timed_us) * MOST_SHARE
            trace.expect(f"kernel under={name} count={SPINS} {between('total', least_us, most_us)}")
