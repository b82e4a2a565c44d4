"""The worker finds the soft device through its profile, and runs the scenarios on it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from soft_traces import BACKEND, Trace

import tracevet
from tracevet.worker.run import run

WORKER = "from tracevet.worker.main import main; main()"


def request_to_run(scenario, folder):
    places = {"folder": str(folder), "scratch": str(folder), "rank": 0, "world_size": 1}
    return {"action": "run", "scenario": scenario, "backend": BACKEND, **places}


def python(*arguments, **environment):
    subprocess.run(
        [sys.executable, "-c", *arguments],
        cwd=Path(tracevet.__file__).parents[1],
        env={**os.environ, **environment},
        check=True,
    )


def ask_worker(request, folder, **environment):
    (folder / "request").write_text(json.dumps({**request, "reply": str(folder / "reply")}))
    python(WORKER, folder / "request", **environment)
    return json.loads((folder / "reply").read_text())


@pytest.mark.parametrize(
    ("scenario", "kernels", "counter_events"),
    [("gemm", 8, 0), ("graph-replay", 20, 0), ("scope-config", 8, 0), ("scope-metrics", 8, 16)],
)
def test_a_scenario_records_a_sound_trace(scenario, kernels, counter_events, tmp_path):
    reply = run(request_to_run(scenario, tmp_path))

    assert reply["outcome"] == "done", reply["traceback"]
    trace = Trace().read(tmp_path / "trace.json")
    assert (len(trace.kernels), trace.breaches()) == (kernels, set())
    counters = [event["args"] for event in trace.events if event["ph"] == "C"]
    assert len(counters) == counter_events
    assert all(rise[metric] > 0 for rise in counters[::2] for metric in BACKEND["metrics"])


def test_a_worker_takes_its_fault_from_the_environment(tmp_path):
    ask_worker(request_to_run("gemm", tmp_path), tmp_path, TRACEVET_FAULT="lost-kernels")

    assert len(Trace().read(tmp_path / "trace.json").kernels) == 6


def test_the_probe_gives_the_reason_for_having_no_device(tmp_path):
    reply = ask_worker({"action": "probe", "backends": [BACKEND]}, tmp_path, CXX="absent++")

    [found] = reply["backends"]
    assert not found["available"]
    assert "absent++, which is not installed" in found["reason"]


def test_a_process_exits_cleanly_with_kernels_queued():
    python(
        "import torch, tracevet.soft; "
        "x = torch.randn(512, 512, device='soft'); [x @ x for _ in range(50)]"
    )
