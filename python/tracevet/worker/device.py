"""One interface to every back end's device, so that a scenario is written once."""

import platform
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch.profiler import ProfilerActivity

from tracevet.worker.backend import Backend
from tracevet.worker.errors import UnsupportedError, one_line


class Device:
    def __init__(self, backend: Backend, index: int = 0) -> None:
        self.backend = backend
        self.is_accelerator = backend.device != "cpu"
        self.torch_device = torch.device(backend.device, index if self.is_accelerator else 0)
        self._module = getattr(torch, backend.device)

    @property
    def activity(self) -> ProfilerActivity:
        activity: ProfilerActivity = getattr(ProfilerActivity, self.backend.activity)
        return activity

    def count(self) -> int:
        """How many devices of this kind can be used."""
        return int(self._module.device_count()) if self._module.is_available() else 0

    def name(self) -> str:
        if not self.is_accelerator:
            return platform.machine()
        return str(self._module.get_device_name(self.torch_device))

    def make_current(self) -> None:
        self._module.set_device(self.torch_device)

    def synchronize(self) -> None:
        self._module.synchronize(self.torch_device)

    def require_accelerator(self, feature: str) -> None:
        if not self.is_accelerator:
            raise UnsupportedError(f"the {self.backend.name} back end has no {feature}")

    def randn(self, *shape: int, **options: Any) -> torch.Tensor:
        """`options` go to `torch.randn`."""
        return torch.randn(shape, device=self.torch_device, **options)

    def stream(self) -> torch.Stream:
        self.require_accelerator("streams")
        stream: torch.Stream = self._module.Stream(self.torch_device)
        return stream

    def on_stream(self, stream: torch.Stream) -> AbstractContextManager[None]:
        context: AbstractContextManager[None] = self._module.stream(stream)
        return context

    def record_event(self, *, timed: bool = False) -> torch.Event:
        """Returns an event that has been recorded on the current stream."""
        self.require_accelerator("events")
        event: torch.Event = self._module.Event(enable_timing=timed)
        event.record()
        return event

    def spin(self, cycles: int) -> None:
        """Launches, outside any operator, one kernel that lasts this many device clock cycles."""
        self.require_accelerator("kernels")
        try:
            self._part("_sleep")(cycles)
        except NotImplementedError as error:  # Some drivers give kernels no clock.
            raise UnsupportedError(f"it needs a kernel that waits: {one_line(error)}") from error

    def capture(self, workload: Callable[[], object]) -> Callable[[], None]:
        """Captures the workload in a graph, and returns the function that replays it."""
        if self.backend.graph is None:
            raise UnsupportedError(f"the {self.backend.name} back end has no graphs")
        graph = self._part(self.backend.graph)()

        # Libraries set themselves up on their first call on a stream, which a capture forbids.
        self.synchronize()
        stream = self.stream()
        with self.on_stream(stream):
            workload()

        with self._module.graph(graph, stream=stream):
            workload()
        replay: Callable[[], None] = graph.replay
        return replay

    def _part(self, name: str) -> Any:
        """Something that not every device's module has, in every version."""
        if not hasattr(self._module, name):
            raise UnsupportedError(
                f"PyTorch {torch.__version__} has no torch.{self.backend.device}.{name}"
            )
        return getattr(self._module, name)
