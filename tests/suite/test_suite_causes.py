"""A run tells each cause once, however many scenarios it fails."""

import json
import re
import shlex
import subprocess
from xml.etree import ElementTree

import pytest

from traces import healthy

MANY = [f"my-{index:02}" for index in range(14)]
NATIVE = """
#include <unistd.h>
void fall_over(int* nowhere) { *nowhere = 1; }
void wait_for_ever(void) { for (;;) pause(); }
"""


def without_flows(launches):
    trace = healthy(launches)
    trace.remove(*(launch.finishes[0] for launch in trace.all))
    return trace.text()


def early_kernel():
    trace = healthy()
    trace.move(trace.all[1], -60)
    return trace.text()


def headlines(text):
    return re.findall(r"^(?:error|warning)\[([a-z-]+)\]", text, re.M)


@pytest.fixture
def one_bug(project):
    """Fails many scenarios, each by a rule and by an expectation. The last has the least trace."""
    for index, name in enumerate(MANY):
        launches = 20 - index
        spec = f"kernel flow=yes count={launches}"
        project.scenario(name, f"record(rig, {without_flows(launches)!r}).expect({spec!r})")
    return project


def test_one_bug_is_one_cause_in_each_format_for_people(one_bug):
    files = [f"--format={name}={name}" for name in ("markdown", "github", "junit", "json")]

    done = one_bug(*one_bug.command(*MANY, *files))

    read = {name: (one_bug.folder / name).read_text() for name in ("markdown", "github", "json")}
    assert done.status == 1
    assert headlines(done.out) == headlines(read["markdown"]) == ["flow-paired"]
    assert len(re.findall("^::error", read["github"], re.M)) == 1
    assert "7 of 7 device events" in done.out
    assert re.search(r"hit: +14 results on cpu: my-00, my-01", done.out)
    assert re.search(r"caused: +14 missed expectations", done.out)
    assert len(done.out.splitlines()) < 20
    assert len(done.err.splitlines()) < len(MANY)

    assert len(json.loads(read["json"])["results"]) == len(MANY)
    assert len(ElementTree.parse(one_bug.folder / "junit").findall(".//failure")) == len(MANY)
    verbose = one_bug("report", "json", "--verbose")
    assert sorted(headlines(verbose.out)) == ["expectation"] * 14 + ["flow-paired"] * 14

    [repeat] = re.findall(r"repeat: (.*)", done.out)
    again = one_bug(*shlex.split(repeat)[1:])
    assert (again.status, headlines(again.out)) == (1, ["flow-paired"])


def test_a_second_bug_is_a_second_cause_even_in_the_same_scenario(project):
    project.scenario("my-flows", f"record(rig, {without_flows(3)!r}).expect('kernel flow=yes')")
    project.scenario("my-both", f"record(rig, {without_flows(3)!r}).expect('copy count=1')")
    project.scenario("my-early", f"record(rig, {early_kernel()!r})")

    done = project(*project.command("my-*"))

    assert headlines(done.out) == ["flow-paired", "launch-before-work", "expectation"]
    assert "`copy count=1`" in done.out


def test_what_does_not_go_with_a_cause_is_not_folded_under_it(project):
    lossy = healthy()
    lossy.lose(lossy.all[1])
    project.scenario(
        "my-lost", f"record(rig, {lossy.text()!r}); raise ProfilerError('7 rows, not 8')"
    )
    project.scenario("my-rows", "record(rig); raise ProfilerError('3 rows, not 4')")
    project.scenario("my-other", f"record(rig, {healthy().text()!r}).expect('kernel count=9')")

    done = project(*project.command("my-*"))

    assert sorted(headlines(done.out)) == ["expectation", "fail", "launch-has-work"]


def test_diff_tells_seven_of_eight_from_none(project):
    for launches in (7, 1):
        project.scenario(
            "my-count", f"record(rig, {healthy(launches).text()!r}).expect('kernel count=8')"
        )
        project.run("my-count", "--out", f"found-{launches}")

    done = project("diff", "found-7", "found-1", "--select", "findings")

    assert (done.status, headlines(done.out)) == (1, ["expectation"])
    assert re.search("Only B fails.*found 1", done.out, re.S)


def test_a_healthy_run_prints_its_totals_and_some_progress(project):
    for name in MANY:
        project.scenario(name, "record(rig)")

    done = project(*project.command(*MANY))

    assert done.status == 0
    assert len(done.out.splitlines()) <= 4
    assert "14 pass" in done.out
    assert 4 <= len(re.findall(r"^\[ ?\d+/14\]", done.err, re.M)) < len(MANY)
    assert len(re.findall("^pass ", project("judge", "--verbose").out, re.M)) == len(MANY)


def test_diff_tells_what_one_run_broke_once(one_bug):
    one_bug.run(*MANY, "--out", "faulty")
    for index, name in enumerate(MANY):
        one_bug.scenario(name, f"record(rig, {healthy(20 - index).text()!r})")
    one_bug.run(*MANY, "--out", "sound")

    done = one_bug("diff", "sound", "faulty")

    assert (done.status, headlines(done.out)) == (1, ["flow-paired"])
    assert "Only B fails" in done.out
    assert len(done.out.splitlines()) < 40
    assert "Only A fails" in one_bug("diff", "faulty", "sound").out
    scopes = {
        each["scope"]
        for each in one_bug("diff", "sound", "faulty", "--format=json").json["differences"]
    }
    assert all(any(name in scope for scope in scopes) for name in MANY)


def test_fail_fast_stops_at_the_first_failure_that_is_not_known(project):
    for name in ("my-1", "my-2", "my-3"):
        project.scenario(name, "tries(); record(rig).expect('op count=2')")
    project.configure('[[known]]\ntest = "my-1"\ncode = "expectation"\nreason = "a bug"')

    done = project.run("my-?", "--fail-fast")

    assert (done.status, done.statuses) == (1, {"my-1": "known-fail", "my-2": "fail"})
    assert (done.json["complete"], project.tries("my-3")) == (False, 0)
    merged = project("report", "tracevet-out", "--format", "json")
    assert (merged.status, [gap["scenario"] for gap in merged.json["missing"]]) == (1, ["my-3"])
    assert project.run("my-1", "my-pass", "--fail-fast").json["complete"]


def test_a_crash_and_a_hang_show_native_frames_with_their_lines(project):
    (project.folder / "native.c").write_text(NATIVE)
    compile_it = ["c++", "-x", "c", "-g", "-shared", "-fPIC", "native.c", "-o", "libnative.so"]
    subprocess.run(compile_it, cwd=project.folder, check=True)
    load = (
        f"import ctypes, threading; native = ctypes.CDLL({str(project.folder / 'libnative.so')!r})"
    )
    project.scenario("my-crash", "native.fall_over(None)", on_import=load)
    project.scenario("my-same-crash", "native.fall_over(None)", on_import=load)
    project.scenario("my-other-crash", "ctypes.string_at(1)", on_import=load)
    in_thread = (
        "thread = threading.Thread(target=native.wait_for_ever); thread.start(); thread.join()"
    )
    project.scenario("my-hang", in_thread, on_import=load, time_limit=2)

    done = project(*project.command("my-*"))

    assert sorted(headlines(done.out)) == ["crash", "crash", "timeout"]
    assert re.search(r"fall_over at \S*native.c:3 \(libnative.so\)", done.out)
    assert re.search(r"hit: +2 results on cpu: my-crash, my-same-crash", done.out)
    assert "my_crash.py" in done.out
    assert re.search(r"wait_for_ever at \S*native.c:4", project.judge().results["my-hang"]["stack"])


def test_a_device_that_records_nothing_and_lacks_operators_is_told_so(project):
    complaint = "Could not run '{}' with arguments from the 'X' backend.\\n{}"
    lacks = f'raise NotImplementedError("{complaint}")'
    project.fit("cuda")
    project.scenario("my-gemm", "record(rig).expect('op name=aten::mm each kernel count=1')")
    project.scenario("my-copy", "record(rig).expect('copy count=2')")
    project.scenario("my-sum", lacks.format("aten::sum", "CPU: registered at x\\n" * 50))
    project.scenario("my-view", lacks.format("aten::view", ""))

    done = project(*project.command("my-*", backend="cuda"))

    first, second = re.findall(r"^error\[.*", done.out, re.M)
    assert "recorded no events, so it probably has no Kineto plugin" in first
    assert "lacks 2 operators: aten::sum, aten::view" in second
    assert "registered at" not in done.out
