"""Rules about the file and its header. Most defects are from public bug reports."""

import gzip
import random

import pytest

from traces import START, Trace, healthy


def with_raw(text, place="name"):
    """A healthy trace with text pasted in, as Kineto pastes it."""
    trace = healthy()
    op = trace.op("@") if place == "name" else trace.op(value="@", last=1)
    quoted = text if isinstance(text, bytes) else text.encode()
    return trace.text().encode().replace(b'"@"', quoted), trace.line_of(op)


def test_a_healthy_trace_has_no_finding(check):
    report = check(healthy())
    assert (report.status, report.findings) == (0, [])
    assert len(report.json["rules"]) == 33


@pytest.mark.parametrize(
    "empty", [b"", b" \n", b"[]", b'{"traceEvents": []}', gzip.compress(b""), Trace()]
)
def test_an_empty_trace_is_an_error(check, empty):
    check(empty).only("error", "file-complete")


def test_a_file_cut_anywhere_has_that_one_error(check):
    text = healthy().text().rstrip()
    for size in [1, 20, *range(100, len(text), 97), len(text) - 1, len(text) - 2]:
        check(text[:size]).only("error", "file-complete")


def test_an_event_list_left_open_after_a_comma(check):
    report = check(healthy().text().replace("\n]}\n", ",\n"))
    report.only("error", "file-complete")
    assert report.json["events"] == len(healthy().events)


def test_damaged_compression(check):
    packed = gzip.compress(healthy().text().encode())
    wrong_sum = packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]
    assert "checksum" in check(wrong_sum).only("error", "file-complete")["message"]
    assert "ends early" in check(packed[:-3]).only("error", "file-complete")["message"]
    assert "other bytes" in check(packed + b"junk").only("error", "file-complete")["message"]
    assert check(packed + bytes(512)).is_clean("file-complete")


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        (r'"C:\Users\me\train.py(3): step"', "name", "unescaped backslash"),
        (r'"C:\dir\"', "name", "unescaped backslash"),
        ('"<eval "gen">(1): f"', "name", "unescaped quote"),
        ('"def f():\n    pass"', "name", "raw control character"),
        ('""[1, 2, ..., 9]""', "arg", "unescaped quote"),
        ('"{"a": "x", "b": [1]}"', "arg", "unescaped quote"),
        ("", "arg", "key without a value"),
        ("True", "arg", "Python's True"),
        ("N/A", "arg", "text without quotes"),
        ("1,", "arg", "stray comma"),
        ("[1, 2,]", "arg", "stray comma"),
        ('1 "other": 2', "arg", "missing comma"),
        ('1, tid": 2', "arg", "missing quote"),
        ('"open', "arg", "missing quote"),
    ],
)
def test_bad_syntax_is_located_and_named(check, text, place, cause):
    trace, line = with_raw(text, place)
    report = check(trace)
    finding = report.only("error", "json-syntax")
    assert cause in finding["message"]
    assert finding["examples"][0]["line"] == line
    assert report.json["events"] == len(healthy().events) + 1


def test_every_valid_escape_is_fine(check):
    trace, _ = with_raw(r'"C:\\dir \"x\" \/ \n \u00e9 \ud83d\ude00 }, {\"ph\": "')
    assert check(trace).is_clean("json-syntax")


def test_each_bad_spot_is_reported_and_the_rest_is_checked(check):
    trace = healthy()
    bad = [trace.op("@") for _ in range(5)]
    trace.remove(trace.all[1].start)
    report = check(trace.text().replace("@", "a\\q"), "--examples", 99)
    assert report.of("error") == {"json-syntax": 5, "flow-paired": 1}
    lines = [example["line"] for example in report.findings[0]["examples"]]
    assert lines == [trace.line_of(event) for event in bad]


def test_an_unreadable_event_is_dropped_and_not_also_missed(check):
    trace = healthy()
    trace.all[1].kernel["args"]["x"] = "@"
    report = check(trace.text().replace('"@"', "]]:"))
    report.only("error", "json-syntax")
    assert report.json["events"] == len(trace.events) - 1
    assert report.of("note") == {"launch-has-work": 1}


def test_a_broken_header_is_located_but_never_shown(tracevet, check):
    text = healthy(INFO=["@"], TOKEN="hunter2\\@").text().replace("@", "a\nb")
    check(text).only("error", "json-syntax", 2)
    for form in ("text", "json"):
        shown = tracevet("check", "-", "--format", form, stdin=text.encode()).out
        assert "hunter2" not in shown
        assert "TOKEN" not in shown


def test_text_after_the_trace(check):
    check(healthy().text() * 2).only("error", "json-syntax")


@pytest.mark.parametrize("number", ["inf", "-inf", "NaN", "-nan", "0x7f", "7,757576", "01", "1."])
def test_bad_numbers(check, number):
    check(with_raw(number, "arg")[0]).only("error", "json-number")


@pytest.mark.parametrize("number", ["1" + "0" * 30, "-0", "1e400", '"inf"', "[7,757576]"])
def test_unusual_numbers_are_fine(check, number):
    assert check(with_raw(number, "arg")[0]).is_clean("json-number")


@pytest.mark.parametrize("width", [1, 3])
def test_nanoseconds_without_leading_zeros(check, width):
    trace, choose = Trace(), random.Random(1)
    for index in range(900):
        trace.op(ts=float(f"{START + 100 * index}.{choose.randrange(1000):0{width}}"))
    assert check(trace).of("warning") == ({"json-number": 1} if width == 1 else {})


@pytest.mark.parametrize("text", [b'"\xff\xfe"', b'"\xc3"', b'"\xed\xa0\x80"', rb'"\ud800"'])
def test_bad_encoding(check, text):
    check(with_raw(text, "arg")[0]).only("error", "json-utf8")


def test_good_encoding(check):
    assert check(with_raw('"größe 大 😀"')[0]).is_clean("json-utf8")


@pytest.mark.parametrize(
    "header",
    [
        {"schemaVersion": "1"},
        {"baseTimeNanoseconds": 1.5},
        {"deviceProperties": {}},
        {"deviceProperties": [{"id": "0"}]},
        {"distributedInfo": {"rank": "0"}},
        {"distributedInfo": {"rank": 2, "world_size": 2}},
    ],
)
def test_wrong_header_values(check, header):
    check(healthy(**header)).only("error", "header")


def test_unknown_and_absent_header_keys_are_fine(check):
    trace = healthy(mine={"rank": []}, distributedInfo={"rank": 1, "extra": None})
    del trace.header["schemaVersion"]
    assert check(trace).is_clean("header")


def test_work_on_an_unlisted_device_but_for_a_sole_one_on_rocm(check):
    listed = [{"id": 3, "name": "GPU"}]
    check(healthy(deviceProperties=listed)).only("error", "header", 3)
    assert check(healthy(api="hip", deviceProperties=listed)).is_clean("header")
    check(healthy(api="hip", deviceProperties=[*listed, {"id": 4}])).only("warning", "header", 3)


def test_absent_devices_and_rank_are_notes(check):
    check(healthy(deviceProperties=[])).only("note", "header")
    trace = healthy()
    trace.launch("ncclDevKernel_Generic")
    check(trace).only("note", "header")
