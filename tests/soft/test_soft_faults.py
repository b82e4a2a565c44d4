"""Each fault does the damage that it claims, in a small workload."""

import faulthandler
import multiprocessing
import signal

import pytest
import torch
from soft_traces import PROFILE, captured, names, record
from torch.profiler import record_function

# The rule that each fault breaks.
BREACHES = {
    "graph-launch-no-flow": "flow-paired",
    "kernel-no-flow": "flow-paired",
    "lost-kernels": "launch-has-work",
    "lost-replays": "launch-has-work",
    "lost-launches": "work-has-launch",
    "buffer-overflow": "launch-has-work",
    "duplicate-kernels": "correlation-unique",
    "device-clock-early": "launch-before-work",
    "device-clock-late": "sync-after-work",
    "call-clock-early": "external-id",
    "zero-timestamps": "ts-in-window",
    "inflated-durations": "dur-plausible",
    "reused-correlation": "correlation-unique",
    "stale-external-id": "external-id",
    "wrong-stream": "row-identity",
    "wrong-device": "row-identity",
    "blank-names": "name-intact",
}
# Faults that only a known answer shows: what to count in a second recording, and how many remain.
MISCOUNTS = {
    "lost-copies": (lambda trace: trace.of("gpu_memcpy"), 0),
    "lost-annotations": (lambda trace: trace.of("gpu_user_annotation"), 0),
    "no-device-events": (lambda trace: trace.kernels, 0),
    "zero-durations": (lambda trace: [each for each in trace.kernels if each["dur"] > 0], 0),
    "leak-into-next": (lambda trace: trace.kernels, 20),
    "records-only-once": (lambda trace: trace.kernels, 0),
}
# How the process ends: None while it is still running.
ENDINGS = {"crash-on-stop": -signal.SIGSEGV, "hang-on-stop": None}


def inject(fault):
    from tracevet.soft.library import call

    call("soft_inject_fault", fault.encode())


def small_trace():
    """Eight products, two replays of a ninth, and a copy."""
    matrix = torch.randn(256, 256, device="soft")
    graph = captured(lambda: matrix @ matrix)
    with record() as trace, record_function("all"):
        for _ in range(8):
            matrix @ matrix
        graph.replay()
        graph.replay()
        matrix.cpu()
    return trace


def test_the_profile_the_device_and_these_tests_list_the_same_faults():
    with pytest.raises(RuntimeError, match="no fault 'typo'; it has ") as refusal:
        inject("typo")

    assert str(refusal.value).split("it has ")[1].split(", ") == list(PROFILE["faults"])
    assert {*BREACHES, *MISCOUNTS, *ENDINGS} == set(PROFILE["faults"])


def test_the_workload_is_sound_without_a_fault():
    small_trace()
    trace = small_trace()

    assert trace.breaches() == set()
    assert names(trace.kernels) == ["soft_gemm_mm"] * 10
    assert all(len(select(trace)) != count for select, count in MISCOUNTS.values())


@pytest.mark.parametrize("fault", BREACHES)
def test_a_fault_breaks_its_rule(fault):
    inject(fault)
    trace = small_trace()

    assert BREACHES[fault] in trace.breaches()
    assert trace.header["soft_fault"] == fault


@pytest.mark.parametrize("fault", MISCOUNTS)
def test_a_fault_changes_a_known_count(fault):
    select, count = MISCOUNTS[fault]
    inject(fault)
    small_trace()

    assert len(select(small_trace())) == count


@pytest.mark.parametrize("fault", ENDINGS)
def test_a_fault_strikes_as_the_profiler_stops(fault):
    forks = multiprocessing.get_context("fork")
    stopping = forks.Event()

    def victim():
        faulthandler.disable()
        inject(fault)
        with record():
            stopping.set()

    child = forks.Process(target=victim)
    child.start()
    try:
        assert stopping.wait(30)
        child.join(2 if ENDINGS[fault] is None else 30)
        assert child.exitcode == ENDINGS[fault]
    finally:
        child.kill()
