"""However a trace was saved, packed or named, it gets the same errors and warnings."""

import gzip
import json
import os
import subprocess
import threading

import pytest

from traces import faulty, healthy

TRACE = faulty(1).document()
TEXT = json.dumps(TRACE, indent=2, ensure_ascii=False)
BYTES = TEXT.encode()


def zstd(data):
    return subprocess.run(["zstd", "-q"], input=data, capture_output=True, check=True).stdout


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


def in_parts(pack):
    return b"".join(pack(BYTES[start : start + 9973]) for start in range(0, len(BYTES), 9973))


FORMS = {
    "byte-order mark": lambda: TEXT.encode("utf-8-sig"),
    "UTF-16": lambda: TEXT.encode("utf-16"),
    "UTF-16, big end first": lambda: ("\ufeff" + TEXT).encode("utf-16-be"),
    "UTF-16 with no mark": lambda: TEXT.encode("utf-16-le"),
    "CRLF": lambda: TEXT.replace("\n", "\r\n"),
    "minified": lambda: json.dumps(TRACE, separators=(",", ":")),
    "tabs": lambda: json.dumps(TRACE, indent="\t", separators=(" ,", " : ")),
    "space around it": lambda: f"\n\n  {TEXT}  \n\n",
    "sorted keys": lambda: json.dumps(TRACE, sort_keys=True),
    "header last": lambda: json.dumps(reversed_keys(TRACE)),
    "escaped keys": lambda: TEXT.replace('"ts"', r'"t\u0073"').replace('"name"', r'"\u006eame"'),
    "whole numbers as 7.0": lambda: json.dumps(json.loads(TEXT, parse_int=float)),
    "events reversed": lambda: json.dumps({**TRACE, "traceEvents": TRACE["traceEvents"][::-1]}),
    "bare array": lambda: json.dumps(TRACE["traceEvents"]),
    "gzip": lambda: gzip.compress(BYTES),
    "gzip members": lambda: in_parts(gzip.compress),
    "gzip twice": lambda: gzip.compress(gzip.compress(BYTES)),
    "gzip of UTF-16": lambda: gzip.compress(TEXT.encode("utf-16")),
    "zstd": lambda: zstd(BYTES),
    "zstd frames": lambda: in_parts(zstd),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_changes_nothing(check, form):
    plain = check(TEXT)
    assert len(plain.of("error")) > 8
    assert check(FORMS[form]()).gist == plain.gist


@pytest.mark.parametrize("form", ["CRLF", "UTF-16", "byte-order mark", "gzip members", "zstd"])
def test_lines_are_those_that_an_editor_shows(check, form):
    def lines(report):
        problems = [finding for finding in report.findings if finding["severity"] != "note"]
        return [example["line"] for finding in problems for example in finding["examples"]]

    assert lines(check(FORMS[form]())) == lines(check(TEXT))
    assert {TEXT.split("\n")[line - 1].strip() for line in lines(check(TEXT))} == {"{"}


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("plain.json.gz", "CRLF"),
        ("packed.json", "gzip"),
        ("no suffix", "zstd"),
        ("mes données/été (1) [x].json", "gzip"),
    ],
)
def test_a_name_decides_nothing(tracevet, check, tmp_path, name, form):
    content = FORMS[form]()
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    for argument in (name, "."):
        (report,) = tracevet("check", argument, "--format", "json").json["traces"]
        assert report["path"].endswith(name)
        assert report["rules"] == check(TEXT).json["rules"]


def test_a_named_pipe(tracevet, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[BYTES], daemon=True)
    writer.start()
    (report,) = tracevet("check", "pipe", "--format", "json").json["traces"]
    assert report["events"] == len(TRACE["traceEvents"])


def test_times_since_1970_keep_their_nanoseconds(check):
    trace = healthy()
    trace.all[1].call["dur"] = 40.002
    text = trace.text().replace('"ts": 5', '"ts": 1712345675')
    assert check(text).problems[0]["slice-nesting"] == 1
    assert check(text.replace("40.002", "40.000")).of("error") == {}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"name,time\nmm,3\n", "does not start as JSON"),
        (b'{"name": "a package"}', "traceEvents"),
        (b"[1, 2, 3]", "not of trace events"),
        (b"PK\x03\x04....", "unpacked"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b'```json\n{"traceEvents": []}\n```\n', "Markdown fence"),
        (gzip.compress(b"\x89PNG"), "does not start as JSON"),
    ],
)
@pytest.mark.parametrize("command", [["check"], ["kernels"], ["repair", "-o", "out.json"]])
def test_what_is_no_trace_is_refused(tracevet, tmp_path, command, content, cause):
    (tmp_path / "file").write_bytes(content)
    assert tracevet(*command, "file").refused("'file' is not a trace", cause)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_missing_file_does_not_stop_the_others(tracevet, tmp_path):
    (tmp_path / "here.json").write_text(healthy().text())
    done = tracevet("check", "gone.json", "here.json", "--format", "json")
    assert done.refused("gone.json")
    assert [trace["path"] for trace in done.json["traces"]] == ["here.json"]


def test_a_folder_needs_a_trace_and_may_hold_other_files(tracevet, tmp_path):
    (tmp_path / "notes.txt").write_text("no trace")
    assert tracevet("check", ".").refused("no trace in")
    (tmp_path / "trace.json").write_text(healthy().text())
    assert tracevet("check", ".").status == 0
