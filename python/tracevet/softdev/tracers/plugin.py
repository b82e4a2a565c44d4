"""The device's own Kineto plugin, for the back end `soft`."""

import ctypes

import torch

from tracevet.softdev import build
from tracevet.worker.errors import UnsupportedError

NEEDED_HEADERS = [
    "torch/csrc/profiler/standalone/privateuse1_profiler.h",
    "kineto/IActivityProfiler.h",
]


class Plugin:
    name = "plugin"

    def flags(self) -> list[str]:
        for header in NEEDED_HEADERS:
            if not (build.TORCH / "include" / header).is_file():
                raise UnsupportedError(
                    f"PyTorch {torch.__version__} is too old to trace an added device: "
                    f"it has no {header}"
                )
        return build.torch_flags()

    def connect(self, loaded: ctypes.CDLL) -> None:
        """Loading it has registered it."""


TRACER = Plugin()
