"""Recording with per-kernel hardware metrics, where PyTorch and the machine allow it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch._C._profiler import _ExperimentalConfig

from tracevet.worker.backend import Backend
from tracevet.worker.device import Device
from tracevet.worker.errors import ProfilerError, UnsupportedError
from tracevet.worker.recorder import Trace
from tracevet.worker.scenario import Rig

# How a PyTorch without the feature refuses: it takes no dict of names, or only activity types.
_REFUSAL = re.compile("unhashable type: 'dict'|Unknown or non-member activity type name")


@contextmanager
def record_metrics(rig: Rig) -> Iterator[Trace]:
    backend = rig.device.backend
    try:
        with rig.recorder.record(**_request_for_metrics(backend)) as trace:
            yield trace
    except ProfilerError as error:
        if not _REFUSAL.search(str(error)):
            raise
        raise UnsupportedError(
            f"PyTorch {torch.__version__} takes no hardware metrics among the "
            f"{backend.activity} activities"
        ) from error


def _request_for_metrics(backend: Backend) -> dict[str, Any]:
    """As `profiler_metrics` is ignored, asks in a plugin's own words or among the activities."""
    if backend.metrics_config is None:
        return {"collect": [*backend.metrics_activities, *backend.metrics]}
    request = backend.metrics_config.replace("{metrics}", ",".join(backend.metrics))
    return {"experimental_config": _ExperimentalConfig(custom_profiler_config=request)}


def enable_counters(device: Device) -> None:
    """Comes before the device is first used: a driver reads its variables once, as it starts."""
    backend = device.backend
    if not backend.metrics:
        raise UnsupportedError(f"the {backend.name} back end has no per-kernel hardware metrics")
    gates = backend.metrics_gates
    if gates and not any(_holds_zero(Path(gate)) for gate in gates):
        raise UnsupportedError(
            f"this machine forbids hardware counters: write 0 to {' or '.join(gates)}"
        )
    for setting in backend.metrics_environment:
        name, _, value = setting.partition("=")
        os.environ.setdefault(name, value)
    if backend.metrics_environment and not _starts(device):
        raise UnsupportedError(
            f"the driver cannot enable hardware counters: it shows no {backend.name} device "
            f"with {' and '.join(backend.metrics_environment)} set"
        )


def _starts(device: Device) -> bool:
    """PyTorch may count devices through another interface than the one that runs them."""
    try:
        device.synchronize()
    except RuntimeError:
        return False
    return True


def _holds_zero(gate: Path) -> bool:
    try:
        return gate.read_bytes().strip() == b"0"
    except OSError:
        return False
