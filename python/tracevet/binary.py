"""Finds and runs the tracevet program, which does all the judging."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FilePath = str | os.PathLike[str]


class TracevetError(Exception):
    """The job cannot be done: no such file, not a trace, a misspelt expectation, bad settings."""


@dataclass(frozen=True)
class Answer:
    ok: bool
    text: str
    document: Any
    complaints: str


def find_binary() -> str:
    """$TRACEVET, or else the one installed with this Python, or else the one on PATH."""
    if named := os.environ.get("TRACEVET"):
        found = shutil.which(named)
        if found is None:
            raise TracevetError(f"TRACEVET is {named!r}, which is not a program; mend or unset it")
        return found
    folders = [str(Path(sys.executable).parent), sysconfig.get_path("scripts"), *os.get_exec_path()]
    found = shutil.which("tracevet", path=os.pathsep.join(folders))
    if found is None:
        raise TracevetError(
            f"there is no tracevet program beside {sys.executable} or on PATH; "
            "install the tracevet package, or set TRACEVET to the program's path"
        )
    return found


def ask(
    command: str,
    operands: Sequence[FilePath],
    options: Sequence[str] = (),
    config: FilePath | None = None,
) -> Answer:
    """Runs one command, and takes its result both as text and as JSON."""
    __tracebackhide__ = True
    if config is not None:
        options = [*options, f"--config={os.fspath(config)}"]
    with tempfile.TemporaryDirectory(prefix="tracevet-") as folder:
        result = Path(folder, "result.json")
        done = subprocess.run(
            [find_binary(), command, f"--format=json={result}", *options, "--", *operands],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        complaints = done.stderr.replace("tracevet: error: ", "").strip()
        if done.returncode not in (0, 1) or not result.exists():
            raise TracevetError(complaints or f"tracevet ended with status {done.returncode}")
        return Answer(
            done.returncode == 0, done.stdout, json.loads(result.read_bytes()), complaints
        )
