"""The suite can fail: each fault of the soft device is caught as docs/soft-device.md says."""

import re
import shlex
import subprocess
import sys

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

# `--inject` takes one fault. With a scenario for each, all of them share one start of PyTorch.
UNDER_FAULT = '''"""{scenario}, under a fault."""
from tracevet.worker.scenario import load_scenario, scenario

@scenario()
def run(rig):
    from tracevet.soft.library import call

    call("soft_inject_fault", b"{fault}")
    load_scenario("{scenario}").run(rig)
'''


def signs_of(result):
    rules = {each["rule"] for each in result["findings"] if each["severity"] != "note"}
    return rules if result["status"] == "fail" else {result["status"]}


def test_the_page_lists_every_fault(tracevet):
    listed = re.findall(r"^[a-z-]+", tracevet("list", "faults").out, re.M)

    assert sorted(listed) == sorted(CATCHES)


def test_each_fault_is_caught_by_its_rule_or_expectation(tracevet):
    expected = {f"under-{fault}": sign for fault, (sign, _) in CATCHES.items() if fault != HANG}
    for fault, (_, scenario) in CATCHES.items():
        source = UNDER_FAULT.format(scenario=scenario, fault=fault)
        (tracevet.folder / f"under_{fault.replace('-', '_')}.py").write_text(source)

    done = tracevet("run", *expected, "--scenarios", ".", "--backend", "soft", "--format", "json")

    found = {each["scenario"]: signs_of(each) for each in done.json["results"]}
    assert done.status == 1
    assert {name: found[name] for name, sign in expected.items() if sign not in found[name]} == {}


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
    assert (faulty.status, signs_of(*faulty.json["results"])) == (1, {"flow-paired", "expectation"})


def test_the_script_of_the_page():
    [script] = blocks(PAGE, "python")

    table = subprocess.check_output([sys.executable, "-c", script], cwd=DOCS.parent / "python")

    assert b"soft_gemm_mm" in table
