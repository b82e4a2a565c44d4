"""One interface to every back end's device, so that a scenario is written once."""

import platform
from collections.abc import Callable

import torch
from torch.profiler import ProfilerActivity

from tracevet.worker.backend import Backend
from tracevet.worker.errors import UnsupportedError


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

    def randn(self, *shape: int) -> torch.Tensor:
        return torch.randn(shape, device=self.torch_device)

    def capture(self, workload: Callable[[], object]) -> Callable[[], None]:
        """Captures the workload in a graph, and returns the function that replays it."""
        graph_class = self.backend.graph
        if graph_class is None:
            raise UnsupportedError(f"the {self.backend.name} back end has no graphs")
        if not hasattr(self._module, graph_class):
            raise UnsupportedError(
                f"PyTorch {torch.__version__} has no torch.{self.backend.device}.{graph_class}"
            )

        # Libraries set themselves up on their first call on a stream, which a capture forbids.
        self.synchronize()
        stream = self._module.Stream()
        with self._module.stream(stream):
            workload()

        graph = getattr(self._module, graph_class)()
        with self._module.graph(graph, stream=stream):
            workload()
        replay: Callable[[], None] = graph.replay
        return replay
