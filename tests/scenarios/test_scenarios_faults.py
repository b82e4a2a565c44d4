"""The suite can fail: each fault of the soft device is caught as docs/soft-device.md says."""

import re
import shlex
import subprocess
import sys
from fnmatch import fnmatch

import pytest
import tomllib

from doc_samples import DOCS, blocks

PAGE = "soft-device.md"
ROWS = re.findall(r"^\| `([a-z-]+)` \| `([a-z-]+)` \| (.+) \|$", (DOCS / PAGE).read_text(), re.M)
# For each fault: the rule or status that shows it, and the scenario in which it does.
CATCHES = {
    fault: (sign, scenario)
    for sign, scenario, faults in ROWS
    for fault in re.findall("`(.+?)`", faults)
}
HANG = "hang-on-stop"
# Kineto's CUDA code drops what these put outside the recording, which then seems lost.
OUT_OF_WINDOW = "*-clock-*", "inflated-durations", "zero-timestamps"
LOST = {"launch-has-work", "work-has-launch"}

# With a scenario for each fault, all of them share one start of PyTorch.
UNDER_FAULT = '''"""{scenario}, under a fault."""
from tracevet import softdev
from tracevet.worker.scenario import load_scenario, scenario

@scenario()
def run(rig):
    softdev.attach_tracer("{fault}")
    load_scenario("{scenario}").run(rig)
'''


def signs_of(result):
    rules = {each["rule"] for each in result["findings"] if each["severity"] != "note"}
    return rules if result["status"] == "fail" else {result["status"]}


def test_the_page_lists_every_fault(tracevet):
    listed = re.findall(r"^[a-z-]+", tracevet("list", "faults").out, re.M)

    assert sorted(listed) == sorted(CATCHES)


@pytest.mark.parametrize("backend", ["soft", "cuda-sim"])
def test_each_fault_is_caught_by_its_rule_or_expectation(tracevet, backend):
    profile = tomllib.loads((DOCS.parent / f"backends/{backend}.toml").read_text())
    expected = {}
    for fault in set(profile["torch"].get("faults", CATCHES)) - {HANG}:
        sign, scenario = CATCHES[fault]
        may_be_lost = backend != "soft" and any(fnmatch(fault, each) for each in OUT_OF_WINDOW)
        expected[f"under-{fault}"] = {sign, *LOST} if may_be_lost else {sign}
        source = UNDER_FAULT.format(scenario=scenario, fault=fault)
        (tracevet.folder / f"under_{fault.replace('-', '_')}.py").write_text(source)

    done = tracevet("run", *expected, "--scenarios", ".", "--backend", backend, "--format", "json")

    found = {each["scenario"]: signs_of(each) for each in done.json["results"]}
    assert done.status == 1
    assert {name: found[name] for name in expected if not expected[name] & found[name]} == {}


def test_the_scenarios_of_a_busy_device_can_fail(tracevet):
    names = ["annotations-device", "busy-steps", "busy-stop", "stream-sync", "summary-annotations"]

    done = tracevet("run", *names, "--inject", "lost-kernels", "--format", "json")

    missed = [each["scenario"] for each in done.json["results"] if "expectation" in signs_of(each)]
    assert missed == names


def test_several_faults_act_together(tracevet):
    faults = "kernel-no-flow,blank-names"

    done = tracevet("run", "exact-count", "--inject", faults, "--format", "json")

    [result] = done.json["results"]
    assert signs_of(result) >= {"flow-paired", "name-intact"}
    assert (done.json["fault"], f"--inject {faults}" in result["repeat"]) == (faults, True)
    assert tracevet("run", "--inject", "lost-kernels,typo").refused("fault 'typo'")
    assert tracevet("run", "--inject", faults, "--backend", "cuda-sim").refused("kernel-no-flow")


def test_a_hang_costs_the_whole_suite_one_time_limit(tracevet):
    done = tracevet("run", "--inject", HANG, "--timeout", 2, "--format", "json")

    first, *rest = (each["status"] for each in done.json["results"])
    assert (done.status, first, set(rest)) == (1, CATCHES[HANG][0], {"skip"})
    assert tracevet("judge", "--format", "json").json["results"][1]["status"] == "skip"


def test_the_commands_of_the_page(tracevet):
    sound, faulty = (
        tracevet(*shlex.split(line, comments=True)[1:], "--format", "json")
        for line in blocks(PAGE, "sh")[0].splitlines()
    )

    assert (sound.status, signs_of(*sound.json["results"])) == (0, {"pass"})
    assert faulty.status == 1
    assert signs_of(*faulty.json["results"]) == {"flow-paired", "device-records", "expectation"}


def test_the_script_of_the_page():
    [script] = blocks(PAGE, "python")

    table = subprocess.check_output([sys.executable, "-c", script], cwd=DOCS.parent / "python")

    assert b"soft_gemm_mm" in table
