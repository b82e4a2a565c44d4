"""Recordings that PyTorch saved both as JSON and in Perfetto's format."""

import gzip
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from perfetto_packets import offsets_in

MAKER = Path(__file__).parents[1] / "support/monitor_pairs.py"
PROBLEMS = {
    "everything": set(),
    "graphs": set(),
    "real_host": set(),
    "adjacent_operators": set(),
    "crossing_operators": {"slice-nesting"},
    "lost_kernel": {"launch-has-work"},
    "lost_launch": {"work-has-launch"},
    "early_kernel": {"launch-before-work"},
    "late_kernel": {"sync-after-work"},
    "zero_time": {"ts-in-window"},
    "unlisted_launch": {"flow-paired"},
    "shared_correlation": {"correlation-unique", "launch-has-work"},
    "annotation_misses_work": {"device-annotation"},
    "short_replay": {"launch-has-work"},
}


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    if not find_spec("torch") or not find_spec("numpy"):
        pytest.skip("it takes PyTorch and NumPy to write the pairs")
    folder = tmp_path_factory.mktemp("pairs")
    subprocess.run([sys.executable, MAKER, folder], check=True)
    return folder


def without_places(findings):
    """And without the total of all events, as only JSON has flows that lead nowhere."""
    return [
        (
            *(one[key] for key in ("rule", "code", "severity")),
            re.sub(r" of \d+ events", "", one["message"]),
            [example["text"] for example in one["examples"]],
        )
        for one in findings
    ]


@pytest.mark.parametrize("name", PROBLEMS)
def test_both_get_the_same_findings_and_do_not_differ(pairs, check, tracevet, name):
    files = pairs / f"{name}.json", pairs / f"{name}.pftrace"
    text, binary = (check(file.read_bytes()) for file in files)
    assert {*text.of("error"), *text.of("warning")} == PROBLEMS[name]
    assert without_places(binary.findings) == without_places(text.findings)
    assert binary.json["backend"] == text.json["backend"]
    done = tracevet("diff", *files)
    assert done.status == 0, done.out


def test_diff_sees_a_change_across_formats(pairs, tracevet):
    files = pairs / "lost_launch.json", pairs / "lost_kernel.pftrace"
    differences = tracevet("diff", *files, "--format", "json").json["differences"]
    assert {"work", "calls", "findings"} <= {one["aspect"] for one in differences}


@pytest.mark.parametrize("name", ["everything", "graphs", "real_host"])
def test_both_have_the_same_slices(pairs, tracevet, name):
    only_in_one = {"shared memory", "dynamic shared memory", "copy kind", "src kind", "dst kind"}
    only_in_one |= {"flags", "host process", "host thread"}

    def slices(suffix):
        path = (pairs / name).with_suffix(suffix)
        events = tracevet("events", path, "event", "--format", "json").json["events"]
        for event in events:
            del event["line"], event["offset"]
            event["args"] = {k: v for k, v in event["args"].items() if k not in only_in_one}
            # JSON's times have been through a double.
            event["start_ns"] = pytest.approx(event["start_ns"], abs=1)
        return [one for one in events if one["duration_ns"] > 0 and one["kind"] != "session"]

    binary = slices(".pftrace")
    for event in binary:
        event["start_ns"] = event["start_ns"].expected
    assert binary == slices(".json") != []


def test_every_command_takes_it(pairs, tracevet, tmp_path):
    text, binary = pairs / "everything.json", pairs / "everything.pftrace"
    assert tracevet("kernels", binary).out == tracevet("kernels", text).out
    assert tracevet("check", binary, "--expect", "kernel op=aten::mm count=6").status == 0
    assert tracevet("check", binary, "--expect", "kernel op=aten::mm count=5").status == 1
    assert len(tracevet("check", pairs, "--format", "json").json["traces"]) == 2 * len(PROBLEMS)
    assert ", byte " in tracevet("check", pairs / "lost_kernel.pftrace").out
    assert tracevet("repair", binary, "-o", "copy.json").refused("Perfetto", "only JSON")
    assert not (tmp_path / "copy.json").exists()


def test_a_file_cut_anywhere_has_that_one_error(pairs, check):
    packed = (pairs / "everything.pftrace").read_bytes()
    plain = gzip.decompress(packed)
    offsets = offsets_in(plain)
    for offset in offsets[1::4]:
        finding = check(plain[: offset + 3]).only("error", "file-complete")
        assert [example["offset"] for example in finding["examples"]] == [offset]
    assert "gzip data ends early" in check(packed[:-200]).only("error", "file-complete")["message"]
    # Between two packets, the missing ends give it away.
    check(plain[: offsets[len(offsets) // 2]]).only("error", "file-complete")


def test_what_comes_before_a_cut_is_judged(pairs, check):
    plain = gzip.decompress((pairs / "crossing_operators.pftrace").read_bytes())
    assert check(plain[:-5]).of("error") == {"file-complete": 1, "slice-nesting": 1}
