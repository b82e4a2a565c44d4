import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def as_if_installed(tracevet, tmp_path, monkeypatch):
    """The package and the program are the ones under test, here and in child processes."""
    monkeypatch.setenv("TRACEVET", str(tracevet.path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
