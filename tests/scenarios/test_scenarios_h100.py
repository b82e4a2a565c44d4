"""What an H100 recorded under PyTorch 2.11.0+cu130, judged by today's rules and known failures.

The archive holds `run`, the folder of `tracevet run --backend cuda` without its retries and its
47 MB `buffer-overflow` trace, and `ordinary`, traces of everyday workloads.
"""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).parents[1] / "data/h100.tar.xz"


@pytest.fixture(autouse=True)
def unpacked(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)


def judge(tracevet, *options):
    done = tracevet("judge", "run", "--format", "json", *options)
    return done.status, {result["scenario"]: result for result in done.json["results"]}


def errors_of(result):
    return {finding["rule"] for finding in result["findings"] if finding["severity"] == "error"}


def test_the_shipped_entries_excuse_all_that_fails(tracevet):
    status, results = judge(tracevet)

    statuses = Counter(result["status"] for result in results.values())
    assert (status, statuses) == (0, {"pass": 38, "known-fail": 12, "unsupported": 7})


def test_the_defects_of_its_cuda_tracing_show(tracevet):
    status, results = judge(tracevet, "--no-known")

    assert status == 1
    assert errors_of(results["comma-locale"]) == {"json-number"}
    assert "wait_on_cuda_event_record_corr_id" in results["event-sync"]["reason"]
    assert "work under=aten::mm total" in results["summary-parity"]["reason"]


def test_no_scenario_that_passes_survives_the_loss_of_one_kernel(tracevet, tmp_path):
    _, before = judge(tracevet)
    damaged = set()
    for path in tmp_path.glob("run/cuda/*/trace.json"):
        if before[path.parent.name]["status"] != "pass":
            continue
        trace = json.loads(path.read_text())
        if kernels := [event for event in trace["traceEvents"] if event.get("cat") == "kernel"]:
            trace["traceEvents"].remove(kernels[len(kernels) // 2])
            path.write_text(json.dumps(trace))
            damaged.add(path.parent.name)

    _, after = judge(tracevet)

    assert len(damaged) > 20
    assert {name for name in damaged if after[name]["status"] != "fail"} == set()


def test_everyday_workloads_raise_no_false_alarm(tracevet):
    done = tracevet("check", "ordinary", "--format", "json")

    assert (done.status, len(done.json["traces"])) == (0, 9)
    warnings = {
        (Path(report["path"]).stem, finding["rule"])
        for report in done.json["traces"]
        for finding in report["findings"]
        if finding["severity"] == "warning"
    }
    assert warnings == set()
