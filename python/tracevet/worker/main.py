"""Answers one request: `python FOLDER REQUEST.json`.

Any Python 3 must be able to load this file, if only to reply that it is too old.
"""

import atexit
import ctypes
import faulthandler
import importlib
import importlib.util
import io
import json
import os
import platform
import signal
import sys
import traceback
from pathlib import Path
from typing import Any

from tracevet.worker.errors import one_line

OLDEST_PYTHON = (3, 10)


def main() -> None:
    _show_stacks_on_signals()
    # Or what a scenario printed just before a crash would be missing from its log.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)

    # Decoding the request as a file name keeps the bytes of its paths, whatever the locale.
    request = json.loads(os.fsdecode(Path(sys.argv[1]).read_bytes()))
    is_forked = request["action"] == "serve"
    if is_forked:
        request = _serve(request)
    worker = os.getpid()
    answers = {
        "probe": _answer_probe,
        "run": _answer_run,
        "locate": _answer_locate,
        "bind": _answer_bind,
        "pytest": _answer_pytest,
    }
    reply = answers[request["action"]](request)
    if os.getpid() != worker:  # A scenario forked, and its child must not answer for it.
        print(reply.get("traceback", ""), file=sys.stderr)
        _exit_now(1)
    _write_atomically(Path(request["reply"]), json.dumps(reply))

    # A finished scenario shuts down in full, since profilers crash there too. One cut short may
    # have left a recording open or a peer waiting, and shutting down could hang on either.
    outcome = reply.get("outcome", "done")
    if outcome == "failed":
        _finalize_overlay()
    if outcome != "done" or request["action"] not in ("run", "pytest"):
        _exit_now(0 if outcome in ("done", "unsupported") else 1)
    # Unloading PyTorch takes ten times as long as most scenarios, so only fresh workers do it.
    if is_forked:
        atexit._run_exitfuncs()
        _finalize_overlay()
        _exit_now(0)


def _finalize_overlay() -> None:
    """Not under a recording that was left open, which other threads may still write to."""
    from tracevet.worker.overlay import finalize_overlay

    if not getattr(sys.modules.get("torch.autograd.profiler"), "_is_profiler_enabled", False):
        finalize_overlay()


def _show_stacks_on_signals() -> None:
    """The binary sends SIGUSR1 before it kills a worker that ran out of time."""
    try:
        ctypes.CDLL(str(Path(sys.argv[0], "native_stacks.so")))
        has_native = True
    except OSError as error:  # As where TMPDIR is mounted noexec.
        print(f"a crash will show no native stack: {error}", file=sys.stderr)
        has_native = False
    # Python's handlers pass each signal on to those that were there before.
    faulthandler.register(signal.SIGUSR1, all_threads=True, chain=has_native)
    faulthandler.enable()


def _serve(request: Any) -> Any:
    """Returns in each forked worker, with that worker's own request."""
    if _why_no_torch():
        _exit_now(1)  # The binary then starts a probe, which gives the reason.
    from tracevet.worker import fork_server

    fork_server.preload()
    _write_atomically(Path(request["reply"]), "{}")
    return fork_server.serve(Path(request["orders"]), request["runner"])


def _answer_probe(request: Any) -> Any:
    obstacle = _why_no_torch()
    if obstacle:
        return {"error": obstacle}
    from tracevet.worker.probe import probe

    return probe(request)


def _answer_run(request: Any) -> Any:
    from tracevet.worker.run import run

    return run(request)


def _answer_locate(_request: Any) -> Any:
    from tracevet.worker.overlay import locate

    return locate()


def _answer_bind(request: Any) -> Any:
    obstacle = _why_no_torch()
    if obstacle:
        return {"error": obstacle}
    from tracevet.worker.overlay import bind

    return bind(request)


def _answer_pytest(request: Any) -> Any:
    if importlib.util.find_spec("pytest") is None:
        return {"error": "it has no pytest; install that there"}
    from tracevet.worker.upstream import run

    return run(request)


def _why_no_torch() -> "str | None":
    if sys.version_info < OLDEST_PYTHON:
        oldest = ".".join(map(str, OLDEST_PYTHON))
        return f"Python {platform.python_version()} is too old: {oldest} or later is needed"
    try:
        importlib.import_module("torch")
        # A stray folder named torch imports too, but has no profiler.
        importlib.import_module("torch.profiler")
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "torch":
            return "PyTorch is not installed"
        traceback.print_exc()
        return f"PyTorch fails to import: {one_line(error)}"
    return None


def _write_atomically(path: Path, text: str) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def _exit_now(status: int) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
