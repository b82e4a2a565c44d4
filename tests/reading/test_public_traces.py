"""Real traces, from 2021 to 2026."""

import gzip
import json
import random

import pytest

ERRORS = {
    "rocm/mi300x-sglang-dsr1-decode-graph": {"flow-paired": 1},
    "rocm/mi300x-sglang-qwen3-8b-decode-graph": {"flow-paired": 1},
    "rocm/vllm-decode-full-graph": {"flow-paired": 1},
    "rocm/vllm-piecewise-graph": {"flow-paired": 25},
}
INVALID = "cpu/windows-2023-invalid-json"


def load(shared, name):
    return json.loads(gzip.decompress((shared / f"traces/{name}.json.gz").read_bytes()))


def test_every_verdict_and_back_end(tracevet, shared):
    reports = tracevet("check", ".", "--format", "json", cwd=shared / "traces").json["traces"]
    assert len(reports) == len(list(shared.glob("traces/**/*.json.gz")))
    for report in reports:
        name = report["path"].removeprefix("./").removesuffix(".json.gz")
        errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
        assert report["backend"] == name.split("/")[0]
        if name == INVALID:
            assert [(e["rule"], e["examples"][0]["line"]) for e in errors] == [
                ("json-syntax", 37167)
            ]
        else:
            assert {e["rule"]: e["count"] for e in errors} == ERRORS.get(name, {}), name


@pytest.mark.parametrize(
    "name",
    [
        "cuda/a100-2024-nccl-metadata-rank0",
        "cuda/b200-2026-eager-nccl-rank0",
        "rocm/mi300x-resnet-rccl-rank0",
    ],
)
@pytest.mark.parametrize(
    ("lost", "rule"),
    [("kernel", "launch-has-work"), ("launch", "work-has-launch"), ("flow", "flow-paired")],
)
def test_one_lost_event_is_found(check, shared, name, lost, rule):
    trace = load(shared, name)
    events = trace["traceEvents"]
    kernels = sorted((e for e in events if e.get("cat") == "kernel"), key=lambda e: e["ts"])
    middle = kernels[len(kernels) // 3 : 2 * len(kernels) // 3]
    correlation = random.Random(lost).choice(middle)["args"]["correlation"]

    def part_of(event):
        if event.get("cat") == "ac2g" and event["id"] == correlation:
            return {"flow", "launch"} if event["ph"] == "s" else {"kernel"}
        if event.get("args", {}).get("correlation") == correlation:
            return {"kernel"} if event["cat"] == "kernel" else {"launch"}
        return set()

    trace["traceEvents"] = [event for event in events if lost not in part_of(event)]
    assert check(json.dumps(trace)).of("error") == {rule: 1}


def test_kernel_counts_and_times_are_the_traces_own(tracevet, shared):
    name = "cuda/v100-2024-ns-resolution"
    expected = {}
    for event in load(shared, name)["traceEvents"]:
        if event.get("cat") == "kernel":
            count, total = expected.get(event["name"], (0, 0))
            expected[event["name"]] = count + 1, total + round(event["dur"] * 1000)
    shown = tracevet("kernels", shared / f"traces/{name}.json.gz", "--format", "json").json
    found = {}
    for kernel in shown["kernels"]:
        count, total = found.get(kernel["name"], (0, 0))
        found[kernel["name"]] = count + kernel["count"], total + kernel["total_ns"]
    assert found == expected != {}
