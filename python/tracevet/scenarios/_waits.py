"""One stream waits for another, and the host for both: the workload of the scenarios on waits."""

from torch.profiler import record_function

from tracevet.worker.device import Device

CYCLES = 10_000_000  # Milliseconds, so that the wait is queued long before it is over.


class Relay:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._first, self._second = device.stream(), device.stream()
        self.run()  # Loads the kernel, and lets the runtime set up both streams.

    def run(self) -> None:
        device = self._device
        with record_function("relay"):
            with device.on_stream(self._first):
                device.spin(CYCLES)
                handed_over = device.record_event()
            with device.on_stream(self._second):
                self._second.wait_event(handed_over)
                device.spin(CYCLES)
                device.record_event().synchronize()
