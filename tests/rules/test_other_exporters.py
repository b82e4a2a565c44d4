"""What Kineto did not write: the CUPTI monitor, Ascend, the legacy list, and unknown formats."""

import json

import pytest

from traces import Trace, as_bytes, healthy


def monitor_replay(trace, arrows):
    """Kernels and a host node, with no External id. With arrows, only the root ends the flow."""
    replay = trace.launch(call="GraphLaunch", count=4)
    replay.work[2].update(cat="graph_host_node", name="HostNode")
    for event in (replay.call, *replay.work):
        del event["args"]["External id"]
    for node in replay.work:
        node["args"] |= {"graph id": 2, "channel_type": 1}
    if arrows:
        trace.remove(*replay.finishes[1:])
        for before, node in zip(replay.work, replay.work[1:], strict=False):
            id = 2**40 + len(trace.events)
            trace.flow("s", before, id)["ts"] += before["dur"]
            trace.flow("f", node, id)
    return replay


@pytest.mark.parametrize("arrows", [False, True])
def test_the_cupti_monitor(check, arrows):
    trace = Trace()
    replay = monitor_replay(trace, arrows)
    trace.sync()
    assert check(trace, "--expect", "work launch=cudaGraphLaunch flow=yes count=4").findings == []
    trace.remove(replay.finishes[0])
    check(trace).only("error", "flow-paired")


def test_a_host_node_of_a_queued_replay_has_no_id(check):
    trace = Trace()
    monitor_replay(trace, arrows=False)
    queued = monitor_replay(trace, arrows=False)
    trace.sync()
    queued.work[2]["args"]["correlation"] = 0
    trace.remove(*queued.finishes[2:])
    assert check(trace).findings == []


def ascend(origin=5_000_000):
    events = [
        {"ph": "M", "name": "process_name", "pid": pid, "tid": 0, "args": {"name": name}}
        for pid, name in [(1, "Python"), (900, "Ascend Hardware"), (901, "CANN")]
    ]
    for index, name in enumerate(["aclnnMm_MatMulCommon_MatMulV2", "mystery", "MEMCPY_ASYNC"]):
        op, task = (f"{origin + 100 * index + after}.050" for after in (0, 40))
        flow = {"cat": "async_npu", "name": "torch_to_npu", "id": int(task.replace(".", ""))}
        events += [
            {
                "ph": "X",
                "cat": "cpu_op",
                "name": "aten::mm",
                "pid": 1,
                "tid": 1,
                "ts": op,
                "dur": 9,
            },
            {"ph": "X", "name": "Node@launch", "pid": 901, "tid": 1, "ts": op, "dur": 2},
            {"ph": "X", "name": name, "pid": 900, "tid": 2, "ts": task, "dur": 5.05},
            {"ph": "s", "pid": 1, "tid": 1, "ts": op, "bp": "e", **flow},
            {"ph": "f", "pid": 900, "tid": 2, "ts": task, "bp": "e", **flow},
        ]
    return events


def test_ascend_work_belongs_to_the_operator_where_its_flow_starts(check):
    expect = ["kernel class=gemm op=aten::mm count=2", "op name=aten::mm each work count=1"]
    report = check(json.dumps(ascend()), *(word for e in expect for word in ("--expect", e)))
    assert (report.json["backend"], report.findings) == ("ascend", [])


def test_an_ascend_task_that_is_lost(check):
    events = [event for event in ascend() if event["name"] != "mystery"]
    check(json.dumps(events)).only("error", "flow-endpoints")


def test_times_and_ids_that_do_not_fit_a_double(check):
    report = check(json.dumps(ascend(origin=1_700_000_000_000_000)))
    assert [(f["rule"], f["severity"], f["count"]) for f in report.findings] == [
        ("json-number", "warning", 15),
        ("json-number", "warning", 6),
    ]


def test_the_legacy_list_has_operators(check):
    events = [
        {
            "name": name,
            "ph": "X",
            "ts": ts,
            "dur": dur,
            "tid": 1,
            "pid": "CPU functions",
            "args": {},
        }
        for name, ts, dur in [("aten::ones", 100, 20), ("aten::fill_", 105, 10)]
    ]
    report = check(json.dumps(events), "--expect", "op name=aten::ones each op name=aten::fill_")
    assert "legacy" in report.only("note", "events-known")["message"]


@pytest.mark.parametrize("change", [{"cat": "acme_task"}, {"ph": "B"}])
def test_a_real_share_of_unknown_events_is_not_ok(tracevet, check, change):
    trace = Trace()
    for op in [trace.op() for _ in range(100)][:12]:
        op.update(change)
    finding = check(trace).only("warning", "events-known", 12)
    assert "launch-has-work" in finding["message"]
    assert "slice-nesting" not in finding["message"]
    assert ": ok" not in tracevet("check", "-", stdin=as_bytes(trace)).out


def test_launches_that_the_profile_does_not_know_are_not_ok(check):
    trace = healthy(12)
    for launch in trace.all:
        launch.call["name"] = "cudaStartTask"
    check(trace).only("warning", "events-known", len(trace.all))


def test_the_profilers_own_overhead_is_known(check):
    trace = healthy()
    for _ in range(20):
        trace.op("Activity Buffer Request", cat="overhead")
    assert check(trace).findings == []
