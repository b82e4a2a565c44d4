"""How a Python function is named in a trace."""

import shlex
from collections.abc import Callable


def frames_of(function: Callable[..., object]) -> str:
    """Selects its frames. The profiler shortens the file's path, so that is left open."""
    code = function.__code__
    return "python name=" + shlex.quote(f"*.py({code.co_firstlineno}): {code.co_name}")
