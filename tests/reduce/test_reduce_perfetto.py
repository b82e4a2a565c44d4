"""A `.pftrace` is reduced to JSON, or to packets if the fault is in those."""

import gzip
import zlib

import pytest

from perfetto_packets import BEGIN, END, INSTANT, event, offsets_in, packets, slice_of, thread

WORD = "Zebra"


def recording(*faults):
    """Two hundred operators with private names and args, and the faults among them."""
    slices = [
        slice_of(
            f"{WORD} {index}", 10**9 + 1000 * index, 10**9 + 1000 * index + 500, note=WORD, n=31337
        )
        for index in range(200)
    ]
    track = thread(1, 9, 9)
    track[60][4][5] = WORD
    edges = [edge for pair in slices for edge in pair]
    return packets(track, *edges[:200], *faults, *edges[200:])


def assert_small_and_anonymous(small):
    assert len(small.content) < 1500
    assert small.report["private_texts"] == []
    for private in (b"ebra", b"31337", packets({1: 31337})[3:]):
        assert private not in small.content + small.printed.encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_fault_in_the_events_becomes_json(reduce, pack):
    small = reduce(pack(recording(*slice_of(f"{WORD}\1", 10**9 + 99_600, 10**9 + 99_801))))
    assert small.failure == "name-intact/garbled"
    (garbled,) = (event for event in small.events if "\1" in event["name"])
    assert (garbled["ts"], garbled["dur"], garbled["pid"]) == (1_000_099.6, 0.201, 9)
    assert_small_and_anonymous(small)


WHOLE = recording()
MIDDLE = offsets_in(WHOLE)[201]
FAULTS = {
    "cut-among-events": WHOLE[: MIDDLE + 30],
    "damaged-packet": WHOLE[:MIDDLE] + b"Zebra crossing" + WHOLE[MIDDLE:],
    "undefined-id": recording(event(INSTANT, 10**9 + 99_600, more={10: 77})),
    "lost-packets": recording({**event(BEGIN, 10**9 + 99_600, WORD), 42: 1}),
    "unmatched-end": recording(event(END, 10**9 + 99_600)),
}


@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_in_the_packets_stays_packets(reduce, code):
    small = reduce(FAULTS[code], "--select", f"file-complete/{code}")
    assert small.failure == f"file-complete/{code}"
    assert small.content.startswith(b"\n")
    assert_small_and_anonymous(small)


def test_pytorchs_own(reduce, shared):
    original = (shared / "cases/traces/monitor-plain.pftrace").read_bytes()
    small = reduce(original, "--expect", "launch each kernel dur>1s")
    assert {"cuda_runtime", "kernel", "ac2g"} <= {event.get("cat") for event in small.events}
    assert reduce(gzip.decompress(original)[:-9]).failure == "file-complete/cut-among-events"


def test_no_damage_lets_private_bytes_through(tracevet, tmp_path):
    packed = packets({50: zlib.compress(WHOLE)})
    damaged = [packed[:-40], packed[:60] + b"\xff" * 8 + packed[68:], WHOLE[:9]]
    for length in (b"\xff" * 12, b"\xff\xff\xff\xff\x07", b"\xff\x7f", b"\xff\xff\x03"):
        damaged.append(WHOLE[: MIDDLE + 1] + length + WHOLE[MIDDLE + 2 :])
    for offset in range(MIDDLE, MIDDLE + 60):
        damaged.append(WHOLE[:offset] + WHOLE[offset + 1 :])
        damaged.append(WHOLE[:offset] + b"T" + WHOLE[offset + 1 :])
    assert tracevet("check", "-", stdin=WHOLE + packets({50: bytes(40)})).status == 1
    reduced = 0
    for content in damaged:
        (tmp_path / "in").write_bytes(content)
        if tracevet("check", "in").status != 1:
            continue
        done = tracevet("reduce", "in", "-o", "out")
        small = (tmp_path / "out").read_bytes()
        assert done.status == 0, done.err
        assert (len(small) < 1500, b"ebr" in small, packed[20:28] in small) == (True, False, False)
        reduced += 1
    assert reduced > 50
