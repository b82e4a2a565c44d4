"""`tracevet repair`, judged by Python's strict parser."""

import gzip
import json
import random

import pytest

from traces import as_bytes, faulty, healthy


def strict(data):
    def refuse(constant):
        raise ValueError(constant)

    return json.loads(data.decode(), parse_constant=refuse)


@pytest.fixture
def repair(tracevet, tmp_path):
    """Gives the report and the parsed copy."""

    def run(trace):
        (tmp_path / "in").write_bytes(as_bytes(trace))
        done = tracevet("repair", "in", "-o", "out", "--format", "json")
        assert done.status == 0, done.err
        assert (tmp_path / "in").read_bytes() == as_bytes(trace)
        return done.json, strict((tmp_path / "out").read_bytes())

    return run


@pytest.mark.parametrize(
    ("written", "meant", "problem"),
    [
        (rb'"C:\new\dir"', "C:\\new\\dir", "unescaped backslash"),
        (rb'"C:\dir\"', "C:\\dir\\", "unescaped backslash"),
        (b'"say "hi" twice"', 'say "hi" twice', "unescaped quote"),
        (b'"a\tb\nc\x01"', "a\tb\nc\x01", "raw control character"),
        (b'"caf\xe9"', "caf\ufffd", "invalid UTF-8"),
        (rb'"\ud83d"', "\ufffd", "invalid UTF-8"),
        (b"inf", "inf", "bare inf or NaN"),
        (b"-inf", "-inf", "bare inf or NaN"),
        (b"NaN", "NaN", "bare inf or NaN"),
        (b"0x7f00ff", 0x7F00FF, "hexadecimal number"),
        (b"7,757576", 7.757576, "decimal comma"),
        (b"1,", 1, "stray comma"),
        (b"[1, 2,]", [1, 2], "stray comma"),
        (b"True", True, "Python's True, False or None"),
        (b"N/A", "N/A", "text without quotes"),
        (b"", None, "key without a value"),
    ],
)
def test_a_value_is_mended_and_nothing_else_changes(repair, written, meant, problem):
    trace = healthy()
    op = trace.op(value="@", last=1)
    trace.launch()
    report, copy = repair(as_bytes(trace).replace(b'"@"', written))
    op["args"]["value"] = meant
    assert copy == trace.document()
    (change,) = report["changes"]
    assert (change["problem"], change["count"]) == (problem, 1)
    assert change["examples"][0]["line"] == trace.line_of(op)
    assert (report["events"], report["dropped_events"]) == (len(trace.events), 0)


def test_a_file_cut_short_keeps_every_whole_event(repair):
    trace = healthy()
    text = trace.text()
    ends = [text.index(json.dumps(event)) + len(json.dumps(event)) for event in trace.events]
    for size in [*range(ends[0] - 9, len(text) - 2, 83), ends[4], ends[4] + 1, ends[4] - 1]:
        report, copy = repair(text[:size])
        whole = sum(end <= size for end in ends)
        assert f"the file ended after {whole} event" in copy.pop("tracevetLost")
        assert copy == {**trace.header, "traceEvents": trace.events[:whole]}
        assert [change["problem"] for change in report["changes"]] == ["file cut short"]
        is_between_events = any(0 <= size - end <= len(",\n") for end in ends)
        assert report["dropped_events"] == (0 if is_between_events else 1)


def test_a_download_cut_short_keeps_what_unpacks(repair):
    trace = faulty(2)
    packed = gzip.compress(as_bytes(trace))
    report, copy = repair(packed[: len(packed) // 2])
    assert report["events"] > len(trace.events) // 3
    assert copy["traceEvents"] == trace.events[: report["events"]]


def test_an_event_beyond_mending_is_dropped_and_counted(repair):
    trace = healthy()
    trace.all[1].kernel["args"]["x"] = "@"
    report, copy = repair(trace.text().replace('"@"', "]]:"))
    trace.remove(trace.all[1].kernel)
    assert copy.pop("tracevetLost") == "1 event could not be read"
    assert (copy, report["dropped_events"]) == (trace.document(), 1)


@pytest.mark.parametrize("seed", range(5))
def test_a_valid_trace_keeps_every_event(repair, seed):
    chance = random.Random(seed)
    trace = faulty(seed)
    for _ in range(50):
        text = "".join(chance.choices('"\\,:{}[] \n\tabtué😀', k=chance.randrange(12)))
        trace.op(text, **{text: [text, chance.random() * 1e30, 2**70, None, {text: -0.5}]})
    layout = {"indent": chance.choice([None, 1]), "ensure_ascii": chance.random() < 0.5}
    report, copy = repair(json.dumps(trace.document(), **layout))
    assert (report["changes"], copy) == ([], trace.document())


def test_digits_are_kept_as_they_were_written(repair, tmp_path):
    repair('[{"ph": "i", "ts": 1712345675000000.120, "x": inf, "y": 1E+2}]')
    assert '"ts": 1712345675000000.120, "x": "inf", "y": 1E+2' in (tmp_path / "out").read_text()


def test_standard_input_to_gzip(tracevet, tmp_path):
    done = tracevet("repair", "-", "-o", "out.gz", stdin=healthy().text().encode("utf-16"))
    assert "UTF-16" in done.out
    assert strict(gzip.decompress((tmp_path / "out.gz").read_bytes())) == healthy().document()


@pytest.mark.parametrize("output", ["in", "./in", "soft", "hard"])
def test_the_input_is_never_the_output(tracevet, tmp_path, output):
    broken = healthy().text()[:-5]
    (tmp_path / "in").write_text(broken)
    (tmp_path / "soft").symlink_to("in")
    (tmp_path / "hard").hardlink_to(tmp_path / "in")
    assert tracevet("repair", "in", "-o", output).refused("is the input")
    assert (tmp_path / "in").read_text() == broken


def test_a_failure_halfway_leaves_the_old_output(tracevet, tmp_path):
    (tmp_path / "out").write_text("precious")
    too_deep = faulty(3).text()[:-4] + "," + "[" * 1000
    assert tracevet("repair", "-", "-o", "out", stdin=too_deep.encode()).refused("nested")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "precious"}


def test_the_windows_trace_keeps_its_events_and_paths(repair, check, shared):
    report, copy = repair((shared / "traces/cpu/windows-2023-invalid-json.json.gz").read_bytes())
    assert (len(copy["traceEvents"]), report["dropped_events"]) == (6327, 0)
    names = "".join(event.get("name", "") for event in copy["traceEvents"])
    assert "\\" in names
    assert names.isprintable()
    assert check(json.dumps(copy)).of("error") == {}


@pytest.mark.parametrize("value", ['{"lr": 0.1', '{"a": {"b": 1', "[1, 2", 'it"s {x', '"open'])
def test_a_header_value_does_not_swallow_the_events(repair, check, value):
    document = healthy().document()
    text = f'{{\n  "note": {value},\n{json.dumps(document, indent=2)[2:]}'
    assert repair(text)[1]["traceEvents"] == document["traceEvents"]
    assert set(check(text).problems[0]) == {"json-syntax"}


def test_events_after_a_stray_bracket_are_kept(repair):
    events = healthy().document()["traceEvents"]
    text = f'{{"traceEvents": {json.dumps(events[:3])}, {json.dumps(events[3:])[1:]}}}'
    assert repair(text)[1]["traceEvents"] == events


def test_a_cut_in_the_header_is_one_finding(check):
    text = '{\n "schemaVersion": 1,\n "deviceProperties": [{\n "id": 0,\n "name": "A1'
    assert "repair" not in check(text).only("error", "file-complete")["impact"]


@pytest.mark.parametrize("text", ["[INFO] starting job\n", "[2026-01-01 10:00] go", "[a]\nb = 1"])
def test_text_that_starts_with_a_bracket_is_no_trace(tracevet, text):
    assert tracevet("check", "-", stdin=text.encode()).refused("not a trace")
