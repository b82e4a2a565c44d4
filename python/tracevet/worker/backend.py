"""All that the worker knows about a vendor: the [torch] table of a back end's profile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Backend:
    name: str
    device: str  # The torch.device type, which also names the module: torch.cuda, torch.xpu.
    activity: str  # A member of ProfilerActivity.
    version: str | None = None  # The attribute of torch.version that a build with it sets.
    collectives: str | None = None  # A back end of torch.distributed.
    graph: str | None = None  # The graph class in the device's module.
    compiler: str | None = None  # What Inductor generates: "triton" or "c++".
    metrics: Sequence[str] = ()  # Hardware metrics that are above zero for a matrix product.
    metrics_activities: Sequence[str] = ()  # The activity types to trace beside them.
    metrics_gates: Sequence[str] = ()  # Files of which one must hold 0 for counters to be read.

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Backend":
        """Takes the keys above, and leaves those that are meant for the binary."""
        known = {field.name for field in fields(cls)}
        return cls(**{key: value for key, value in table.items() if key in known})
