"""Tries what the scenarios expect of GPUs on recorded traces, and on synthetic ones for XPU.

A recorded trace is of another workload, so each case picks the expectations that fit it and swaps
their first clause, which counts the scenario's own operators, for one that counts the trace's.
"""

import json

import pytest

from synthetic_xpu import synthetic_xpu
from traces import Trace
from tracevet.worker.scenario import load_scenario

A100, MI300X = "cuda/a100-2024-nccl-metadata-rank0", "rocm/mi300x-resnet-rccl-rank0"
REGION = "op name='Torch-Compiled Region*' count=1"
FORWARD = "annotation name=DistributedDataParallel.forward count=3"

# The trace, the scenario, words of the expectations to try, and their new first clause.
CASES = [
    ("cuda/a100-2024-event-sync-multistream", "gemm", "class=gemm", "op name=aten::mm count=3"),
    ("cuda/gp100-2023-gpu-annotations", "gemm", "class=gemm", "op name=aten::mm count=25"),
    ("rocm/mi300x-torch-compile", "gemm", "class=gemm", "op name=aten::mm count=7"),
    ("rocm/mi250-minitoy-train-rocm62", "gemm", "class=copy", "op name=aten::_to_copy count=2"),
    (A100, "exact-count", "each kernel", "op name=aten::neg count=6"),
    (A100, "convolution", "class=conv", "op name=aten::convolution count=159"),
    (A100, "convolution", "class=conv", "op name=aten::convolution_backward count=159"),
    (MI300X, "convolution", "class=conv", "op name=aten::convolution count=117"),
    (MI300X, "convolution", "class=conv", "op name=aten::convolution_backward count=60"),
    (
        "rocm/mi300x-sdpa",
        "attention",
        "each",
        "op name=aten::scaled_dot_product_attention count=10",
    ),
    ("cuda/a100-2024-torch-compile", "compile", "triton_*", REGION),
    ("rocm/mi300x-torch-compile", "compile", "class=gemm", REGION),
    (A100, "all-reduce", "class=collective", "op name=c10d::allreduce_ count=15"),
    (MI300X, "all-reduce", "class=collective", "op name=c10d::allreduce_ count=6"),
    (A100, "collectives", "c10d::broadcast_", "op name=c10d::broadcast_ count=6"),
    (MI300X, "collectives", "c10d::broadcast_", "op name=c10d::broadcast_ count=6"),
    (A100, "ddp", "DistributedDataParallel", FORWARD),
    (MI300X, "ddp", "DistributedDataParallel", FORWARD),
    (A100, "ddp", "Optimizer.step", None),
    (MI300X, "ddp", "Optimizer.step", None),
    ("cuda/a100-2024-event-sync-multistream", "event-sync", "Wait Event", "call name=*WaitEvent"),
    (
        "cuda/a100-2024-event-sync-multistream",
        "event-sync",
        "Event Sync",
        "call arg.correlation=54",
    ),
]


@pytest.fixture
def expectations_of(gpu):
    def run(scenario):
        reply = gpu.run(scenario, world_size=load_scenario(scenario).ranks)
        assert reply["outcome"] == "done", reply["traceback"]
        return reply["traces"][0]["expect"]

    return run


@pytest.fixture
def misses(check):
    def judge(trace, specs):
        assert specs
        report = check(trace, *(f"--expect={spec}" for spec in specs))
        return [each["message"] for each in report.findings if each["rule"] == "expectation"]

    return judge


def recorded(shared, name):
    return (shared / "traces" / f"{name}.json.gz").read_bytes()


def rescoped(spec, scope):
    return " each ".join([scope, *spec.split(" each ")[1:]]) if scope else spec


@pytest.mark.parametrize(
    ("gpu", "trace", "scenario", "words", "scope"),
    [(case[0].split("/")[0], *case) for case in CASES],
    indirect=["gpu"],
)
def test_a_recorded_trace_meets_them(
    shared, expectations_of, misses, trace, scenario, words, scope
):
    specs = {rescoped(spec, scope) for spec in expectations_of(scenario) if words in spec}

    assert misses(recorded(shared, trace), specs) == []


@pytest.mark.parametrize(
    ("gpu", "trace", "missed"),
    [("cuda", "b300-2026-sglang-dsr1-decode-graph", 0), ("rocm", "vllm-decode-full-graph", 2)],
    indirect=["gpu"],
)
def test_graph_replay_catches_the_recorded_launch_that_starts_no_flow(
    shared, gpu, expectations_of, misses, trace, missed
):
    mixed = [spec for spec in expectations_of("graph-replay") if "name=mixed" in spec]
    specs = [spec.split(" each ", 1)[1] for spec in mixed]

    assert len(misses(recorded(shared, f"{gpu.backend['name']}/{trace}"), specs)) == missed


# tests/scenarios tries the rest on XPU's shape. The soft device has no collectives or Inductor.
@pytest.mark.parametrize("gpu", ["xpu"], indirect=True)
def test_a_synthetic_xpu_trace_meets_those_of_all_reduce(expectations_of, misses):
    trace = Trace("soft", distributedInfo={"backend": "xccl", "rank": 0, "world_size": 2})
    for _ in range(4):
        launch = trace.launch("oneccl_allreduce_pcie<float>", op="c10d::allreduce_")
        launch.call["cat"] = "privateuse1_runtime"
        start = launch.op["ts"]
        trace.annotation("xccl:all_reduce", start + 2, 40)
        trace.slice("collective_comm", "xccl::allreduce", start + 5, 30, Communicator_id=1)
    synthetic = json.dumps(synthetic_xpu(json.loads(trace.text())))

    assert misses(synthetic, expectations_of("all-reduce")) == []


@pytest.mark.parametrize("gpu", ["xpu"], indirect=True)
def test_a_synthetic_xpu_trace_meets_those_of_compile(expectations_of, misses):
    trace = Trace("soft")
    for _ in range(4):
        trace.op("Torch-Compiled Region: 0/0", trace.now - 5, 190)
        fused = "triton_poi_fused_relu_sin_0"
        for launch in (trace.launch("gemm_kernel"), trace.launch(fused, op=fused)):
            launch.call["cat"] = "privateuse1_runtime"
    synthetic = json.dumps(synthetic_xpu(json.loads(trace.text())))

    assert misses(synthetic, expectations_of("compile")) == []
