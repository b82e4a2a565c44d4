"""Records and reads traces of the soft device."""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import tomllib
import torch
from torch.profiler import ProfilerActivity

ROOT = Path(__file__).parents[2]
BINARY = Path(os.environ.get("TRACEVET", ROOT / "build/dev/tracevet")).absolute()
PROFILE = tomllib.loads((ROOT / "backends/soft.toml").read_text())
BACKEND = {"name": "soft", **PROFILE["torch"]}
ACTIVITIES = [ProfilerActivity.CPU, ProfilerActivity.PrivateUse1]
MILLISECOND = 1_000_000  # In the cycles of `_sleep`.


def end(event):
    return event["ts"] + event["dur"]


def arg(event, name):
    return event["args"].get(name)


def names(events):
    return [event["name"] for event in events]


class Trace:
    def read(self, path):
        self.text = Path(path).read_text()
        self.header = json.loads(self.text, parse_float=Decimal)
        events = self.header.pop("traceEvents")
        self.events = sorted(events, key=lambda event: event["ts"])
        self.ops, self.calls = self.of("cpu_op"), self.of("privateuse1_runtime")
        self.kernels, self.work = self.of("kernel"), self.of("kernel", "gpu_memcpy", "gpu_memset")
        return self

    def export(self, profiler):
        with tempfile.TemporaryDirectory() as folder:
            profiler.export_chrome_trace(f"{folder}/trace.json")
            return self.read(f"{folder}/trace.json")

    def of(self, *categories):
        return [event for event in self.events if event.get("cat") in categories]

    def breaches(self):
        """The rules under which `tracevet check` finds an error or a warning."""
        command = [BINARY, "check", "-", "--format", "json"]
        done = subprocess.run(command, input=self.text, capture_output=True, text=True, check=False)
        [report] = json.loads(done.stdout)["traces"]
        assert report["backend"] == "soft"
        return {each["rule"] for each in report["findings"] if each["severity"] != "note"}


@contextmanager
def record(activities=ACTIVITIES, **options):
    """Yields a trace that is filled in when the block ends."""
    trace = Trace()
    torch.soft.synchronize()
    with torch.profiler.profile(activities=activities, **options) as trace.profiler:
        yield trace
    trace.export(trace.profiler)


def captured(workload):
    graph = torch.soft.SoftGraph()
    with torch.soft.graph(graph):
        workload()
    return graph
