"""Options of the profiler that come and go with PyTorch's versions."""

import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch._C._profiler import _ExperimentalConfig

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
