"""Spells what Python has learnt as terms of an expectation."""

import torch

# Summaries hold microseconds in floats, and a trace rounds to nanoseconds.
_ROUNDING_US = 0.1


def between(bound: str, least_us: float, most_us: float) -> str:
    """`bound` is dur or total."""
    return f"{bound}>={max(least_us, 0):.3f}us {bound}<={most_us:.3f}us"


def about(bound: str, microseconds: float) -> str:
    return between(bound, microseconds - _ROUNDING_US, microseconds + _ROUNDING_US)


def address_of(tensor: torch.Tensor) -> str:
    """The profiler writes a pointer as a signed number, and some devices use the top bit."""
    signed = int.from_bytes(tensor.data_ptr().to_bytes(8, "little"), "little", signed=True)
    return f"arg.Addr={signed}"
