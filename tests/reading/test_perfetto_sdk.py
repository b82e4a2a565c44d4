"""Perfetto's format, as its SDK and tracing service write it."""

import gzip
import subprocess
import zlib

import pytest

from perfetto_packets import (
    BEGIN,
    BOOT_TIME,
    COUNTER,
    END,
    INSTANT,
    MONOTONIC,
    Fixed,
    ThreadWriter,
    event,
    field,
    offsets_in,
    packets,
    slice_of,
    snapshot,
    thread,
)
from traces import as_bytes, healthy

MAIN = thread(1, 40, 41)


@pytest.fixture
def listed(tracevet):
    """Some keys of each event that a selection matches."""

    def run(data, *keys, selection="event"):
        events = tracevet("events", "-", selection, "--format", "json", stdin=data).json["events"]
        return [tuple(one[key] for key in keys) for one in events if one["kind"] != "metadata"]

    return run


def two_threads():
    """Both number their interned text from 1, and the second counts in microseconds."""
    one, other = ThreadWriter(2, 10, 5000), ThreadWriter(3, 11, 6000, unit=1000)
    return [
        snapshot({MONOTONIC: 1000, BOOT_TIME: 101_000}),
        *one.clear_state(),
        *other.clear_state(),
        one.event(BEGIN, 7001, "aten::linear", shape="wide"),
        other.event(BEGIN, 8000, "step", "user_annotation", shape="tall"),
        one.event(BEGIN, 7500, "aten::mm", shape="wide"),
        one.event(END, 7600, flops=8),
        other.event(END, 12_000),
        *one.clear_state(),
        one.event(BEGIN, 7700, "aten::add"),
        one.event(END, 7800),
        one.event(END, 9000),
    ]


def launch(flow_at_call, flow_at_kernel):
    fields = {"grid": [1, 1, 1], "block": [1, 1, 1], "registers per thread": 8, "shared memory": 0}
    call = {"category": "cuda_runtime", "more": flow_at_call}
    kernel = {"category": "kernel", "more": flow_at_kernel, "device": 0, "stream": 7, **fields}
    return [
        MAIN,
        thread(2, 0, 7),
        *slice_of("cudaLaunchKernel", 1001, 2000, correlation=5, **call),
        *slice_of("sgemm", 3000, 4000, track=2, correlation=5, **kernel),
    ]


def gpu_work():
    """Queues and stages are listed in the first event, as older drivers do."""
    specifications = {2: [{1: "queue"}], 3: [{1: "kernel"}]}
    counter = {1: {1: [{1: 4, 2: "Power"}]}, 2: [{1: 4, 3: 2.5}], 3: 1}
    call = {"category": "cuda_runtime", "more": {3000: {1: [9]}}}
    return [
        MAIN,
        *slice_of("cudaLaunchKernel", 1001, 2000, **call),
        {8: 1, 53: {7: specifications}},
        {8: 3000, 53: {1: 9, 2: 500, 3: 0, 4: 0, 11: 1, 17: "sgemm", 6: {1: "warps", 2: "4"}}},
        {8: 3100, 52: counter},
    ]


def compressed(messages):
    return {50: zlib.compress(packets(*messages))}


def test_each_sequence_has_its_own_text_track_and_clock(listed, check):
    data = packets(*two_threads())
    assert listed(data, "name", "kind", "tid", "start_ns", "duration_ns", "args") == [
        ("aten::linear", "op", "10", 107_001, 1999, {"shape": "wide"}),
        ("aten::mm", "op", "10", 107_500, 100, {"shape": "wide", "flops": 8}),
        ("aten::add", "op", "10", 107_700, 100, {}),
        ("step", "annotation", "11", 108_000, 4000, {"shape": "tall"}),
    ]
    assert check(data).findings == []


def test_a_clock_is_read_by_its_latest_snapshot_and_through_others(listed):
    data = packets(
        MAIN,
        snapshot({200: 0, MONOTONIC: 50}),
        snapshot({MONOTONIC: 100, BOOT_TIME: 1100}),
        snapshot({MONOTONIC: 500, BOOT_TIME: 9500}),
        *[event(INSTANT, time, "mark", clock=MONOTONIC) for time in (200, 600)],
        event(INSTANT, 10, "mark", clock=200),
    )
    assert listed(data, "start_ns") == [(1060,), (1200,), (9600,)]


def test_compression_of_packets_or_of_the_file_changes_nothing(listed):
    messages = two_threads()
    plain = packets(*messages)
    zstd = subprocess.run(["zstd"], input=plain, capture_output=True, check=True).stdout
    in_parts = packets(compressed(messages[:6]), messages[6], compressed(messages[7:]))
    keys = "name", "start_ns", "duration_ns", "offset"
    for data in (gzip.compress(plain), zstd, in_parts, packets({133: zstd})):
        assert listed(data, *keys) == listed(plain, *keys) != []


def test_annotations_keep_their_types(listed):
    args = {"n": -3, "x": 0.25, "on": True, "text": 'é "', "dims": [[2, 3], []], "map": {"k": "\n"}}
    assert listed(packets(MAIN, *slice_of("aten::mm", 10, 20, **args)), "args") == [(args,)]


def test_tracks_that_are_no_threads_get_rows_of_their_own(listed):
    slices = [packet for track in (2, 3) for packet in slice_of("job", 10 + track, 20, track)]
    descriptors = [{60: {1: track, 5: 9, 2: "pool"}} for track in (2, 3)]
    data = packets(*slices, *descriptors, {60: {1: 9, 3: {1: 40}}})
    assert listed(data, "pid", "tid") == [("40", "pool"), ("40", "pool 3")]


def test_counters_and_legacy_events(listed):
    steps = [event(COUNTER, time, track=2, more={30: 5}) for time in (10, 20)]
    whole = event(None, 30, "aten::mm", more={6: {2: ord("X"), 3: 7}})
    data = packets(MAIN, {60: {1: 2, 2: "bytes", 8: {5: True}}}, *steps, whole)
    assert listed(data, "name", "duration_ns", "args") == [
        ("bytes", 0, {"value": 5}),
        ("bytes", 0, {"value": 10}),
        ("aten::mm", 7000, {}),
    ]


def test_gpu_work_is_linked_by_its_submission(listed):
    data = packets(*gpu_work())
    assert listed(data, "name", "launch", "pid", "tid", "args", selection="kernel") == [
        ("sgemm", "cudaLaunchKernel", "1", "queue", {"correlation": 9, "warps": 4})
    ]
    assert ("Power", {"": 2.5}) in listed(data, "name", "args")


@pytest.mark.parametrize("finish", [{47: Fixed(77)}, {48: Fixed(77)}, {42: 77}])
def test_a_flow_joins_a_launch_to_its_work(check, finish):
    assert check(packets(*launch({47: Fixed(77)}, finish))).is_clean("flow-endpoints")
    check(packets(*launch({47: Fixed(77)}, None))).only("error", "flow-paired")


def test_slices_that_lack_an_edge(check):
    data = packets(MAIN, event(END, 5), event(BEGIN, 10, "step", "user_annotation"))
    report = check(data + packets(*slice_of("aten::mm", 20, 30)))
    assert {(f["code"], f["severity"]) for f in report.findings} == {
        ("unmatched-end", "note"),
        ("never-closed", "note"),
    }


def test_after_a_loss_a_sequence_is_skipped_until_it_starts_afresh(check, listed):
    writer = ThreadWriter(2, 10, 5000)
    before = [*writer.clear_state(), writer.event(INSTANT, 6000, "first")]
    after = [
        {**writer.event(INSTANT, 7000, "unsure"), 42: True},
        writer.event(INSTANT, 7500, "too"),
    ]
    data = packets(*before, *after, *writer.clear_state(), writer.event(INSTANT, 8000, "last"))
    assert listed(data, "name", "start_ns") == [("first", 6000), ("last", 8000)]
    (finding,) = [one for one in check(data).findings if one["code"] == "lost-packets"]
    assert [one["offset"] for one in finding["examples"]] == [len(packets(*before))]


def test_an_undefined_id_costs_only_its_own_slice(check, listed):
    nameless = event(BEGIN, 20, more={10: 99})
    data = packets(MAIN, event(BEGIN, 10, "aten::mm"), nameless, event(END, 30), event(END, 40))
    (example,) = check(data).only("error", "file-complete")["examples"]
    assert (example["text"], example["offset"]) == (
        "there is no interned name 99",
        offsets_in(data)[2],
    )
    assert listed(data, "name", "duration_ns") == [("aten::mm", 30)]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (b"\x00\x00", "no packet starts here"),
        (b"\n\xff\xff\xff\xff\x0f", "larger than limits.event_megabytes"),
        (b"\n\x02\x5a\x05", "field 11 is longer than its message"),
        (packets({11: 5}), "field 11 has the wrong type"),
        (packets({11: b"\x4f\x01"}), "malformed"),
        (packets({50: zlib.compress(packets(MAIN))[:-4] + b"oops"}), "zlib checksum"),
        (packets(compressed([compressed([MAIN])])), "compressed again"),
    ],
)
def test_damage_is_located_and_what_came_before_is_judged(check, damage, cause):
    before = packets(MAIN, *slice_of(" ", 10, 20))
    report = check(before + damage + packets(*slice_of("aten::mm", 30, 40)))
    assert report.of("error") == {"file-complete": 1, "name-intact": 1}
    (example,) = report.findings[0]["examples"]
    assert cause in example["text"]
    assert example["offset"] - len(before) in (0, len(packets(MAIN)) * ("zlib" in cause))


def test_limits(tracevet, tmp_path):
    deep = field(4, 1)
    for _ in range(256):
        deep = field(12, deep)
    data = packets(MAIN, event(INSTANT, 10, "mark", more={4: deep}))
    assert tracevet("check", "-", stdin=data).refused("nested more than 256 deep")
    (tmp_path / "tracevet.toml").write_text("limits.events = 3")
    assert tracevet("check", "-", stdin=packets(*two_threads())).refused("limits.events")


def test_other_files_that_start_with_a_line_break_are_not_taken_for_packets(check, tracevet):
    for start in (b"\n", b"\n\n", b"\n \t"):
        assert check(start + as_bytes(healthy(**{"P@é": 1}))).is_clean("json-syntax")
    other_protobuf = packets({1: 7, 2: "/host:CPU", 3: {1: 2}})
    assert tracevet("check", "-", stdin=other_protobuf).refused("is not a trace")
