"""Events that their like, their launch, their annotation or the header contradict."""

import pytest

import recorded
from traces import PID, START, Trace, healthy


def code_of(report):
    """Of its one finding."""
    (finding,) = report.findings
    return f"{finding['severity']} {finding['rule']}/{finding['code']}"


@pytest.mark.parametrize("name", [name for name in recorded.texts() if "ordinary/" in name])
def test_ordinary_use_of_an_h100_has_no_finding(check, name):
    # PyTorch 2.11 has no name for some calls of CUDA 13.
    findings = check(recorded.texts()[name]).findings
    assert [finding for finding in findings if finding["code"] != "unnamed-call"] == []


def annotated():
    """Two launches in an annotation, its copy on their stream, and a launch after it."""
    trace = Trace()
    host = trace.annotation("block", trace.now - 5, 190)
    trace.all = trace.launches(3)
    trace.sync()
    first = trace.all[0].kernel
    copy = trace.slice("gpu_user_annotation", "block", first["ts"], 108, 0, 7, **host["args"])
    return trace, copy


@pytest.mark.parametrize(
    ("change", "code"),
    [({"dur": 8}, "too-short"), ({"dur": 208}, "too-long"), ({"tid": 8}, "wrong-row")],
)
def test_a_device_annotation_against_its_work(check, change, code):
    trace, copy = annotated()
    assert check(trace).findings == []
    copy.update(change)
    assert code_of(check(trace)) == f"warning device-annotation/{code}"


def test_an_inner_annotation_has_its_own_work(check):
    trace, copy = annotated()
    second = trace.all[1]
    inner = trace.annotation("inner", second.op["ts"] - 1, 60)
    assert code_of(check(trace)) == "warning device-annotation/missing"
    trace.slice("gpu_user_annotation", "inner", second.kernel["ts"], 8, 0, 7, **inner["args"])
    assert check(trace).findings == []
    copy["dur"] = 8
    assert check(trace).findings == []


def test_no_device_annotation_is_a_note_only_in_a_recent_trace(check):
    trace, copy = annotated()
    trace.remove(copy)
    assert check(trace).findings == []
    trace.header["cupti_version"] = 26
    assert code_of(check(trace)) == "note device-annotation/never-repeated"


def test_work_from_another_thread_is_noted_unless_it_is_a_backward_pass(check):
    trace, copy = annotated()
    other = trace.all[1]
    for event in (other.op, other.call, other.start):
        event["tid"] = PID + 1
    copy["dur"] = 8
    assert code_of(check(trace)) == "note device-annotation/other-threads"
    other.op["name"] = "autograd::engine::evaluate_function: MmBackward0"
    assert check(trace).findings == []


def restream(launch, stream):
    launch.kernel["args"]["stream"] = launch.kernel["tid"] = launch.finishes[0]["tid"] = stream


def to_device(launch, device):
    launch.kernel["args"]["device"] = launch.kernel["pid"] = launch.finishes[0]["pid"] = device


def stray_context(trace):
    trace.header["deviceProperties"].append({"id": 1})
    for launch in trace.all:
        launch.kernel["args"]["context"] = 1
    to_device(trace.all[1], 1)


def unknown_stream(trace):
    trace.launch(stream=8)
    restream(trace.copy("Memcpy HtoD"), 0)


def finish_on_driver_call(trace):
    call = trace.all[1].call
    trace.flow("f", trace.slice("cuda_driver", "append", call["ts"] + 1, 2, **call["args"]))


def swapped(trace):
    trace.move(trace.all[1], 130)


def in_parent_process(trace):
    trace.all[1].op["pid"] = PID - 1


def lacking(part, key):
    def damage(trace):
        for launch in trace.all[1:]:
            getattr(launch, part)["args"][key] = 1

    return damage


def gradient_starts_twice(trace):
    for _ in range(2):
        trace.flow("s", trace.all[0].op, 1, "fwdbwd")


def sync_among_kernels(trace):
    record = trace.wait(trace.call("StreamSynchronize"), "Stream Sync", 7)
    record.update(ts=trace.all[-1].kernel["ts"] + 4, dur=150)


def sync_with_no_record(trace):
    trace.wait(trace.call("StreamSynchronize"), "Stream Sync", 7)
    trace.call("EventSynchronize")


def two_labels(trace):
    for label in ("GPU 0", "NPU 0"):
        trace.add(ph="M", name="process_labels", pid=0, tid=0, args={"labels": label})


def asked(option):
    return lambda trace: trace.header.update({option: 1})


def frame_on_thread(name):
    return lambda trace: trace.frame(1, None, 200, 50, tid=PID + 1, name=name)


DAMAGES = {
    "warning flow-endpoints/two-starts": lambda t: t.flow("s", t.all[1].call),
    "warning flow-endpoints/host-finish": finish_on_driver_call,
    "warning flow-paired/no-flows": lambda t: t.remove(*(e for e in t.events if "id" in e)),
    "warning fwdbwd-sequence/bad-end": gradient_starts_twice,
    "warning row-identity/host-on-device": lambda t: t.op().update(pid=0),
    "warning row-identity/not-as-launched": lambda t: t.all[1].call["args"].update(stream="0x10"),
    "warning row-identity/stray-context": stray_context,
    "warning row-identity/unknown-stream": unknown_stream,
    "note row-identity/unknown-sole-stream": lambda t: restream(t.copy("Memcpy HtoD"), 0),
    "warning row-identity/wide-stream": lambda t: restream(t.all[1], 2**40),
    "warning row-identity/relabelled-device": two_labels,
    "note row-identity/odd-caller": lambda t: t.call("EventQuery", tid=-5),
    "warning header/renumbered-device": lambda t: to_device(t.all[1], 3),
    "warning external-id/other-process": in_parent_process,
    "warning external-id/work-unlinked": lambda t: t.all[1].kernel["args"].pop("External id"),
    "warning stream-overlap/out-of-order": swapped,
    "warning event-fields/lacks-arg": lacking("kernel", "queued"),
    "warning event-fields/lacks-category": lambda t: t.op().pop("cat"),
    "warning dur-plausible/zero": lambda t: t.all[1].kernel.update(dur=0),
    "note dur-plausible/never-closed": lambda t: t.annotation("request", finished=False),
    "warning slice-nesting/wait-crosses": sync_among_kernels,
    "note slice-nesting/annotation-crosses": lambda t: t.annotation("a", t.op()["ts"] + 9, 70),
    "warning wait-event-source/unrecorded-sync": sync_with_no_record,
    "warning memory-balance/as-slices": lambda t: t.memory(8, 8).update(ph="X", dur=900),
    "warning memory-balance/no-amount": lambda t: t.memory(8, 8)["args"].pop("Bytes"),
    "warning requested-data/no-memory": asked("profile_memory"),
    "warning requested-data/no-shapes": asked("record_shapes"),
    "note requested-data/no-frames": asked("with_stack"),
    "warning requested-data/no-operators": frame_on_thread("nn.Module: Linear_0"),
    "note requested-data/maybe-no-operators": frame_on_thread("serve.py(3): generate"),
}


@pytest.mark.parametrize("code", DAMAGES)
def test_one_fault_is_one_finding(check, code):
    trace = healthy(12, api="hip" if "unknown" in code or "renumbered" in code else "cuda")
    DAMAGES[code](trace)
    assert code_of(check(trace)) == code


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.all[1].call["args"].update(stream="0x7"),
        lambda t: t.all[1].kernel["args"].update(extra=1),
        lambda t: t.annotation("gloo:send", t.op("c10d::send")["ts"] + 9, 70),
        lambda t: t.op(dur=0),
        lacking("op", "Sequence number"),
        frame_on_thread("threading.py(324): wait"),
    ],
)
def test_near_misses(check, change):
    trace = healthy(12, api="hip")
    change(trace)
    assert check(trace).findings == []


@pytest.mark.parametrize("part", ["op", "call"])
def test_a_host_event_lacks_what_its_like_have(check, part):
    trace = healthy()
    lacking(part, "Input Dims")(trace)
    assert '"Input Dims"' in check(trace).only("warning", "event-fields")["message"]


def test_a_thread_was_started_and_no_operator_is_there(check):
    trace = Trace()
    trace.frame(1, None, 100, 10, name="torch/profiler/profiler.py(409): start_trace")
    trace.frame(2, None, 200, 10, name="train.py(3): prepare")
    assert check(trace).findings == []
    trace.frame(3, None, 300, 10, name="threading.py(945): start")
    assert code_of(check(trace)) == "warning requested-data/no-operators"


def test_all_durations_zero_among_whole_microseconds(check):
    trace = Trace()
    trace.now = START + 100
    launches = trace.launches(10)
    for launch in launches[1:]:
        launch.kernel["dur"] = 0
    assert check(trace).findings == []
    launches[0].kernel["dur"] = 0
    check(trace).only("warning", "dur-plausible", 10)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"dur": 3_000_000}, "error dur-plausible/too-long"),
        ({"dur": 5000}, "error sync-after-work/late"),
        ({"ts": START + 150}, "error launch-before-work/early"),
        ({"ts": START - 3_000_000}, "error ts-in-window/outside"),
        ({"tid": 9}, "error row-identity/wrong-row"),
    ],
)
def test_one_bad_kernel_is_one_finding(check, change, code):
    trace, _ = annotated()
    trace.all[1].kernel.update(change)
    assert code_of(check(trace)) == code


def test_a_kernel_with_a_wrong_id_is_one_finding(check):
    trace = healthy()
    trace.all[1].kernel["args"]["correlation"] = 9999
    assert code_of(check(trace)) == "error launch-has-work/lost"


def test_one_fault_does_not_hide_another(check):
    trace = healthy(8)
    for launch in trace.all:
        trace.move(launch, -60)
    trace.all[1].kernel["dur"] = 101
    trace.all[2].kernel.update(dur=-1)
    del trace.all[2].kernel["args"]["grid"]
    assert check(trace).problems == (
        {"dur-plausible": 1, "launch-before-work": 7},
        {"device-args": 1},
    )
    trace.all[4].kernel["dur"] = 105
    assert "stream-overlap" in check(trace).of("warning")


def test_an_example_says_where_a_viewer_shows_it(check):
    trace = healthy()
    trace.lose(trace.all[1])
    (example,) = check(trace).only("error", "launch-has-work")["examples"]
    assert example["text"].endswith(f"(ts 5000210.125, pid {PID}, tid {PID})")


def test_the_python_that_opens_an_annotation_may_cross_it(check):
    trace = healthy()
    trace.frame(1, None, 1000, 20, name="torch/autograd/profiler.py(921): __enter__")
    trace.frame(2, None, 1100, 20, name="torch/autograd/profiler.py(935): __exit__")
    trace.annotation("block", START + 1010, 100)
    assert check(trace).findings == []


def steps(numbers):
    """A number in a list is a step that the profiler never saw, though it saw its operator."""
    trace = Trace()
    trace.steps = []
    for number in numbers:
        if not isinstance(number, list):
            trace.steps.append(trace.annotation(f"ProfilerStep#{number}", trace.now - 5, 95))
        trace.op()
    return trace


def test_a_step_that_was_lost_or_never_recorded(check):
    assert code_of(check(steps([1, 2, [3], 4]))) == "note step-sequence/unrecorded"
    lost = steps([1, 2, 3, 4])
    lost.remove(lost.steps[2])
    assert code_of(check(lost)) == "error step-sequence/misnumbered"
    lost.remove(*(e for e in lost.events if e.get("args", {}).get("External id") == 6))
    assert code_of(check(lost)) == "note step-sequence/unrecorded"
    assert code_of(check(steps([1, 2, 4]))) == "error step-sequence/misnumbered"


def test_a_last_step_that_is_a_stub(check):
    trace = steps([1, 2])
    assert check(trace).findings == []
    trace.annotation("ProfilerStep#3", dur=20)
    trace.call("DeviceSynchronize", trace.now - 95)
    assert code_of(check(trace)) == "note step-sequence/stub"


@pytest.mark.parametrize("is_backlog_shown", [True, False])
def test_a_thread_moves_to_a_backlogged_stream_at_the_end(check, is_backlog_shown):
    trace = Trace()
    trace.launches(3)
    slow = trace.launch(op="aten::sleep", stream=8)
    slow.kernel["dur"] = 5000
    queued = trace.launches(2, stream=8)
    for launch in queued if is_backlog_shown else [slow, *queued]:
        trace.lose(launch)
    trace.launch(op="aten::add")
    assert check(trace).of("error") == {}
    assert (check(trace).findings == []) == is_backlog_shown
    trace.now += 5000
    trace.sync()
    assert "launch-has-work" in check(trace).of("error")
