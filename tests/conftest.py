"""Fixtures for running the real binary. TRACEVET and TRACEVET_SHARED say where things are."""

import functools
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

pytest.register_assert_rewrite("traces")

from traces import Report  # noqa: E402

ROOT = Path(__file__).parents[1]


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and xdist needs the same ids from every worker."""
    return argname if isinstance(val, bytes) and not val.isascii() else None


@dataclass
class Completed:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, *words):
        """Whether it gave exit status 2, and one line that has all of the words."""
        is_one_line = self.status == 2 and self.err.count("\n") == 1
        return is_one_line and all(word in self.err for word in words)


class Binary:
    def __init__(self, folder):
        self.path = Path(os.environ.get("TRACEVET", ROOT / "build/dev/tracevet")).absolute()
        self.folder = folder
        # The python3 that it finds is the one that runs these tests.
        search = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.environment = {**os.environ, "PATH": search}

    def __call__(self, *arguments, stdin=b"", env=None, **options):
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            env={**self.environment, **(env or {})},
            **{"cwd": self.folder, "timeout": 900, **options},
        )
        return Completed(done.returncode, done.stdout.decode(), done.stderr.decode())


@pytest.fixture
def tracevet(tmp_path):
    """Runs the binary in the test's own folder."""
    return Binary(tmp_path)


@pytest.fixture(scope="session")
def binary_in():
    """The same in any folder, for a fixture that several tests share."""
    return Binary


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("TRACEVET_SHARED", ROOT.parent / "shared")).absolute()
    if not (folder / "traces").is_dir():
        pytest.skip(f"no public traces in {folder}; set TRACEVET_SHARED")
    return folder


@pytest.fixture
def check(tracevet):
    """Checks one trace, given as a traces.Trace, text or bytes."""
    return functools.partial(Report, tracevet)
