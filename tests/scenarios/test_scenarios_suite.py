"""The whole suite on the real PyTorch. It is run once, so one test asks all there is to ask."""

import json
import re

import tomllib
import torch

from doc_samples import DOCS
from synthetic_xpu import METRICS, synthetic_xpu

PAGE = (DOCS / "scenarios.md").read_text()
BACKENDS = ("cpu", "soft", "cuda-sim")
GROUPS = {"all": BACKENDS, "devices": BACKENDS[1:], "xpu-sim": (), "older": ()}
# Each scenario, and the back ends that can run it.
RUNS_ON = {
    name: GROUPS.get(where, (where,))
    for name, where in re.findall(
        r"^\| `([a-z-]+)` \| (all|devices|cpu|soft|cuda-sim|xpu-sim|older) \|", PAGE, re.M
    )
}
DEFECTS_OF_2_14 = {
    "annotations-dispatch",
    "annotations-threads",
    "export-python-memory",
    "export-stacks",
    "nested-profilers",
    "odd-group-names",
    "memory-threads",
    "odd-file-names",
    "odd-kwargs",
    "odd-metadata",
    "odd-names",
    "odd-paths",
    "python-custom-op",
    "python-generated",
}
RACES = {("cuda-sim", "teardown-idle")}


def having(report, *statuses):
    results = report["results"]
    return {(each["backend"], each["scenario"]) for each in results if each["status"] in statuses}


def test_the_page_lists_every_scenario(tracevet):
    listed = re.findall(r"^[a-z-]+", tracevet("list", "scenarios").out, re.M)

    assert sorted(listed) == sorted(RUNS_ON)


def test_the_page_of_defects_has_every_shipped_entry():
    page = (DOCS / "defects.md").read_text()
    entries = tomllib.loads((DOCS.parent / "known-failures.toml").read_text())["known"]

    assert set(re.findall(r"^\| `([a-z-]+)` \|", page, re.M)) == {each["test"] for each in entries}
    assert [each["link"] for each in entries if each.get("link", "") not in page] == []


def test_the_suite_is_green_but_for_the_known_defects(tracevet):
    done = tracevet("run", "--format=json", "--format=text=log", env={"CUDA_VISIBLE_DEVICES": ""})

    assert done.status == 0, (tracevet.folder / "log").read_text()
    unexcused = tracevet("judge", "--no-known", "--format", "json").json
    defects = having(done.json, "known-fail") - RACES
    assert having(unexcused, "fail", "crash") - RACES == defects
    if torch.__version__.startswith("2.14."):
        assert defects == {
            ("cuda-sim", "event-sync"),
            ("cuda-sim", "odd-kernel-names"),
            ("soft", "odd-kernel-names"),
            ("cpu", "on-demand-memory"),
            ("cpu", "on-demand-options"),
            *((each, name) for each in BACKENDS for name in DEFECTS_OF_2_14),
        }
        assert {each["severity"] for each in done.json["notices"]} <= {"note"}
        assert_all_ran_that_can(done.json)
        passed = {name for backend, name in having(done.json, "pass") if backend == "soft"}
        assert_synthetic_xpu_traces_pass(tracevet, passed - {"event-sync", "stream-sync"})


def assert_all_ran_that_can(report):
    able = {(backend, name) for name, backends in RUNS_ON.items() for backend in backends}
    differences = able ^ (having(report, "pass", "known-fail") | RACES)
    # These depend on the machine: on its locales, and on its having no GPU.
    assert {name for _, name in differences} <= {"comma-locale", "fork"}


def assert_synthetic_xpu_traces_pass(tracevet, scenarios):
    """The soft device's traces, recast in XPU's shape, must meet the same expectations."""
    out = tracevet.folder / "tracevet-out"
    for record in (out / "soft" / name / "record.json" for name in scenarios):
        text = record.read_text()
        for counter, metric in METRICS.items():
            text = text.replace(f"arg.{counter}>", f"arg.{metric}>")
        recorded = json.loads(text)
        for trace in recorded["traces"]:  # What the run knew is of the traces as they were.
            trace |= {"session": None, "journal": None, "warnings_fail": False}
        record.write_text(json.dumps(recorded))
        for trace in set(record.parent.glob("*.json")) - {record}:
            trace.write_text(json.dumps(synthetic_xpu(json.loads(trace.read_bytes()))))

    judged = tracevet("judge", "--format=json", "--format=text=log")

    assert judged.status == 0, (tracevet.folder / "log").read_text()
    traces = [trace for result in judged.json["results"] for trace in result["traces"]]
    assert sum(trace["backend"] == "xpu" for trace in traces) > len(scenarios)
