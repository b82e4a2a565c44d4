"""Files that a tool has merged, cut, filtered or annotated."""

import gzip
import json

import pytest

import recorded
from mergers import labelled, offset
from traces import PID, Trace, healthy

MERGERS = pytest.mark.parametrize("merge", [labelled, offset])


def job(size=3):
    """Ranks whose ids collide, and whose first work was launched before the recording."""
    traces = []
    for rank in range(size):
        trace = Trace(distributedInfo={"rank": rank, "world_size": size})
        trace.now += 300 * rank
        early = trace.launch()
        trace.remove(early.op, early.call, early.start)
        trace.all = trace.launches(3, op=f"aten::rank{rank}")
        trace.comms = [
            trace.op("record_param_comms", **{"Collective name": name, "Process Group Name": "0"})
            for name in ("broadcast", "allreduce", "allgather", "alltoall", "barrier")
        ]
        record, wait = trace.call("EventRecord"), trace.call("StreamWaitEvent")
        source = {"wait_on_cuda_event_record_corr_id": record["args"]["correlation"]}
        trace.wait(wait, "Stream Wait Event", 7, **source)
        trace.sync()
        traces.append(trace)
    return traces


def merged(merge, traces):
    return json.dumps(merge([trace.document() for trace in traces]))


@MERGERS
def test_healthy_ranks_are_healthy_when_merged(check, merge):
    report = check(merged(merge, job()), "--expect", "kernel op=aten::rank1 flow=yes count=3")
    assert report.findings == []
    assert report.json["rules"]["ranks-agree"]["checked"] == 15


@MERGERS
def test_another_ranks_kernel_does_not_hide_a_lost_one(check, merge):
    traces = job()
    for trace in traces[1:]:
        trace.lose(trace.all[1])
    finding = check(merged(merge, traces)).only("error", "launch-has-work", 2)
    assert finding["message"].startswith("2 of 9 launches")
    pid, correlation = (f"[TP01] {PID}", 1002) if merge is labelled else (10**9 + PID, 10**9 + 1002)
    assert f"correlation {correlation} " in finding["examples"][0]["text"]
    assert f"pid {pid}," in finding["examples"][0]["text"]


@MERGERS
def test_the_rules_across_ranks_apply(check, merge):
    traces = job()
    traces[2].remove(traces[2].comms[2])
    assert "rank 2 " in check(merged(merge, traces)).only("error", "ranks-agree")["message"]


@MERGERS
def test_a_wrong_row_is_found_in_any_rank(check, merge):
    traces = job()
    for event in traces[2].all[1].work + traces[2].all[1].finishes:
        event["pid"] = 1
    check(merged(merge, traces)).only("error", "row-identity")


def test_a_merged_file_may_lack_ranks_or_hold_replicas(check):
    assert "2" in check(merged(labelled, job()[:2])).only("warning", "ranks-complete")["message"]
    replicas = [trace.document() for trace in job(2) + job(2)]
    assert check(json.dumps(labelled(replicas, "[TP00-DP{:02}]"))).findings == []


def test_an_operators_own_rank_arg_merges_nothing(check):
    trace = healthy()
    for rank, launch in enumerate(trace.all):
        launch.op["args"]["rank"] = rank
    assert check(trace, "--expect", "kernel op=aten::mm count=3").findings == []


def end(event):
    return event["ts"] + event.get("dur", 0)


CUTS = {
    "starts": lambda event, low, high: low <= event["ts"] <= high,
    "inside": lambda event, low, high: low <= event["ts"] and end(event) <= high,
    "touches": lambda event, low, high: low <= end(event) and event["ts"] <= high,
}


@pytest.mark.parametrize("keeps", CUTS)
@pytest.mark.parametrize("name", ["ddp-one-rank", "math-libraries", "compiled-graphs-scheduled"])
def test_a_cut_in_time_is_no_fault(check, name, keeps):
    document = recorded.load(f"ordinary/{name}")
    events = document["traceEvents"]
    marks = sorted(
        e["ts"] + e["dur"] / 2 for e in events if e.get("cat") in ("kernel", "cuda_runtime")
    )
    for low, high in [(0.1, 0.6), (0.33, 0.77), (0.5, 0.99)]:
        span = marks[int(low * len(marks))], marks[int(high * len(marks))]
        kept = [e for e in events if e["ph"] == "M" or CUTS[keeps](e, *span)]
        assert check(json.dumps({**document, "traceEvents": kept})).problems == ({}, {}), span


@pytest.mark.parametrize(
    "keeps",
    [
        lambda event: event["ph"] == "X",
        lambda event: event.get("cat") != "cpu_op",
        lambda event: event.get("cat") in ("kernel", "gpu_memcpy"),
        lambda event: event.get("cat") in ("kernel", "cpu_op"),
        lambda event: event.get("cat") in ("kernel", "cuda_runtime", "cuda_driver"),
        lambda event: event.get("dur", 10) >= 10,
        lambda event: event.get("dur", 0) >= 5,
    ],
)
def test_a_filter_is_no_error(check, keeps):
    document = recorded.load("ordinary/ddp-one-rank")
    document["traceEvents"] = list(filter(keeps, document["traceEvents"]))
    assert check(json.dumps(document)).of("error") == {}


def test_slow_slices_alone_excuse_nothing(check):
    trace = healthy(40)
    for index, launch in enumerate(trace.all):
        launch.op["dur"] += index
        if index % 2:
            trace.lose(launch)
    check(trace).only("error", "launch-has-work", 20)


def test_times_may_count_from_the_first_event(check):
    trace = healthy()
    trace.remove(trace.span)
    origin = trace.all[0].op["ts"]
    for event in trace.events:
        event["ts"] -= origin
    assert check(trace).findings == []
    trace.all[2].kernel["ts"] = trace.all[2].finishes[0]["ts"] = 0
    assert "ts-in-window" in check(trace).of("error")


def test_what_a_tool_adds_is_no_fault(check):
    trace = healthy(20)
    for index, launch in enumerate(trace.all):
        launch.kernel["args"] |= {"critical": 1} if index % 2 else {}
        trace.flow("s", launch.call, index, "critical_path")
        trace.flow("f", launch.kernel, index, "critical_path")
        trace.add(ph="C", name="Queue Length", pid=0, ts=launch.call["ts"], args={"length": 1})
    trace.slice("verdict", "idle", trace.now, 5, "Analysis", 0)
    assert check(trace).findings == []


@MERGERS
def test_the_public_job_is_healthy_when_merged(check, shared, merge):
    paths = sorted(shared.glob("traces/cuda/v100-2023-dlrm-8rank/*.gz"))[:4]
    report = check(json.dumps(merge([json.loads(gzip.decompress(p.read_bytes())) for p in paths])))
    assert report.of("error") == {}
    assert report.json["rules"]["ranks-agree"]["checked"] > 0


def test_time_may_count_from_an_event_that_the_span_precedes(check):
    trace = healthy()
    origin = trace.all[0].op["ts"]
    for event in trace.events:
        event["ts"] -= origin
    assert check(trace).problems == ({}, {})


def test_work_of_an_unknown_category_is_not_lost(check):
    trace = healthy(30)
    for launch in trace.all:
        launch.kernel["cat"] = "new_kind_of_kernel"
    errors, warnings = check(trace).problems
    assert ("launch-has-work" in errors, "events-known" in warnings) == (False, True)


def test_runtime_calls_may_be_dropped_where_driver_calls_stay(check):
    trace = healthy(5)
    trace.all[0].call.update(cat="cuda_driver", name="cuLaunchKernel")
    trace.remove(*(event for event in trace.events if event.get("cat") == "cuda_runtime"))
    trace.remove(*(launch.start for launch in trace.all[1:]))
    assert "work-has-launch" not in check(trace).of("error")


@pytest.mark.parametrize("category", ["cpu_op", "cuda_runtime"])
def test_durations_that_are_all_zero_are_one_warning(check, category):
    trace = healthy(12)
    for event in trace.events:
        if event.get("cat") == category:
            event["dur"] = 0
    errors, warnings = check(trace).problems
    assert ("external-id" in errors, "dur-plausible" in warnings) == (False, True)
