"""Past a limit, or out of memory, a file is refused by name."""

import functools
import gzip
import resource

import pytest

from traces import as_bytes, healthy

COMMANDS = [["check", "-"], ["kernels", "-"], ["repair", "-", "-o", "out"]]
MEGABYTE = 1 << 20


@pytest.fixture
def capped(tracevet):
    """Runs the binary with a cap on its address space."""
    if b"__asan_init" in tracevet.path.read_bytes():
        pytest.skip("AddressSanitizer reserves terabytes of address space")

    def run(*arguments, megabytes=2048, **options):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (megabytes * MEGABYTE,) * 2)

        return tracevet(*arguments, preexec_fn=cap, **options)

    return run


@functools.cache
def endless(start, filler):
    """A small gzip file that unpacks to 8 GB."""
    return gzip.compress(start) + gzip.compress(filler * (MEGABYTE // len(filler))) * 8192


def nested(depth):
    trace = healthy()
    trace.op(value="@")
    return as_bytes(trace).replace(b'"@"', b"[" * (depth - 2) + b"]" * (depth - 2))


@pytest.mark.parametrize("command", COMMANDS)
def test_nesting(tracevet, command):
    assert tracevet(*command, stdin=nested(256)).status == 0
    for depth in (257, 1_000_000):
        assert tracevet(*command, stdin=nested(depth)).refused("nested more than 256 deep")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_size_of_an_event(tracevet, tmp_path, command):
    (tmp_path / "tracevet.toml").write_text("limits.event_megabytes = 1")
    for size, fits in [(MEGABYTE - 1000, True), (MEGABYTE, False)]:
        trace = healthy()
        op = trace.op(value="x" * size)
        trace.op()
        done = tracevet(*command, stdin=as_bytes(trace))
        refusal = f"line {trace.line_of(op)} is larger than 1 MB", "limits.event_megabytes"
        assert done.status == 0 if fits else done.refused(*refusal)


def test_the_number_of_events(tracevet, tmp_path):
    trace = healthy()
    (tmp_path / "tracevet.toml").write_text(f"limits.events = {len(trace.events)}")
    assert tracevet("check", "-", stdin=as_bytes(trace)).status == 0
    trace.op()
    assert tracevet("check", "-", stdin=as_bytes(trace)).refused("limits.events")


@pytest.mark.parametrize(
    ("command", "start", "filler"),
    [
        (COMMANDS[0], b'{"traceEvents": [{"name": "', b"a"),
        (COMMANDS[2], b'{"traceEvents": [{"name": "', b"a"),
        (COMMANDS[0], b'{"traceName": "', b"a"),
    ],
)
def test_one_endless_string(capped, command, start, filler):
    assert capped(*command, stdin=endless(start, filler)).refused("larger than 64 MB")


@pytest.mark.parametrize("filler", [b"1", b"1,", b"\\", b" "])
def test_any_other_endless_value(capped, tmp_path, filler):
    (tmp_path / "tracevet.toml").write_text("limits.event_megabytes = 1")
    bomb = endless(b'{"traceEvents": [{"args": [', filler)
    assert capped("check", "-", stdin=bomb).refused("larger than 1 MB")


@pytest.mark.parametrize("filler", [b'"', b'"a"b', b'{"a": "}, {x'])
def test_garbage_that_would_take_for_ever_to_mend(capped, filler):
    bomb = endless(b'{"traceEvents": [{"args": [', filler)
    assert capped("check", "-", stdin=bomb, timeout=120).refused("limit")


def test_damage_in_every_event_is_within_the_limit(check):
    trace = healthy()
    for _ in range(9000):
        trace.op('C:@d "x" [{"k": "v"}]')
    text = trace.text().replace("\n", "").replace('\\"', '"').replace("@", "\\")
    assert check(text).json["events"] == len(trace.events)


def test_endless_header_keys(capped):
    assert capped("check", "-", stdin=endless(b"{", b'"a":123,')).refused("100,000 header keys")


def test_out_of_memory(capped):
    bomb = endless(b'{"traceEvents": [', b'{"a":1},')
    assert capped("check", "-", stdin=bomb, megabytes=200).refused("out of memory")


def test_many_threads_under_a_cap(capped):
    assert capped("check", "-", "--threads", 256, stdin=as_bytes(healthy(900))).status == 0
