"""JUnit, annotations and Markdown, each read by a parser of its format."""

import json
import os
import pty
import re
import shlex
import subprocess
from xml.etree import ElementTree

import pytest
from made_results import ODD, finding, result, save, without_flow
from markdown_it import MarkdownIt

from traces import healthy

FORMATS = ["text", "json", "junit", "github", "markdown", "html"]
KNOWN = {"reason": "a bug upstream", "link": "https://example.com/1", "expires": "2099-01-31"}
OUTCOMES = {
    "pass": None,
    "fail": "failure",
    "crash": "error",
    "timeout": "error",
    "broken": "error",
    "unsupported": "skipped",
    "skip": "skipped",
    "known-fail": "skipped",
    "unexpected-pass": "failure",
    "flaky": "failure",
}


@pytest.fixture
def every_status(tmp_path):
    results = [result(status, status=status, reason=f"why {status}") for status in OUTCOMES]
    return save(tmp_path / "r.json", results)


def annotations(text):
    """Level, properties and message, as the runner of GitHub Actions reads them."""

    def unescape(text, codes):
        return re.sub(f"%({codes})", lambda match: chr(int(match[1], 16)), text)

    found = []
    for line in text.splitlines():
        level, properties, message = re.fullmatch(r"::(\w+) (.*?)::(.*)", line).groups()
        pairs = [pair.split("=", 1) for pair in properties.split(",")]
        values = {key: unescape(value, "25|0A|0D|3A|2C") for key, value in pairs}
        found.append((level, values, unescape(message, "25|0A|0D")))
    return found


def markdown_tokens(text):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    return [token for block in blocks for token in block.children or [block]]


def test_junit_tells_verdicts_from_accidents(tracevet, every_status):
    suites = ElementTree.fromstring(tracevet("report", every_status, "--format", "junit").out)
    cases = {case.get("name"): case[0] for case in suites.iter("testcase")}
    assert {name: inner.tag for name, inner in cases.items()} == OUTCOMES | {"pass": "system-out"}
    assert cases["crash"].get("message") == "why crash"
    assert "tracevet run --backend cpu crash" in cases["crash"].text
    totals = {"tests": "10", "failures": "3", "errors": "3", "skipped": "3"}
    assert totals.items() <= suites.attrib.items()
    assert totals.items() <= suites.find("testsuite").attrib.items()


def test_each_failure_has_an_error_annotation_and_nothing_else_does(tracevet, every_status):
    found = annotations(tracevet("report", every_status, "--format", "github").out)
    failing = [name for name, outcome in OUTCOMES.items() if outcome in ("failure", "error")]
    titles = [values["title"] for level, values, _ in found if level == "error"]
    assert titles == [f"{name.replace('flaky', 'fail')} in {name} on cpu" for name in failing]
    found = annotations(tracevet("report", every_status, "--format=github", "--verbose").out)
    titles = [values["title"] for level, values, _ in found if level == "error"]
    assert titles == [f"{name} on cpu: {name}" for name in failing]


def test_a_known_failure_is_told_and_is_no_error(tracevet, tmp_path):
    excused = result("graphs", status="known-fail", known=KNOWN, findings=[finding()])
    command = ["report", save(tmp_path / "r.json", [excused]), "--format", "github"]
    [(level, _, totals)] = annotations(tracevet(*command).out)
    assert (level, totals) == ("notice", "1 known-fail")
    done = tracevet(*command, "--verbose")
    assert done.status == 0
    assert [level for level, _, _ in annotations(done.out)] == ["notice", "notice"]
    assert "a bug upstream (until 2099-01-31) https://example.com/1" in done.out


def test_an_annotation_points_at_the_event(tracevet, tmp_path):
    trace = without_flow()
    (tmp_path / "a,b:c.json").write_text(trace.text())
    _, (level, values, message) = annotations(tracevet("check", ".", "--format", "github").out)
    assert (level, values["file"]) == ("error", "./a,b:c.json")
    assert int(values["line"]) == trace.line_of(trace.all[1].call)
    assert "viewers draw no arrow" in message


@pytest.mark.parametrize("strict", [[], ["--strict"]])
def test_formats_agree_with_the_exit_status_on_a_warning(tracevet, tmp_path, strict):
    (tmp_path / "t.json").write_text(without_flow().text())
    (tmp_path / "tracevet.toml").write_text('[check.rules.flow-paired]\nseverity = "warning"\n')
    formats = ["--format=junit=r.xml", "--format=markdown=r.md", "--format=github"]
    done = tracevet("check", "t.json", *strict, *formats)
    assert done.status == len(strict)
    assert ElementTree.parse(tmp_path / "r.xml").getroot().get("failures") == str(len(strict))
    assert (tmp_path / "r.md").read_text().startswith("## ❌" if strict else "## ✅")
    assert ("::error " in done.out) == bool(strict)


def repeated(tracevet, *arguments):
    """The traces of a check, each beside what its own command finds."""
    for trace in tracevet("check", *arguments, "--format=json").json["traces"]:
        again = tracevet(*shlex.split(trace["repeat"])[1:], "--format=json").json["traces"]
        yield trace, again


def test_a_checks_command_repeats_its_options(tracevet, tmp_path):
    for name in ("a b.json", "c.json"):
        (tmp_path / name).write_text(without_flow().text())
    (tmp_path / "own.toml").write_text('[check.rules.flow-paired]\nseverity = "warning"\n')
    options = ["--config=own.toml", "--select=flow-*,json-*", "--ignore=json-utf8"]
    pairs = list(repeated(tracevet, ".", *options, "--expect=op name='x y'"))
    assert [again for _, again in pairs] == [[trace] for trace, _ in pairs] != []


def test_a_finding_about_a_job_is_repeated_with_all_its_ranks(tracevet, tmp_path):
    for rank in (0, 1):
        trace = healthy(distributedInfo={"rank": rank, "world_size": 3})
        (tmp_path / f"rank{rank}.json").write_text(trace.text())
    pairs = list(repeated(tracevet, "."))
    assert "ranks-complete" in [one["rule"] for trace, _ in pairs for one in trace["findings"]]
    assert all(trace["findings"] in [one["findings"] for one in again] for trace, again in pairs)


def test_a_file_that_cannot_be_checked_is_a_junit_error(tracevet, tmp_path):
    (tmp_path / "t.json").write_text(healthy().text())
    done = tracevet("check", "t.json", "absent.json", "--format", "junit")
    assert done.refused("absent.json")
    assert ElementTree.fromstring(done.out).find(".//testcase[error]").get("name") == "absent.json"


def test_markdown_has_failures_first_and_folds_the_rest(tracevet, every_status):
    text = tracevet("report", every_status, "--format", "markdown").out
    failing, rest = text.split("<details><summary>4 scenarios with no failure</summary>")
    assert "| `crash` | ❌ **crash** |" in failing
    assert "| `skip` | skip |" in rest
    blocks = [token.content for token in markdown_tokens(text) if token.type == "fence"]
    assert len(blocks) == 6
    assert "repeat: tracevet run --backend cpu fail" in blocks[0]


def test_markdown_of_thousands_fits_a_comment_and_says_what_it_leaves_out(tracevet, tmp_path):
    results = [
        result(f"test-{n}", status=["pass", "fail"][n % 2], detail="x" * 500) for n in range(2000)
    ]
    command = ["report", save(tmp_path / "r.json", results), "--format", "markdown"]
    for options, cuts in [([], 2), (["--verbose"], 3)]:
        text = tracevet(*command, *options).out
        assert len(text) < 65_536
        assert text.count("more, in the JSON results") == cuts


def test_a_failure_that_markdown_cuts_keeps_its_command(tracevet, tmp_path):
    failed = result("gemm", status="fail", findings=[finding()] * 500)
    text = tracevet(
        "report", save(tmp_path / "r.json", [failed]), "--format=markdown", "--verbose"
    ).out
    assert text.endswith("…\n\n  repeat: tracevet run --backend cpu gemm\n```\n\n")


@pytest.mark.parametrize("kind", FORMATS)
def test_a_diff_has_every_format(tracevet, tmp_path, kind):
    (tmp_path / "a.json").write_text(healthy(2).text())
    (tmp_path / "b.json").write_text(healthy(5).text())
    differences = tracevet("diff", "a.json", "b.json", "--format", "json").json["differences"]
    done = tracevet("diff", "a.json", "b.json", "--format", kind)
    assert done.status == 1
    assert differences
    assert all(each["subject"] in done.out for each in differences)
    alike = tracevet("diff", "a.json", "a.json", "--format", kind)
    assert alike.status == 0
    assert '"differences": []' in alike.out or "no difference" in alike.out


def write_all(tracevet, *arguments):
    done = tracevet(*arguments, *[f"--format={kind}=as/{kind}" for kind in FORMATS])
    assert done.status == 1, done.err
    return {kind: (tracevet.folder / "as" / kind).read_bytes().decode() for kind in FORMATS}


def odd_check(folder):
    trace = without_flow()
    for event in (trace.all[1].op, trace.all[1].kernel):
        event["name"] = ODD
    path = folder / "::error::<img src=x>|`\x1b[2J\n##[error]\udcff.json"
    path.write_text(trace.text())
    return ["check", path.name, "--expect", "kernel name=absent"]


def odd_diff(folder):
    (folder / "plain.json").write_text(healthy().text())
    return ["diff", "plain.json", odd_check(folder)[1]]


def odd_results(folder):
    slices = [{"kind": ODD, "name": ODD, "row": ODD}] * 2
    found = finding(ODD, message=ODD, impact=ODD, path=ODD, examples=[{"text": ODD}])
    found["timeline"] = {"slices": slices}
    trace = {"path": ODD, "backend": ODD, "findings": [found], "rules": {ODD: {"checked": 1}}}
    trace["expectations"] = [{"spec": ODD}]
    texts = dict.fromkeys(["reason", "detail", "log", "folder", "repeat"], ODD)
    odd = result("::error::" + ODD, ODD, "fail", known=dict.fromkeys(KNOWN, ODD), traces=[trace])
    file = save(
        folder / "r.json",
        [odd | texts],
        fault=ODD,
        facts={"torch_version": ODD, "kineto": {"route": ODD, "path": ODD}},
        notices=[{"severity": "error", "message": ODD}],
        planned=[{"backend": ODD, "scenario": ODD}],
        steps=[{"name": ODD, "status": "failed", "command": ODD, "log": ODD}],
    )
    return ["report", file]


@pytest.mark.parametrize("prepare", [odd_check, odd_diff, odd_results])
def test_text_stays_text(tracevet, tmp_path, prepare):
    written = write_all(tracevet, *prepare(tmp_path))
    for kind, text in written.items():
        assert "img src=x" in text, kind
        assert not re.search("[\0-\x09\x0b-\x1f\x7f-\x9f\u202e]|##\\[", text), kind
        assert kind == "github" or not re.search(r"^\s*::", text, re.MULTILINE), kind

    json.loads(written["json"])
    tags = {element.tag for element in ElementTree.fromstring(written["junit"]).iter()}
    assert tags <= {"testsuites", "testsuite", "testcase", "failure", "error", "skipped"}
    assert all(set(v) <= {"title", "file", "line"} for _, v, _ in annotations(written["github"]))
    for token in markdown_tokens(written["markdown"]):
        assert token.type in ("fence", "code_inline") or "img" not in token.content, token
        assert token.type != "link_open"
    assert "<img" not in written["html"]
    assert written["html"].count("<script") == 1


def test_no_format_of_a_check_grows_with_a_traces_values(tracevet, tmp_path):
    trace = without_flow()
    trace.all[0].start["tid"] = trace.all[1].kernel["name"] = "x" * 1_000_000
    (tmp_path / "t.json").write_text(trace.text())
    written = write_all(tracevet, "check", "t.json", "--expect=kernel name=absent")
    assert [kind for kind, text in written.items() if len(text) > 50_000] == []


def test_unknown_header_keys_are_in_no_format(tracevet, tmp_path):
    header = {"api_token": "hunter2", "env": {"KEY": "hunter2"}, "traceName": "/hunter2"}
    header["distributedInfo"] = {"backend": "nccl", "rank": 0, "world_size": 1, "key": "hunter2"}
    (tmp_path / "secret.json").write_text(without_flow(**header).text())
    (tmp_path / "plain.json").write_text(healthy().text())
    for command in (["check", "secret.json"], ["diff", "plain.json", "secret.json"]):
        for kind, text in write_all(tracevet, *command).items():
            assert "hunter2" not in text, kind
            assert "api_token" not in text, kind


def on_a_terminal(tracevet, *arguments, **variables):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen:
        subprocess.run([tracevet.path, *arguments], stdout=theirs, env=variables, timeout=60)
        text = screen.read(65536).decode()
        os.close(theirs)
        return text


def test_only_a_terminal_that_wants_colour_gets_it(tracevet, tmp_path):
    file = save(tmp_path / "r.json", [result("gemm", status="fail")])
    to_file = f"--format=text={tmp_path}/r.txt"
    assert "\x1b[1;31mfail" in on_a_terminal(tracevet, "report", file, to_file, TERM="xterm")
    for plain in (
        (tmp_path / "r.txt").read_text(),
        on_a_terminal(tracevet, "report", file, TERM="xterm", NO_COLOR="1"),
        on_a_terminal(tracevet, "report", file, TERM="dumb"),
        tracevet("report", file, env={"TERM": "xterm"}).out,
    ):
        assert "fail" in plain
        assert "\x1b" not in plain


def test_a_closed_pipe_is_quiet_and_costs_no_file(tracevet, every_status, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [tracevet.path, "report", every_status, f"--format=html={tmp_path}/r.html"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert done.stderr == b""
    assert (tmp_path / "r.html").read_text().endswith("</html>\n")


def test_a_format_that_cannot_be_written_is_refused_before_any_work(tracevet):
    assert tracevet("kernels", "absent.json", "--format", "junit").refused("no junit format")
    assert tracevet("run", "--format=html", "--format=junit").refused("--format junit=FILE")
    assert tracevet("run", "--format=html=a", "--format=junit=./a").refused("named twice")
