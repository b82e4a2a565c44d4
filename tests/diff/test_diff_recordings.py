"""Real recordings of one workload, each from a process of its own, and real runs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from doc_samples import run_commands
from product_traces import products, without_flow_starts, write

PACKAGE_ROOT = Path(__file__).parents[2] / "python"

TRAINING = """
import sys, threading
import torch, tracevet.soft
from torch.profiler import ProfilerActivity, _ExperimentalConfig, profile, record_function

def train(model):
    for _ in range(3):
        with record_function("step"):
            model.zero_grad()
            loss = model(torch.randn(8, 32).to(model[0].weight.device)).sum()
            loss.backward()
            loss.item()

def record(name, devices, **options):
    layers = lambda: [torch.nn.Linear(32, 32), torch.nn.ReLU(), torch.nn.Linear(32, 4)]
    models = [torch.nn.Sequential(*layers()).to(device) for device in devices]
    threads = [threading.Thread(target=train, args=[model]) for model in models[1:]]
    activities = [ProfilerActivity.CPU, ProfilerActivity.PrivateUse1]
    with profile(activities=activities, with_stack=True, record_shapes=True, **options) as recorded:
        for thread in threads:
            thread.start()
        train(models[0])
        for thread in threads:
            thread.join()
    recorded.export_chrome_trace(f"{name}-{sys.argv[1]}.json")

# PyTorch records no memory when it follows all threads.
record("memory", ["cpu"], profile_memory=True)
all_threads = _ExperimentalConfig(profile_all_threads=True)
record("threads", ["soft", "soft", "cpu"], experimental_config=all_threads)
"""


def test_two_recordings_with_stacks_shapes_memory_and_threads_do_not_differ(tracevet, tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(PACKAGE_ROOT)}
    for side in "ab":
        command = [sys.executable, "-c", TRAINING, side]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    threads = "--expect=annotation name=step count=9 rows=3"
    assert tracevet("check", "threads-a.json", "--ignore=*", threads).status == 0
    for name, aspects in {"memory": ["memory"], "threads": ["stacks", "flows", "work"]}.items():
        pair = (f"{name}-a.json", f"{name}-b.json")
        done = tracevet("diff", *pair)
        assert done.status == 0, done.out
        # With nothing to compare in an aspect, the status would be 2.
        for aspect in aspects:
            assert tracevet("diff", *pair, "--select", aspect).status == 0


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture
def run(tracevet, runs):
    """The folder of a run of one scenario, which is made once."""

    def folder(name, *options):
        if not (runs / name).exists():
            done = tracevet("run", "gemm", "--out", runs / name, *options)
            assert done.status in (0, 1), done.err
        return runs / name

    return folder


@pytest.fixture
def healthy(run):
    return run("healthy", "--backend", "soft")


@pytest.fixture
def faulty(run):
    return run("faulty", "--backend", "soft", "--inject", "kernel-no-flow")


def test_the_manuals_commands(tracevet, runs):
    write(runs / "before.json", products())
    write(runs / "after.json", without_flow_starts(products()))
    run_commands("diff.md", tracevet, runs)  # It makes the runs that the tests below use.


def test_two_runs_of_one_scenario_do_not_differ(tracevet, healthy, run):
    done = tracevet("diff", healthy, run("again", "--backend", "soft"), "--format", "json")
    assert (done.status, done.json["differences"], done.json["notes"]) == (0, [], [])


def differences(done):
    return {
        (one["scope"], one["subject"]): (one["a"], one["b"]) for one in done.json["differences"]
    }


def test_a_change_is_traced_from_status_to_flows(tracevet, healthy, faulty):
    done = tracevet("diff", healthy, faulty / "results.json", "--format", "json")
    found = differences(done)
    assert done.status == 1
    assert found["gemm on soft", "status"] == ("pass", "fail")
    assert found["gemm on soft", "flow-paired"] == ("none", "error")
    assert found["gemm on soft", "kernels that finish a flow"][1].startswith("0 of ")
    assert {one["aspect"] for one in done.json["differences"]} == {"statuses", "findings", "flows"}


def test_a_moved_run_is_compared_by_the_traces_that_it_holds(tracevet, healthy, tmp_path):
    moved = shutil.copytree(healthy, tmp_path / "moved")
    done = tracevet("diff", healthy, moved, "--format", "json")
    assert (done.status, done.json["notes"]) == (0, [])

    trace = moved / "soft/gemm/trace.json"
    trace.write_text(trace.read_text().replace('"upload"', '"send"'))
    found = differences(tracevet("diff", healthy, moved, "--format", "json"))
    assert found["gemm on soft", "annotation send"] == (0, 1)


def test_results_alone_are_compared_with_a_note(tracevet, healthy, faulty, tmp_path):
    # These results were set aside before a later run replaced the traces beside them.
    later = shutil.copytree(healthy, tmp_path / "later")
    shutil.copy(faulty / "results.json", later / "before.json")
    done = tracevet("diff", later / "before.json", later, "--format", "json")
    assert {one["aspect"] for one in done.json["differences"]} == {"statuses", "findings"}
    assert "only the findings of 1 trace" in done.json["notes"][0]


def test_runs_on_two_back_ends_are_paired_by_scenario(tracevet, healthy, run):
    found = differences(tracevet("diff", run("cpu", "--backend", "cpu"), healthy, "--format=json"))
    assert {scope for scope, _ in found} == {"gemm on cpu and soft"}
    assert found["gemm on cpu and soft", "gemm kernels under aten::mm"][0] == 0


def test_a_result_that_only_one_run_has(tracevet, healthy, tmp_path):
    results = json.loads((healthy / "results.json").read_text())
    results["results"][0]["scenario"] = "other"
    (tmp_path / "other.json").write_text(json.dumps(results, sort_keys=True))
    assert differences(tracevet("diff", healthy, "other.json", "--format", "json")) == {
        ("gemm on soft", "status"): ("pass", "absent"),
        ("other on soft", "status"): ("absent", "pass"),
    }


def test_what_an_expectation_measured_is_no_difference(tracevet, healthy, tmp_path):
    results = json.loads((healthy / "results.json").read_text())
    for name, tids in {"a": [7], "b": [81234], "c": [5, 6]}.items():
        missed = [{"spec": f"op tid={tid} dur>{tid}000ns", "met": False} for tid in tids]
        results["results"][0]["traces"][0]["expectations"] = missed
        (tmp_path / f"{name}.json").write_text(json.dumps(results))
    assert tracevet("diff", "a.json", "b.json").status == 0
    assert differences(tracevet("diff", "a.json", "c.json", "--format", "json")) == {
        ("gemm on soft", "expectation `op tid=* dur>*ns`"): ("missed", "2 missed")
    }


def test_a_run_is_not_compared_with_a_trace(tracevet, healthy):
    assert tracevet("diff", healthy / "soft/gemm/trace.json", healthy).refused("two runs")
