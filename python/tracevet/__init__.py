"""Proves that the PyTorch profiler tells the truth on every back end.

    tracevet.check(profile)
    tracevet.expect(profile, "op name=aten::mm each kernel class=gemm")

Every worker and every pytest session imports this package, so its names load on first use.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracevet.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "CheckFailure",
    "Difference",
    "Event",
    "Finding",
    "Report",
    "TraceSummary",
    "TracevetError",
    "check",
    "diff",
    "events",
    "expect",
    "report",
    "trace_path",
]

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("tracevet.api"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
