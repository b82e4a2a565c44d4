"""The ways in which a scenario ends early. Any other exception means that it is broken."""

import re
import traceback


class UnsupportedError(Exception):
    """This back end, PyTorch or machine cannot do the scenario. The message says why."""


class ProfilerError(Exception):
    """The profiler raised, or did wrong in a way that no trace shows. The message says how."""


def one_line(error: BaseException) -> str:
    """Names the exception and gives the first line of its message."""
    lines = str(error).strip().splitlines()
    return ": ".join([type(error).__name__, *lines[:1]])


def identify(error: BaseException, own_code: str) -> "dict[str, str]":
    """What tells this failure from another, whatever figures its message holds.

    The statement is the innermost of those in `own_code`, the test's file or folder.
    """
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame.line or "" for frame in frames if frame.filename.startswith(own_code)]
    cause = error.__cause__ if isinstance(error, ProfilerError) and error.__cause__ else error
    return {"code": type(cause).__name__, "statement": own[-1] if own else ""}


def missing_operator(error: BaseException) -> "str | None":
    """The operator that the device lacks, if that is what PyTorch's dispatcher complains of."""
    found = re.match(
        r"Could not run '(.+?)' with arguments from|(\w+) not implemented\.", str(error)
    )
    return found[found.lastindex or 0] if found and isinstance(error, NotImplementedError) else None
