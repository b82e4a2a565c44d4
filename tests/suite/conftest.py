"""A project with scenarios of its own, run on a stand-in for PyTorch."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from traces import Trace, healthy

STAND_IN = Path(__file__).with_name("stand_in")
MACHINES = {
    "rocm": {"hip": "7.1.2", "properties": {"gcnArchName": "gfx950:xnack-", "warp_size": 64}},
    "cuda": {"cuda": "13.0", "properties": {"major": 8, "minor": 6, "warp_size": 32}},
}
INHERITED = ["EXPECTED_ROCM_ARCH", "EXPECTED_WARP_SIZE", "PYTORCH_TEST_WITH_ROCM"]

PRELUDE = '''"""A test's own."""
import atexit, os, signal, subprocess, sys, time
from pathlib import Path
import torch
from tracevet.worker.errors import ProfilerError, UnsupportedError
from tracevet.worker.scenario import scenario

def record(rig, text=torch.next_trace, name="trace"):
    torch.next_trace = text
    with rig.recorder.record(name) as trace:
        pass
    return trace

def leave_pid(name, pid=None):
    """Takes no effect until it is whole."""
    Path(name).write_text(str(pid or os.getpid()))
    Path(name).rename(name + ".pid")

def tries():
    """Counts this one."""
    with Path(__file__).with_suffix(".tries").open("a") as file:
        file.write("x")
        return file.tell()
'''


def host_trace():
    trace = Trace()
    trace.op("aten::mm")
    return trace.text()


class Project:
    def __init__(self, tracevet):
        self.binary = tracevet
        self.folder = tracevet.folder
        self.machine = {"trace": host_trace()}
        self.environment = dict.fromkeys(INHERITED, "")
        self.scenario("my-pass", "record(rig).expect('op name=aten::mm count=1')")
        self.configure("")

    def configure(self, text="", run=""):
        table = f'[run]\nscenarios = ["mine"]\n{run}\n'
        (self.folder / "tracevet.toml").write_text(table + textwrap.dedent(text))

    def fit(self, backend, devices=1):
        self.machine |= {**MACHINES[backend], "devices": devices}

    def scenario(self, name, body, on_import="", **needs):
        file = self.folder / "mine" / f"{name.replace('-', '_')}.py"
        file.parent.mkdir(exist_ok=True)
        body = textwrap.indent(textwrap.dedent(body), "    ")
        file.write_text(f"{PRELUDE}\n{on_import}\n@scenario(**{needs})\ndef run(rig):\n{body}\n")

    def variables(self):
        return {
            **self.environment,
            "PYTHONPATH": os.pathsep.join(map(str, [STAND_IN, self.folder])),
            "STAND_IN": json.dumps(self.machine),
        }

    def __call__(self, *arguments):
        return self.binary(*arguments, env=self.variables())

    def command(self, *arguments, backend="cpu"):
        return ["run", "--python", sys.executable, "--backend", backend, *arguments]

    def run(self, *arguments, backend="cpu"):
        """Has `results`, by scenario, and their `statuses`."""
        return with_results(self(*self.command("--format", "json", *arguments, backend=backend)))

    def judge(self, *arguments):
        """With no Python to be found."""
        return with_results(self.binary("judge", "--format", "json", *arguments, env={"PATH": ""}))

    def start(self, *arguments, **variables):
        return subprocess.Popen(
            [self.binary.path, *self.command(*arguments)],
            cwd=self.folder,
            env={**os.environ, **self.variables(), **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        )

    def tries(self, name):
        file = self.folder / "mine" / f"{name.replace('-', '_')}.tries"
        return file.stat().st_size if file.exists() else 0

    def pid(self, name):
        file = self.folder / f"{name}.pid"
        wait_until(file.exists)
        return int(file.read_text())

    def assert_gone(self, *names):
        wait_until(lambda: not any(is_alive(self.pid(name)) for name in names))


def with_results(done):
    if done.out:
        done.results = {result["scenario"]: result for result in done.json["results"]}
        done.statuses = {name: result["status"] for name, result in done.results.items()}
        done.notices = [f"{each['severity']}: {each['message']}" for each in done.json["notices"]]
    return done


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def project(tracevet):
    return Project(tracevet)


@pytest.fixture
def flowless():
    """A trace whose one fault is an error of flow-paired."""
    trace = healthy()
    trace.remove(trace.all[0].start)
    return trace.text()
