"""`tracevet events`, which the Python API queries through."""

import json

import pytest

from product_traces import products, write
from traces import Trace


@pytest.fixture
def trace(tmp_path):
    trace = products(3)
    trace.events.reverse()
    return write(tmp_path / "trace.json", trace)


def test_events_are_listed_by_start_with_their_links_and_args(tracevet, trace):
    listed = tracevet("events", trace, "kernel class=gemm", "--format", "json").json["events"]
    assert [event["start_ns"] for event in listed] == [5_000_130_125, 5_000_230_125, 5_000_330_125]
    first = listed[0]
    assert (first["kind"], first["class"], first["duration_ns"]) == ("kernel", "gemm", 10_000)
    assert (first["op"], first["launch"]) == ("aten::mm", "cudaLaunchKernel")
    assert (first["args"]["grid"], first["args"]["correlation"]) == ([2, 1, 1], 1000)
    assert '"ts": 5000130.125, "dur": 10,' in trace.read_text().splitlines()[first["line"] - 1]


@pytest.mark.parametrize(
    ("selection", "count"),
    [
        ("kernel dur>15us", 2),
        ("annotation name=ProfilerStep#2 each op each kernel", 1),
        ("python each kernel", 3),  # Each is under two frames, and is listed once.
        ("kernel class=conv", 0),
    ],
)
def test_selections(tracevet, trace, selection, count):
    done = tracevet("events", trace, selection, "--format", "json")
    assert (len(done.json["events"]), done.status) == (count, 0 if count else 1)


def test_text_names_the_class_and_the_operator(tracevet, trace):
    assert "ampere_sgemm_128x64_nn (gemm) under aten::mm" in tracevet("events", trace, "work").out


def test_what_is_no_selection_is_refused(tracevet, trace):
    assert tracevet("events", trace, "kernel count=2").refused("count=2", "expectation")
    assert tracevet("events", trace, "trace rank=0").refused("selects no events")
    assert tracevet("events", trace, "kernal").refused("'kernel'")
    assert tracevet("events", "gone.json", "kernel").refused("gone.json")


@pytest.mark.parametrize("count", [1024, 2100])
def test_a_long_listing_is_one_document(tracevet, tmp_path, count):
    trace = Trace()
    for index in range(count):
        trace.op(f"op {index}")
    path = write(tmp_path / "long.json", trace)
    done = tracevet("events", path, "op", "--format", "json=listed.json")
    listed = (tmp_path / "listed.json").read_text()
    assert listed == json.dumps(json.loads(listed), indent=2) + "\n"
    names = [f"op {index}" for index in range(count)]
    assert [event["name"] for event in json.loads(listed)["events"]] == names
    assert [line.split("  ")[-1] for line in done.out.splitlines()] == ["name", *names]
