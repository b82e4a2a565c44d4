"""Rules about single events, and about the slices of one thread."""

import pytest

from traces import LENGTH, PID, START, Trace, healthy

SECOND = 1_000_000


@pytest.mark.parametrize("field", ["ph", "name", "pid", "tid", "ts", "dur"])
def test_a_missing_field_is_one_error(check, field):
    trace = healthy()
    del trace.op()[field]
    assert f'no "{field}"' in check(trace).only("error", "event-schema")["examples"][0]["text"]


@pytest.mark.parametrize(
    "change",
    [{"ts": "soon"}, {"dur": "50"}, {"dur": None}, {"pid": 1.5}, {"args": []}, {"ph": "?"}],
)
def test_a_field_of_the_wrong_type(check, change):
    trace = healthy()
    trace.op().update(change)
    check(trace).only("error", "event-schema")


def test_a_kernel_with_no_time_does_not_set_off_other_rules(check):
    trace = healthy()
    del trace.all[1].kernel["ts"]
    check(trace).only("error", "event-schema")


def test_ids_and_events_of_the_wrong_type(check):
    trace = healthy()
    trace.all[0].kernel["args"]["correlation"] = str(trace.all[0].call["args"]["correlation"])
    trace.events.append(7)
    check(trace).only("error", "event-schema", 2)


def test_a_stream_that_is_no_integer_warns(check):
    trace = healthy()
    trace.op(stream="0x0")
    check(trace).only("warning", "event-schema")


def test_a_quoted_tid_is_the_same_row(check):
    trace = healthy()
    trace.all[0].kernel["tid"] = "7"
    trace.all[0].call["pid"] = str(PID)
    assert check(trace).is_clean("event-schema")


def test_an_exporter_may_quote_every_time(check):
    trace = healthy()
    for event in trace.events:
        event["ts"] = str(event["ts"])
    assert check(trace).is_clean("event-schema")


@pytest.mark.parametrize(
    ("name", "severity"),
    [
        ("", "error"),
        ("  ", "error"),
        ("a.py(0): \ufffd\ufffd", "error"),
        ("\x01\x02", "error"),
        ("unknown", "warning"),
    ],
)
def test_damaged_names(check, name, severity):
    trace = healthy()
    trace.launch(name)
    check(trace).only(severity, "name-intact")


def test_invalid_is_a_placeholder_only_for_a_call(check):
    trace = healthy()
    for name in ("INVALID", "größe\tline\ntwo", "unknown_op"):
        trace.annotation(name)
    assert check(trace).is_clean("name-intact")
    trace.call("")["name"] = "INVALID"
    assert check(trace).findings == []
    trace.header["cupti_version"] = 26
    trace.remove(*(event for event in trace.events if event.get("cat") == "user_annotation"))
    check(trace).only("note", "name-intact")
    trace.all[0].call["name"] = "INVALID"
    check(trace).only("warning", "name-intact")


def test_zero_timestamps_do_not_set_off_other_rules(check):
    trace = healthy()
    for launch in trace.all[1:]:
        launch.kernel.update(ts=0, dur=0)
        launch.finishes[0]["ts"] = 0
    check(trace).only("error", "ts-in-window", 4)


def test_a_session_span_on_a_boot_clock(check):
    trace = healthy()
    trace.span["ts"] = 0
    check(trace).only("error", "ts-in-window")


@pytest.mark.parametrize(("edge", "sign"), [(START, -1), (START + LENGTH, 1)])
def test_a_second_outside_the_window(check, edge, sign):
    trace = healthy()
    op = trace.op(ts=edge + sign * (SECOND - 1))
    trace.add(ph="M", name="process_name", pid=0, tid=0, ts=0, args={"name": "GPU 0"})
    assert check(trace).is_clean("ts-in-window")
    op["ts"] += sign
    check(trace).only("error", "ts-in-window")


def test_the_window_ends_at_its_marker_and_not_with_the_span(check):
    trace = healthy()
    trace.window_end["ts"] += 5 * SECOND
    trace.op(ts=START + 4 * SECOND)
    assert check(trace).is_clean("ts-in-window")


def test_with_no_window_kernels_may_be_late_but_not_in_another_epoch(check):
    trace = Trace()
    launch = trace.launch()
    trace.remove(trace.span, trace.window_end)
    trace.move(launch, 90 * SECOND)
    assert check(trace).is_clean("ts-in-window")
    trace.move(launch, 1_700_000_000 * SECOND)
    check(trace).only("error", "ts-in-window", 2)


@pytest.mark.parametrize("duration", [-1, -1.7e15, LENGTH + 1])
def test_implausible_durations(check, duration):
    trace = healthy()
    trace.op(dur=duration)
    check(trace).only("error", "dur-plausible")


def test_a_slice_may_last_the_whole_recording_or_no_time(check):
    trace = healthy()
    trace.op(ts=START, dur=LENGTH)
    trace.op(dur=0)
    assert check(trace).is_clean("dur-plausible")


def test_an_overlong_annotation_warns(check):
    trace = healthy()
    trace.annotation("step", dur=50 * LENGTH)
    check(trace).only("warning", "dur-plausible")


def test_a_call_that_ends_after_its_operator(check):
    trace = healthy()
    op = trace.op()
    call = trace.call("Malloc", op["ts"] + 10, dur=40)
    assert check(trace).is_clean("slice-nesting")
    call["dur"] += 0.01
    check(trace).only("error", "slice-nesting")


def test_crossing_allows_for_whole_microseconds(check):
    trace = Trace()
    trace.op(ts=START + 10, dur=50)
    inner = trace.op(ts=START + 20, dur=41)
    trace.op(ts=START + 30, dur=900, tid=PID + 1)
    assert check(trace).is_clean("slice-nesting")
    inner["dur"] += 1
    check(trace).only("error", "slice-nesting")


def test_an_annotation_that_crosses_a_frame_or_a_kernel_is_a_note(check):
    trace = healthy()
    label = trace.annotation("block")
    trace.slice("python_function", "enter", label["ts"] - 5, 10)
    trace.slice("gpu_user_annotation", "block", trace.all[0].kernel["ts"] + 1, 20, 0, 7)
    check(trace).only("note", "slice-nesting", 2)


def test_calls_that_cross_on_mtia_warn(check):
    trace = Trace(api="")
    for offset in (100, 105):
        trace.call("runFunction", START + offset, cat="mtia_runtime")
    check(trace).only("warning", "slice-nesting")


def test_a_frame_that_outlasts_its_parent(check):
    trace = healthy()
    trace.frame(1, None, 1000, 100)
    child = trace.frame(2, 1, 1010, 90)
    trace.frame(3, 99, 1020, 500)
    trace.frame(4, 1, 1020, 500, tid=PID + 1)
    assert check(trace).is_clean("python-stack")
    child["dur"] = 5000
    check(trace).only("error", "python-stack")


@pytest.mark.parametrize(
    ("numbers", "duration", "faults"),
    [([4, 5, 6], 100, 0), ([4, 6, 7], 100, 1), ([4, 4, 5], 100, 1), ([4, 5], 110, 1)],
)
def test_steps(check, numbers, duration, faults):
    trace = healthy()
    for number in numbers:
        step = trace.annotation(f"ProfilerStep#{number}", dur=duration)
        trace.slice("gpu_user_annotation", "ProfilerStep#1", step["ts"], 5, 0, 7)
    assert check(trace).of("error") == ({"step-sequence": faults} if faults else {})


def test_forward_and_backward_numbers(check):
    trace = healthy()
    forward = trace.op(**{"Sequence number": 4})
    backward = trace.op("MmBackward0", tid=PID + 1, **{"Sequence number": 4})
    trace.flow("s", forward, 1, "fwdbwd")
    trace.flow("f", backward, 1, "fwdbwd")
    trace.flow("s", trace.op(**{"Sequence number": 9}), 2, "fwdbwd")
    assert check(trace).is_clean("fwdbwd-sequence")
    backward["args"]["Sequence number"] = 5
    check(trace).only("error", "fwdbwd-sequence")


def test_flows_with_words_for_ids_pair_up_by_the_word(check):
    trace = healthy()
    for word, number in [("first", 1), ("second", 2)]:
        trace.flow("s", trace.op(**{"Sequence number": number}), word, "fwdbwd")
    for word, number in [("first", 1), ("second", 2)]:
        backward = trace.op("MmBackward0", tid=PID + 1, **{"Sequence number": number})
        trace.flow("f", backward, word, "fwdbwd")
    assert check(trace).is_clean("fwdbwd-sequence")
    backward["args"]["Sequence number"] = 3
    check(trace).only("error", "fwdbwd-sequence")


def test_a_word_for_an_id_is_not_shown_as_a_number(check):
    trace = healthy()
    del trace.flow("s", trace.op(), "first", "fwdbwd")["ts"]
    (example,) = check(trace).only("error", "event-schema")["examples"]
    assert example["text"] == f'fwdbwd: it has no "ts" (pid {PID}, tid {PID})'


@pytest.mark.parametrize("lost", [1, 2, 3, 4])
def test_a_lost_memory_event(check, lost):
    trace = healthy()
    changes = [(64, 1064), (-64, 1000), (64, 1064), (32, 1096), (-64, 1032), (-32, 1000)]
    events = [trace.memory(*change) for change in changes]
    trace.memory(512, 512, device_type=1, reserved=2048)
    assert check(trace).is_clean("memory-balance")
    trace.remove(events[lost])
    check(trace).only("error", "memory-balance")


def test_mapped_memory_is_outside_the_total(check):
    trace = healthy()
    trace.memory(64, 64)
    trace.memory(-900, 0)["args"]["Addr"] = 1  # It was mapped before the recording.
    trace.memory(64, 0, reserved=64)["args"]["Addr"] = 2
    trace.memory(-64, 0)["args"]["Addr"] = 2
    trace.memory(8, 72)
    assert check(trace).is_clean("memory-balance")
    trace.memory(-8, 0)
    check(trace).only("error", "memory-balance")


def test_threads_may_report_memory_out_of_order(check):
    trace = healthy()
    trace.memory(8, 8)
    trace.memory(4, 14)
    trace.memory(2, 10, tid=PID + 1)
    trace.memory(-8, 6)
    assert check(trace).is_clean("memory-balance")
    trace.memory(1, 900, tid=PID + 1)
    check(trace).only("error", "memory-balance")


def test_more_allocated_than_reserved(check):
    trace = healthy()
    trace.memory(4096, 4096, device_type=1, reserved=2048)
    check(trace).only("error", "memory-balance")


def test_an_unprofiled_thread_may_explain_a_device_total(check):
    trace = healthy()
    trace.memory(8, 8, device_type=1)
    trace.call("Malloc", tid=PID + 1)
    trace.memory(8, 528, device_type=1)
    check(trace).only("warning", "memory-balance")
