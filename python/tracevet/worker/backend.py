"""All that the worker knows about a vendor: the [torch] table of a back end's profile."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from tracevet.worker.errors import UnsupportedError


class DeviceError(Exception):
    """A simulated device should work with this PyTorch, but cannot be built or loaded."""


@dataclass(frozen=True)
class Backend:
    name: str
    device: str  # The torch.device type, which also names the module: torch.cuda, torch.xpu.
    activity: str  # A member of ProfilerActivity.
    module: str | None = None  # To import before the device is used, as it adds it to PyTorch.
    tracer: str | None = None  # Or the tracer that the software device is to be installed with.
    version: str | None = None  # The attribute of torch.version that a build with it sets.
    architecture: str = ""  # A format string, in which `device` is the device's properties.
    warp_size: str = ""  # The property that holds it, or a list of which it is the largest.
    collectives: str | None = None  # A back end of torch.distributed.
    kernelless_collectives: Sequence[str] = ()  # Operators of c10d that may run no kernel.
    graph: str | None = None  # The graph class in the device's module.
    compiler: str | None = None  # What Inductor generates: "triton" or "c++".
    teardown: str | None = None  # The variable that, at 1, detaches the tracer after a recording.
    eager_reattach: str | None = None  # The variable that, if set, attaches it again at once.
    record_limit: str | None = None  # A line for KINETO_CONFIG that keeps 1,000 to 17,000 kernels.
    hide_stream_waits: str | None = None  # One that leaves the first of `wait_records` out.
    request_types: str | None = None  # ACTIVITY_TYPES, if the default ones leave its calls out.
    optional_types: str | None = None  # More of them, which only a request can ask for.
    metrics: Sequence[str] = ()  # Hardware metrics that are above zero for a matrix product.
    metrics_activities: Sequence[str] = ()  # The activity types to trace beside them.
    metrics_config: str | None = None  # Or a custom_profiler_config that asks for `{metrics}`.
    metrics_gates: Sequence[str] = ()  # Files of which one must hold 0 for counters to be read.
    metrics_environment: Sequence[str] = ()  # What the driver needs for them, as NAME=VALUE.
    wait_records: Sequence[str] = ()  # What the tracer calls waits that name their event.
    healthy_warnings: Sequence[str] | None = None  # Any other fails a built-in scenario.

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Backend":
        """Takes the keys above, and leaves those that are meant for the binary."""
        known = {each.name for each in fields(cls)}
        return cls(**{key: value for key, value in table.items() if key in known})

    def import_module(self) -> None:
        """The module may itself raise UnsupportedError, to say why there is no device."""
        if self.tracer is not None:
            from tracevet import softdev

            softdev.install(self.tracer)
        if self.module is None:
            return
        try:
            importlib.import_module(self.module)
        except ModuleNotFoundError as error:
            raise UnsupportedError(
                f"the {self.name} back end needs the module {error.name or self.module}, "
                "which this Python does not find; install it, or add its folder to PYTHONPATH"
            ) from error
