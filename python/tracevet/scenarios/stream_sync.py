"""The host's wait for a stream ends after that stream's work, and is drawn apart from it."""

from torch.profiler import record_function

from tracevet.scenarios._options import experimental
from tracevet.worker.scenario import Rig, scenario

CYCLES = 3_000_000  # Milliseconds, so that a wait begins while a kernel runs.
ROUNDS = 2


@scenario()
def run(rig: Rig) -> None:
    device = rig.device
    streams = [device.stream(), device.stream()]
    device.spin(1)

    with rig.recorder.record(
        experimental_config=experimental(enable_cuda_sync_events=True)
    ) as trace:
        for stream in streams * ROUNDS:
            with device.on_stream(stream), record_function("drain"):
                device.spin(CYCLES)
                device.spin(CYCLES)
                stream.synchronize()

    # The rules sync-after-work and slice-nesting judge the times and the rows.
    drains = f"annotation name=drain count={len(streams) * ROUNDS} each"
    trace.expect(f"{drains} kernel count=2 rows=1 dur>0")
    if device.backend.wait_records:
        trace.expect(f"{drains} wait name='Stream Sync' count=1")
        trace.expect(f"wait name='Stream Sync' rows={len(streams)}")
