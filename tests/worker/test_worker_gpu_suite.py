"""Executes every scenario on CUDA, ROCm and XPU stand-ins, so that no typo waits for hardware."""

import multiprocessing

import torch
from torch.profiler import ProfilerActivity, profile

from traces import healthy
from tracevet.worker.scenario import load_scenario, scenario_names

UNSUPPORTED = {
    "cuda": {"fork", "scope-metrics"},
    "rocm": {"fork", "scope-metrics", "event-sync", "teardown", "teardown-idle"},
    "xpu": {"fork", "event-sync", "teardown", "teardown-idle"},
}
# The real profiler does wrong here whatever the device, in a way that the worker itself sees.
FAILED = {"odd-paths", "export-stacks"}
# These ask the profiler itself for the device's work, which it has not seen here.
FAILED |= {"activity-types", "summary-annotations"}
CRASHES = "nested-profilers"
# Kineto reads its variables once in a process. These have no code of their own for any GPU.
NEED_NEW_KINETO = ("on-demand", "kineto-")


def profile_host(*, activities, **options):
    """Scenarios read the profiler's answers, so it is the real one, less the device."""
    assert activities
    return profile(activities=[ProfilerActivity.CPU], **options)


def run_all(gpu, folder):
    torch.set_num_threads(1)  # OpenMP would wait for threads that the fork left behind.
    replies = {}
    for name in scenario_names():
        if name.startswith(NEED_NEW_KINETO) or name == CRASHES:
            continue
        (folder / name).mkdir()
        ranks = load_scenario(name).ranks
        replies[name] = gpu.run(name, rank=ranks - 1, world_size=ranks, folder=folder / name)
    return replies


def in_child(function):
    """Scenarios rename their thread and define operators, which must not reach other tests."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(function()))
    child.start()
    sender.close()
    answer = receiver.recv()
    child.join()
    return answer


def test_every_scenario_runs_to_its_end_and_spells_its_expectations(gpu, check, tmp_path):
    gpu.profile.side_effect = profile_host
    gpu.backend["metrics_gates"] = []

    replies = in_child(lambda: run_all(gpu, tmp_path))

    early = {name: reply for name, reply in replies.items() if reply["outcome"] != "done"}
    assert {name: reply["outcome"] for name, reply in early.items()} == {
        **dict.fromkeys(UNSUPPORTED[gpu.backend["name"]], "unsupported"),
        "odd-kernel-names": "unsupported",
        **dict.fromkeys(FAILED, "failed"),
    }, "\n".join(reply.get("traceback") or reply["reason"] for reply in early.values())

    traces = [trace for reply in replies.values() for trace in reply["traces"]]
    assert all(trace["expect"] for trace in traces)
    specs = {spec for trace in traces for spec in trace["expect"]}
    # A misspelt expectation would give status 2.
    assert check(healthy(), *(f"--expect={spec}" for spec in specs)).status == 1
