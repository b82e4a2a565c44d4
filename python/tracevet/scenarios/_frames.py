"""How a Python function is named in a trace."""

import inspect
import shlex
from collections.abc import Callable


def frames_of(function: Callable[..., object]) -> str:
    """Selects its frames. The profiler shortens the file's path, so that is left open."""
    code = function.__code__
    # A frame bears the line where it starts to run, and a generator resumes in mid-body.
    line = "*" if inspect.isgeneratorfunction(function) else code.co_firstlineno
    return "python name=" + shlex.quote(f"*.py({line}): {code.co_name}")
