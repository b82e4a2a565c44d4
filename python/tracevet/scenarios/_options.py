"""Options of the profiler that come and go with PyTorch's versions."""

import inspect
import os
from collections.abc import Callable
from typing import Any

import torch
from torch._C._profiler import _ExperimentalConfig
from torch.profiler import ProfilerActivity

from tracevet.worker.backend import Backend
from tracevet.worker.device import Device
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.recorder import blame_profiler


def experimental(**options: Any) -> _ExperimentalConfig:
    for option in options:
        # pybind11 gives a signature only as a docstring.
        if f"{option}:" not in str(_ExperimentalConfig.__init__.__doc__):
            raise UnsupportedError(f"PyTorch {torch.__version__} has no {option}")
    with blame_profiler("configuring the profiler"):
        return _ExperimentalConfig(**options)


def require_parameter(function: Callable[..., object], name: str) -> None:
    if name not in inspect.signature(function).parameters:
        raise UnsupportedError(f"PyTorch {torch.__version__} has no {name}")


def switch_device_collection(device: Device, profiler: torch.profiler.profile, *, on: bool) -> None:
    # Kineto has one switch for all device tracers, which PyTorch does not throw for PrivateUse1.
    is_plugin = device.activity == ProfilerActivity.PrivateUse1
    switch = ProfilerActivity.CUDA if is_plugin else device.activity
    with blame_profiler(f"switching collection {'on' if on else 'off'}"):
        profiler.toggle_collection_dynamic(on, [switch])


def detach_after_recordings(backend: Backend) -> None:
    if backend.teardown is None:
        raise UnsupportedError(f"the {backend.name} back end's tracer cannot be detached")
    os.environ[backend.teardown] = "1"
