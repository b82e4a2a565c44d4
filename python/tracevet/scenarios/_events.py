"""What the profiler itself says that it recorded."""

from typing import Any

import torch
from torch._C._autograd import DeviceType

from tracevet.worker.recorder import blame_profiler


def device_work(profiler: torch.profiler.profile) -> list[Any]:
    """The kernels, copies and memsets among its events()."""
    with blame_profiler("events()"):
        events = profiler.events()  # type: ignore[no-untyped-call]
    return [event for event in events if _is_work(event)]


def _is_work(event: Any) -> bool:
    """Annotations and a tracer's records of waits count as the device's events too."""
    is_wait = str(getattr(event, "activity_type", "")).endswith("_sync")
    return event.device_type != DeviceType.CPU and not is_wait and not event.is_user_annotation
