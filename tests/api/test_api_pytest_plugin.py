"""Runs pytest, with the plugin, on other suites."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from doc_samples import blocks

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def entry_point(tmp_path, monkeypatch):
    """pytest finds the plugin as it does after `pip install`, by what pyproject.toml declares."""
    declared = (ROOT / "pyproject.toml").read_text().partition("entry-points.pytest11]\n")[2]
    info = tmp_path / "site/tracevet-0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: tracevet\nVersion: 0\n")
    entry = declared.splitlines()[0].replace('"', "")
    (info / "entry_points.txt").write_text(f"[pytest11]\n{entry}\n")
    monkeypatch.setenv("PYTHONPATH", str(info.parent), prepend=os.pathsep)


@pytest.fixture
def outcomes(tmp_path):
    """By test: passed, failure, error or skipped, and the message."""

    def run(source, *options):
        (tmp_path / "test_theirs.py").write_text(source)
        command = [sys.executable, "-m", "pytest", "--strict-markers", *options]
        done = subprocess.run(
            [*command, "--junitxml=junit.xml", "--basetemp=base", "test_theirs.py"],
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode in (0, 1), done.stdout + done.stderr
        return {
            case.get("name"): f"{case[0].tag}: {case[0].text}" if len(case) else "passed"
            for case in ElementTree.parse("junit.xml").iter("testcase")
        }

    return run


def test_a_suite_that_does_not_use_it_meets_neither_torch_nor_the_program(outcomes, monkeypatch):
    monkeypatch.setenv("TRACEVET", "/no/such/program")
    source = """
import sys, pytest

@pytest.fixture
def tracevet():
    return "theirs"

def test_plain(tracevet):
    assert tracevet == "theirs" and "torch" not in sys.modules
"""
    assert outcomes(source) == {"test_plain": "passed"}


def test_it_loads_without_the_names_that_pytest_6_lacks():
    program = """
import pytest
del pytest.StashKey, pytest.Config, pytest.Parser, pytest.TestReport
import tracevet.testing.plugin
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_it_can_be_turned_off_by_name(outcomes):
    found = outcomes("def test_it(tracevet_backend): ...", "-p", "no:tracevet")
    assert "fixture 'tracevet_backend' not found" in found["test_it"]


@pytest.mark.parametrize(
    ("backend", "skipped"),
    [
        ("cpu", ["has no accelerator", "has no graphs", "has no accelerator"]),
        ("soft", []),
    ],
    ids=["cpu", "soft"],
)
def test_the_example_and_the_manual(outcomes, backend, skipped):
    example = (ROOT / "examples/pytest/test_profiler.py").read_text()
    source = "\n\n".join([example, *blocks("python.md", "python")])
    found = outcomes(source, "--tracevet-backend", backend)
    others = [outcome for outcome in found.values() if outcome != "passed"]
    assert (len(found), len(others)) == (7, len(skipped)), found
    for outcome, reason in zip(others, skipped, strict=True):
        assert outcome.startswith("skipped")
        assert outcome.endswith(reason)


MARKED = """
import pytest

@pytest.fixture
def only_on_a_device():
    raise RuntimeError("a skipped test's fixture was set up")

@pytest.mark.tracevet_backend("cpu", "cuda", "rocm", "xpu")
def test_here(tracevet_backend):
    assert tracevet_backend.devices > 0

@pytest.mark.tracevet_backend("soft")
class TestElsewhere:
    def test_elsewhere(self, only_on_a_device): ...

@pytest.mark.tracevet_backend("rcom")
def test_misspelt_name(): ...

@pytest.mark.tracevet_needs("graph")
def test_misspelt_need(): ...

@pytest.mark.tracevet_ranks
def test_no_count(): ...

@pytest.mark.tracevet_ranks(2, timout=3)
def test_misspelt_option(): ...

def test_no_marker(tracevet_rank): ...
"""


def test_markers_select_and_a_misspelt_one_is_an_error(outcomes):
    found = outcomes(MARKED)
    assert found["test_here"] == "passed"
    assert found["test_elsewhere"].startswith("skipped")
    assert found["test_misspelt_name"].startswith("error: unknown back end 'rcom'")
    assert found["test_misspelt_need"].startswith("error: unknown capability 'graph'")
    assert found["test_no_count"].startswith("error: tracevet_ranks takes a number")
    assert "and timeout=SECONDS" in found["test_misspelt_option"]
    assert found["test_no_marker"].startswith("error: tracevet_rank needs")


def test_a_named_back_end_that_is_absent_is_an_error_and_no_skip(outcomes):
    Path("tracevet.toml").write_text(
        '[backends.acme]\nsummary = "Acme"\n'
        '[backends.acme.torch]\nmodule = "torch_acme"\ndevice = "acme"\nactivity = "PrivateUse1"\n'
    )
    found = outcomes(MARKED, "--tracevet-backend=acme", "-k", "test_here")
    assert found["test_here"].startswith("error: the acme back end is not available")
    assert "torch_acme" in found["test_here"]


RANKS = """
import os, signal, threading, unittest
import pytest, torch.distributed as dist

@pytest.fixture
def size():
    return dist.get_world_size()  # Raises outside a rank.

@pytest.mark.tracevet_ranks(2)
@pytest.mark.parametrize("wrong", [1], ids=["a::b c"])
def test_one_fails(wrong, size):
    assert (dist.get_rank(), size) != (wrong, 2)
    dist.barrier()

@pytest.mark.tracevet_ranks(1)
def test_one_dies():
    os.kill(os.getpid(), signal.SIGKILL)

@pytest.mark.tracevet_ranks(1)
class TestOldStyle(unittest.TestCase):
    def test_skips(self):
        self.skipTest("not today")

@pytest.mark.tracevet_ranks(1, timeout=0.2)
def test_hangs():
    threading.Event().wait()
"""


def test_a_rank_that_fails_dies_skips_or_hangs_decides_its_test(outcomes):
    found = outcomes(RANKS, "--tracevet-backend=cpu")
    assert found["test_one_fails[a::b c]"].startswith("failure: rank 1 of 2 failed:")
    assert "assert (1, 2) != (1, 2)" in found["test_one_fails[a::b c]"]
    assert found["test_one_dies"].startswith("failure: rank 0 of 1 was killed by signal 9")
    assert found["test_skips"].startswith("skipped")
    assert found["test_skips"].endswith("not today")
    assert found["test_hangs"].startswith("failure: rank 0 of 1 did not finish in 0.2 s")
