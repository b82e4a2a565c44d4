"""The overlay, with small libraries that take PyTorch's calls and hand them on to its Kineto."""

import hashlib
import re
import sys

import pytest

from forwarders import FORWARDER, INSTALLED, NO_FLOWS, library, matching_headers
from hosts import commit

SCENARIO = '''
"""{summary}"""
import ctypes, torch
from tracevet.worker.scenario import scenario

@scenario(ranks={ranks})
def run(rig):
    process = ctypes.CDLL(None)
    overlaid = hasattr(process, "initialised")
    with rig.recorder.record() as trace:
        torch.ones(2) + 1
    trace.expect("op name=aten::add" if {passes} else f"op tid={{5 if overlaid else 12345678}}")
'''

# Its trace has `before` operators with the stock library, and `after` with the candidate.
COUNTING = '''
"""Counts."""
import ctypes, torch
from tracevet.worker.scenario import scenario

@scenario()
def run(rig):
    overlaid = hasattr(ctypes.CDLL(None), "initialised")
    with rig.recorder.record() as trace:
        for _ in range({after} if overlaid else {before}):
            torch.ones(2).neg()
        with torch.profiler.record_function({annotation!r} if overlaid else "fine"):
            pass
    trace.expect("op name=aten::neg count=8")
'''


@pytest.fixture
def headers(tmp_path):
    return matching_headers(tmp_path / "kineto/libkineto/include")


@pytest.fixture
def overlay(tracevet, headers, tmp_path):
    def run(*arguments, source=FORWARDER, flags=(), backend="cpu", command="run", **options):
        path = library(tmp_path / "my libs/libkineto.so", source, *flags)
        overlay = ("--kineto", path, "--kineto-headers", headers, "--backend", backend)
        return tracevet(command, *overlay, "--format", "json", *arguments, **options)

    return run


def rewrite(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


def test_compare_reports_only_what_the_library_broke_or_fixed(overlay, tmp_path):
    (tmp_path / "own").mkdir()
    for name, ranks, passes in [
        ("cured", 2, "overlaid"),
        ("hopeless", 1, False),
        ("fine", 1, True),
    ]:
        text = SCENARIO.format(summary=name, ranks=ranks, passes=passes)
        (tmp_path / f"own/{name}.py").write_text(text)
    scenarios = ("--scenarios", "own", "cured", "hopeless", "fine", "fwd-bwd")
    done = overlay("--compare", *scenarios, source=FORWARDER + NO_FLOWS)

    assert done.status == 1, done.err
    results = {result["scenario"]: result for result in done.json["results"]}
    assert {name: result["status"] for name, result in results.items()} == {
        "cured": "pass",
        "fwd-bwd": "fail",
    }
    assert results["cured"]["reason"].startswith("fixed by the change")
    assert results["fwd-bwd"]["reason"].startswith("broken by the change")
    assert "--kineto" in results["fwd-bwd"]["repeat"]
    counts = [done.json["comparison"][key] for key in ("compared", "broke", "fixed")]
    assert counts == [4, 1, 1]
    digest = hashlib.sha256((tmp_path / "my libs/libkineto.so").read_bytes()).hexdigest()
    assert done.json["facts"]["kineto"]["sha256"] == digest
    assert (tmp_path / "tracevet-out/results.json").read_text() == done.out
    assert digest in (tmp_path / "tracevet-out/candidate/results.json").read_text()
    assert digest not in (tmp_path / "tracevet-out/stock/results.json").read_text()


def test_compare_tells_known_failures_apart_and_report_names_a_lost_shard(
    overlay, tracevet, tmp_path
):
    (tmp_path / "own").mkdir()
    cases = {
        "my-worse": (7, 0, "fine"),
        "my-better": (0, 7, "fine"),
        "my-same": (7, 7, "fine"),
        "my-other-kind": (7, 9, "fine"),
        "my-warned": (8, 8, "unknown"),
    }
    for name, (before, after, annotation) in cases.items():
        # With their twins in the other shard.
        for suffix in ("", "_twin"):
            text = COUNTING.format(before=before, after=after, annotation=annotation)
            (tmp_path / f"own/{name.replace('-', '_')}{suffix}.py").write_text(text)
    known = '[[known]]\ntest = "{}"\ncode = "expectation"\nreason = "a bug"\n'
    (tmp_path / "tracevet.toml").write_text("".join(map(known.format, list(cases)[:4])))

    done = overlay("--compare", "--scenarios", "own", "my-*", "--shard", "1/2")

    results = {result["scenario"]: result for result in done.json["results"]}
    assert done.status == 1, done.err
    assert {name: result["status"] for name, result in results.items()} == {
        "my-worse": "fail",
        "my-better": "known-fail",
        "my-other-kind": "fail",
        "my-warned": "pass",
    }
    assert re.match("it failed less badly: .*found 7", results["my-worse"]["before"])
    assert results["my-other-kind"]["before"].startswith("it failed in another way")
    assert results["my-better"]["reason"].startswith("partly fixed")
    assert "warning[name-intact]" in tracevet("report", "tracevet-out").out
    missing = tracevet("report", "tracevet-out", "--format", "json").json["missing"]
    assert {gap["scenario"] for gap in missing} == {f"{name}-twin" for name in cases}
    assert "shard 2/2" in missing[0]["reason"]


def test_a_crash_in_the_overlaid_library_names_its_function(overlay):
    crashing = NO_FLOWS.replace("{}", "{ *(volatile int*)0 = 1; }")

    done = overlay("fwd-bwd", source=FORWARDER + crashing, flags=["-g"])

    [result] = done.json["results"]
    frames = result["stack"].splitlines()[1:]
    assert result["status"] == "crash"
    assert re.match(
        r" +libkineto::ChromeTraceLogger::handleGenericLink.*:\d+ \(libkineto.so\)", frames[0]
    )
    assert "libtorch_cpu.so" in frames[1]


def test_a_harmless_library_shows_no_regression_in_upstream_tests(overlay, tracevet, tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import ctypes, os\n"
        "def test_fails_anyway():\n"
        "    is_overlaid = hasattr(ctypes.CDLL(None), 'initialised')\n"
        "    raise ValueError('lost 1 copy' if is_overlaid else 'lost 20 copies')\n"
        "def test_notes_the_library():\n"
        "    print(hasattr(ctypes.CDLL(None), 'initialised'), file=open('seen', 'a'))\n"
    )
    done = overlay("--compare", "test_a.py", command="upstream")
    assert done.status == 0, done.err
    assert done.json["results"] == []
    assert done.json["comparison"]["compared"] == 2
    assert (tmp_path / "seen").read_text() == "True\nFalse\n"
    assert tracevet("report", "tracevet-out/results.json").status == 0


def test_comments_layout_and_further_headers_do_not_count(overlay, headers):
    rewrite(headers / "libkineto.h", "class LibkinetoApi {", "class /* it */ LibkinetoApi\n{ // x")
    (headers / "Private.h").write_text("struct Private;")
    assert overlay(backend="cuda").refused("lacks the cuda back end", "libkineto.so")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("class LibkinetoApi {", "class LibkinetoApi { int added;"),
        ("#include <", "#include <a"),
        ('extern "C"', 'extern "C // "'),
    ],
)
def test_headers_that_differ_are_shown_and_refused(overlay, headers, old, new):
    line = rewrite(headers / "libkineto.h", old, new)
    (headers / "Config.h").unlink()
    done = overlay()
    assert done.status == 2
    assert "in 2 of" in done.err
    assert f"{headers}/libkineto.h:{line} " in done.err
    assert f"{INSTALLED}/libkineto.h:" in done.err
    assert "Config.h  is missing" in done.err
    assert "tracevet integrate" in done.err
    assert "commit" not in done.err


def test_the_newest_commit_that_matches_is_named(overlay, headers):
    root, name = headers.parents[1], "libkineto/include/libkineto.h"
    good = (root / name).read_text()
    commit(root, {name: good + "struct Old;"})
    assert "no commit in the candidate's checkout" in overlay().err
    commit(root, {name: good})
    commit(root, {name: good + "// A remark."})
    newest = commit(root, {"README": "No header changes."}, "The last to match")
    commit(root, {name: good + "struct New;"})
    commit(root, {name: good + "struct Newer;"})
    assert re.search(f"headers match: {newest[:7]}.*The last to match", overlay().err)


def test_a_library_that_pytorch_does_not_call_is_refused(overlay):
    done = overlay("gemm", flags=["-fvisibility=hidden"])
    assert done.refused("do not bind", "my libs/libkineto.so", "does not export it")


def test_a_python_that_drops_the_preload_is_refused(overlay, tmp_path):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nunset LD_PRELOAD\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    done = overlay("gemm", "--python", python)
    assert done.refused("do not bind", "my libs/libkineto.so", "libtorch_cpu.so", "LD_PRELOAD")


def test_a_library_that_does_not_load_is_refused(overlay):
    done = overlay("gemm", source=FORWARDER + "extern int absent; int* needed = &absent;")
    assert done.refused("does not start", "my libs/libkineto.so", "absent")


@pytest.mark.parametrize(
    ("content", "problem"),
    [(b"text", "not a shared library"), (b"!<arch>\n" + bytes(99), "static library")],
)
def test_a_file_that_is_no_library_is_refused(tracevet, headers, tmp_path, content, problem):
    (tmp_path / "lib.so").write_bytes(content)
    done = tracevet("run", "--kineto", "lib.so", "--kineto-headers", headers)
    assert done.refused("lib.so", problem)


def test_the_options_go_together(tracevet, headers, tmp_path):
    path = library(tmp_path / "lib.so", "")
    assert tracevet("run", "--compare").refused("needs both")
    assert tracevet("run", "--kineto", path).refused("needs both")
    assert tracevet("run", "--kineto", path, "--kineto-headers", ".").refused("no libkineto.h")
    unbuilt = ("run", "--kineto", "absent.so", "--kineto-headers", headers)
    assert tracevet(*unbuilt).refused("the headers match", "absent.so")
    (headers / "Config.h").unlink()
    assert "Config.h  is missing" in tracevet(*unbuilt).err
