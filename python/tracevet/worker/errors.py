"""The ways in which a scenario ends early. Any other exception means that it is broken."""


class UnsupportedError(Exception):
    """This back end, PyTorch or machine cannot do the scenario. The message says why."""


class ProfilerError(Exception):
    """The profiler raised, or did wrong in a way that no trace shows. The message says how."""


def one_line(error: BaseException) -> str:
    """Names the exception and gives the first line of its message."""
    lines = str(error).strip().splitlines()
    return ": ".join([type(error).__name__, *lines[:1]])
