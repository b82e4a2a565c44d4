"""`tracevet reduce` keeps a failure of any kind, with what explains it, and makes up none."""

import gzip
import json
import shlex

import pytest

import mergers
from doc_samples import run_commands
from traces import as_bytes, faulty, healthy


def without_flow(launches=200, **options):
    trace = healthy(launches, **options)
    trace.remove(trace.all[launches // 2].start)
    return trace


def test_the_culprit_comes_with_its_operator_work_rows_and_a_healthy_neighbour(reduce):
    trace = without_flow()
    for pid, tid in [(4242, 4242), (0, 7), (0, 8)]:
        trace.add(ph="M", name="thread_name", pid=pid, tid=tid, args={"name": f"stream {tid}"})
    small = reduce(trace, "--keep-names")
    bad, good = trace.all[100], trace.all[99]
    wanted = [trace.span, trace.window_end, good.op, good.call, good.kernel, good.start]
    wanted += [*good.finishes, bad.op, bad.call, bad.kernel, *bad.finishes, *trace.events[-3:-1]]
    assert small.events == wanted
    assert small.report["finding"]["message"].startswith("1 of 2 kernel launches")
    assert small.report["original_message"].startswith("1 of 200 kernel launches")


@pytest.mark.parametrize("seed", [1, 2])
def test_each_finding_of_a_trace_with_many(reduce, check, seed):
    trace = faulty(seed, launches=150)
    found = check(trace).findings
    assert len(found) > 8
    assert reduce(trace).failure == "{rule}/{code}".format(**found[0])
    for finding in found[seed::2]:
        failure = "{rule}/{code}".format(**finding)
        small = reduce(trace, "--select", failure)
        assert (small.failure, small.report["private_texts"]) == (failure, [])
        assert len(small.events) < 40


def test_what_proves_the_fault_is_found_however_far_away(reduce):
    trace = healthy(0)
    trace.remove(trace.events[-1])
    lost = trace.launch()
    trace.lose(lost)
    for _ in range(100):
        trace.call("LaunchKernel")
    trace.launch()
    small = reduce(trace)
    assert small.failure == "launch-has-work/lost"
    assert len(small.events) < 15


def test_no_fault_is_made_by_cutting(reduce):
    """Any two allocations that are not neighbours would seem not to add up."""
    trace = healthy(1)
    changes = [trace.memory(64, 64 * (index + 1 + (index >= 40))) for index in range(80)]
    small = reduce(trace)
    assert small.report["finding"]["count"] == 1
    assert small.named("[memory]") == changes[39:42]


def test_a_graph_loses_most_of_its_kernels(reduce):
    trace = healthy(2, api="hip")
    trace.remove(trace.launch(call="GraphLaunch", count=500).start)
    trace.span["dur"] *= 2
    small = reduce(trace, "--select", "flow-paired")
    assert small.failure == "flow-paired/graph-no-start"
    assert [len(small.named(name)) for name in ("hipGraphLaunch", "hipLaunchKernel")] == [1, 1]
    assert len(small.events) < 20


TEXT = healthy(50, extra="fine").text()
MIDDLE = TEXT.index('{"ph": "X", "cat": "cpu_op"', len(TEXT) // 2)


def edited(old, new):
    return as_bytes(TEXT[:MIDDLE]) + as_bytes(TEXT[MIDDLE:]).replace(old, new, 1)


BROKEN = {
    "json-syntax/raw-backslash": edited(b"aten::mm", b"C:\\dir\\x.py"),
    "json-syntax/raw-quote": TEXT.replace('"fine"', '"a "b" c"'),
    "json-syntax/missing-comma": edited(b"},\n", b"}\n"),
    "json-syntax/stray-comma": TEXT.replace("}\n]}", "},\n]}"),
    "json-syntax/unreadable": edited(b'"dur": 50', b'"dur": 50 ]'),
    "json-syntax/trailing-text": TEXT + TEXT,
    "json-number/non-finite": edited(b'"stream": 7', b'"stream": 7, "rate": inf'),
    "json-number/decimal-comma": edited(b".125", b",125"),
    "json-utf8/bad-encoding": edited(b"aten::mm", b"caf\xe9"),
    "json-utf8/utf-16": TEXT.encode("utf-16"),
    "file-complete/cut-among-events": TEXT[: MIDDLE + 30],
    "file-complete/cut-before-events": TEXT[:40],
    "file-complete/empty-file": "",
    "file-complete/no-events": '{"traceEvents": []}',
    "file-complete/damaged": gzip.compress(TEXT.encode())[:-8] + bytes(8),
    "header/wrong-value": TEXT.replace('"extra": "fine"', '"with_stack": "yes"'),
}


@pytest.mark.parametrize("failure", BROKEN)
def test_failures_of_the_file_itself(reduce, failure):
    small = reduce(BROKEN[failure], "--select", failure)
    assert (small.failure, small.report["private_texts"]) == (failure, [])
    assert len(small.content) < 4000


def test_broken_syntax_that_is_not_the_failure_is_mended(reduce):
    broken = as_bytes(without_flow()).replace(b"aten::mm", b"C:\\dir\xe9")
    assert reduce(broken, "--select", "flow-paired", "--keep-names").named("cudaLaunchKernel")


@pytest.mark.parametrize("merge", [mergers.labelled, mergers.offset])
def test_merged_ranks(reduce, merge):
    small = reduce(json.dumps(merge([healthy(60).document(), without_flow(60).document()])))
    assert small.failure == "flow-paired/no-start"
    assert len(small.events) < 20


def test_an_expectation_keeps_the_event_that_misses_it_and_one_that_meets_it(reduce):
    trace = healthy(100)
    trace.all[60].kernel["name"] = "reduce_kernel"
    trace.all[60].op["name"] = "aten::mul"
    small = reduce(trace, "--expect", "op each kernel class=gemm")
    assert small.report["finding"]["message"].endswith("not met under 1 of 2 events")
    assert [len(small.named(name)) for name in ("aten::mul", "reduce_kernel_1")] == [1, 1]


@pytest.mark.parametrize(
    ("launches", "spec", "found", "is_whole"),
    [
        (7, "kernel count=8", 7, True),
        (50, "kernel count<3", 4, True),
        (50, "kernel count=51", 16, False),
    ],
)
def test_a_count_is_kept_or_said_not_to_be(reduce, launches, spec, found, is_whole):
    report = reduce(healthy(launches), "--expect", spec).report
    assert report["finding"]["parameters"]["found"] == found
    assert any("cannot prove" in note for note in report["notes"]) != is_whole


def test_a_pipe_in_and_gzip_out(tracevet, reduce, tmp_path):
    piped = gzip.compress(as_bytes(without_flow()))
    assert tracevet("reduce", "-", "-o", "piped.json.gz", stdin=piped).status == 0
    unpacked = gzip.decompress((tmp_path / "piped.json.gz").read_bytes())
    assert unpacked == reduce(without_flow()).content


@pytest.mark.parametrize("options", [[], ["--select", "device-args"], ["--expect", "copy"]])
def test_the_command_in_the_report_shows_the_finding(tracevet, reduce, options):
    trace = without_flow(5, cupti_version=130001)
    del trace.all[0].kernel["args"]["grid"]
    small = reduce(trace, *options)
    done = tracevet(*shlex.split(small.report["repeat"])[1:])
    assert done.status == 1
    assert small.printed.partition("\n\n")[0] in done.out
    assert "Versions:  cupti_version 130001, " in small.printed


def test_with_no_such_failure_nothing_is_written(tracevet, tmp_path):
    trace = healthy()
    del trace.all[0].kernel["args"]["grid"]
    (tmp_path / "trace.json").write_text(trace.text())
    (tmp_path / "small.json").write_text("older")
    for options, words in [
        ([], ["has no error", "nothing was written", "device-args/missing-arg"]),
        (["--select", "flow-paired"], ["no such failure"]),
        (["--expect", "kernel"], ["no such failure"]),
        (["--select", "flow-pared"], ["did you mean 'flow-paired'"]),
        (["--select", "flow-paired/no-strat"], ["did you mean 'flow-paired/no-start'"]),
    ]:
        assert tracevet("reduce", "trace.json", "-o", "small.json", *options).refused(*words)
    assert tracevet("reduce", "trace.json", "-o", "trace.json").refused("is an input")
    assert tracevet("reduce", "gone.json", "-o", "new.json").refused("gone.json")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["small.json", "trace.json"]
    assert (tmp_path / "small.json").read_text() == "older"


@pytest.mark.parametrize("name", ["vllm-piecewise-graph", "mi300x-sglang-dsr1-decode-graph"])
def test_the_rocm_bug(reduce, shared, name):
    small = reduce((shared / f"traces/rocm/{name}.json.gz").read_bytes())
    assert small.failure == "flow-paired/graph-no-start"
    assert len(small.content) < 20_000
    assert len(small.named("hipGraphLaunch")) == 1
    assert "s" in {event["ph"] for event in small.events}  # The healthy neighbour's.


def test_the_manual(tracevet, tmp_path):
    trace = without_flow(cupti_version=130001)
    trace.header["deviceProperties"][0]["name"] = "NVIDIA H100"
    trace.all[0].kernel["dur"] = 105
    (tmp_path / "trace.json").write_text(trace.text())
    run_commands("reduce.md", tracevet, tmp_path)
