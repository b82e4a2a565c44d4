"""Rules about launches, their work and their flows."""

import pytest

from traces import PID, Trace, healthy


def many():
    trace = Trace()
    trace.window_end["ts"] += 1_000_000
    trace.all = trace.launches(5000)
    return trace, trace.all[3210]


def test_one_lost_kernel_among_thousands(check):
    trace, launch = many()
    trace.lose(launch)
    finding = check(trace).only("error", "launch-has-work")
    assert finding["examples"][0]["line"] == trace.line_of(launch.call)


def test_one_lost_launch_among_thousands(check):
    trace, launch = many()
    trace.remove(launch.call, launch.start)
    check(trace).only("error", "work-has-launch")


@pytest.mark.parametrize("end", ["start", "finish"])
def test_one_lost_flow_end_among_thousands(check, end):
    trace, launch = many()
    trace.remove(launch.start if end == "start" else launch.finishes[0])
    check(trace).only("error", "flow-paired")


def test_the_last_launch_may_still_be_queued_until_a_sync_returns(check):
    trace = Trace()
    trace.lose(trace.launches(3)[-1])
    assert check(trace).is_clean("launch-has-work")
    trace.sync()
    check(trace).only("error", "launch-has-work")


def test_a_first_collective_may_still_be_running(check):
    trace = Trace()
    trace.launches(2)
    trace.call("StreamWaitEvent")
    trace.lose(trace.launch(op="nccl", stream=20))
    trace.launches(2)
    check(trace).only("warning", "launch-has-work")
    trace.sync()
    check(trace).only("error", "launch-has-work")


def test_a_rare_operator_is_on_the_stream_of_its_neighbours(check):
    trace = Trace()
    trace.launch(op="nccl", stream=20)
    trace.launches(2)
    trace.lose(trace.launch(op="aten::erf"))
    trace.launches(2)
    check(trace).only("error", "launch-has-work")


def test_work_and_syncs_on_another_stream_prove_nothing(check):
    trace = Trace()
    trace.launch(op="nccl", stream=20)
    trace.lose(trace.launch(op="nccl", stream=20))
    trace.launches(2)
    trace.wait(trace.call("StreamSynchronize"), "Stream Sync", 7)
    assert check(trace).is_clean("launch-has-work")
    trace.wait(trace.call("StreamSynchronize"), "Stream Sync", 20)
    check(trace).only("error", "launch-has-work")


@pytest.mark.parametrize("began_earlier", [False, True])
def test_launches_under_capture_run_nothing(check, began_earlier):
    trace = Trace()
    if not began_earlier:
        trace.call("StreamBeginCapture")
    trace.lose(trace.launch())
    trace.call("StreamEndCapture")
    after = trace.launch()
    trace.sync()
    assert check(trace).is_clean("launch-has-work")
    trace.lose(after)
    check(trace).only("error", "launch-has-work")


def test_range_profiling_has_no_kernels(check):
    trace = healthy()
    for launch in trace.all:
        trace.lose(launch)
    check(trace).only("error", "launch-has-work", 3)
    trace.slice("cuda_profiler_range", "sgemm", trace.now, 5, 0, 0)
    assert check(trace).findings == []


def test_replays_with_no_work_at_all_and_no_sync_warn(check):
    trace = Trace(api="hip")
    for launch in trace.launches(32, call="GraphLaunch"):
        trace.lose(launch)
    check(trace).only("warning", "launch-has-work", 32)


def test_a_recording_of_the_cpu_alone_has_launches(check):
    trace = Trace(cupti_version=26)
    for launch in trace.launches(3):
        trace.lose(launch)
    check(trace).only("note", "launch-has-work", 3)
    trace.sync()
    check(trace).only("warning", "launch-has-work", 3)
    trace.add(ph="M", name="thread_name", pid=0, tid=7, args={"name": "stream 7"})
    check(trace).only("error", "launch-has-work", 3)
    # In a later recording, Kineto still names the streams of those before it.
    for event in trace.events:
        if "External id" in event.get("args", {}):
            event["args"]["External id"] += 512
    check(trace).only("warning", "launch-has-work", 3)


def test_one_kernel_lost_from_a_replay(check):
    trace = Trace()
    replays = trace.launches(3, call="GraphLaunch", count=4)
    trace.sync()
    assert check(trace).is_clean("flow-endpoints")
    trace.remove(replays[1].work[2])
    check(trace).only("error", "flow-endpoints")

    trace.remove(replays[1].finishes[2])
    for replay in replays:
        replay.kernel["args"]["graph id"] = 2
    check(trace).only("warning", "launch-has-work")


def test_work_launched_before_the_window_is_no_fault(check):
    trace = healthy()
    first = trace.all[0]
    trace.remove(first.call)
    check(trace).only("error", "work-has-launch")
    trace.remove(first.start)
    check(trace).only("error", "work-has-launch")
    trace.remove(first.op)
    assert check(trace).findings == []


def test_a_back_end_that_records_only_kernels(check):
    trace = Trace(api="acme")
    trace.op()
    trace.slice("kernel", "gemm", trace.now, 5, 0, 1, device=0, stream=1)
    check(trace).only("error", "work-has-launch")


def test_mtia_gives_some_work_no_correlation(check):
    trace = Trace(api="")
    trace.launch(call="runFunction x", cat="mtia_ccp_events").call["cat"] = "mtia_runtime"
    trace.slice("mtia_ccp_events", "pe_exe", trace.now, 5, 0, 99, stream=1)
    assert check(trace).is_clean("work-has-launch")


def on_mtia(*numbers):
    trace = Trace(api="")
    launches = trace.launches(len(numbers), call="runFunction x", cat="mtia_ccp_events")
    for launch, number in zip(launches, numbers, strict=True):
        launch.call["cat"] = "mtia_runtime"
        renumber(launch, number)
    return trace, launches


@pytest.mark.parametrize(
    ("number", "errors"), [(22_000_004, {}), (20_200_002, {"work-has-launch": 1})]
)
def test_mtia_counts_ids_for_each_thread(check, number, errors):
    trace, _ = on_mtia(20_200_000, 20_200_001, 22_000_005)
    trace.slice("mtia_ccp_events", "pe", trace.now, 5, 0, 7, stream=7, correlation=number)
    assert check(trace).problems == (errors, {})


def test_mtia_may_lose_work(check):
    trace, launches = on_mtia(1, 2, 3)
    trace.lose(launches[1])
    check(trace).only("warning", "launch-has-work")


def test_a_device_clock_that_is_early(check):
    trace = healthy()
    for launch in trace.all:
        trace.move(launch, -20)
    assert check(trace).is_clean("launch-before-work")
    trace.move(trace.all[1], -3)
    check(trace).only("warning", "launch-before-work")
    trace.move(trace.all[0], -250)
    assert "250 us" in check(trace).only("error", "launch-before-work", 2)["message"]


@pytest.mark.parametrize(
    ("api", "call"),
    [
        ("hip", "GraphLaunch"),
        ("cuda", "GraphLaunch"),
        ("cuda", "LaunchKernelExC"),
        ("cuda", "BrandNewWayToRun"),
        ("ur", "EnqueueKernelLaunchWithArgsExp"),
    ],
)
def test_a_launch_that_starts_no_flow_counts_once(check, api, call):
    trace = Trace(api=api)
    launch = trace.launch(call=call, count=5 if call == "GraphLaunch" else 1)
    launch.kernel["args"] |= {"context": 1, "sycl queue": 7}
    assert check(trace).is_clean("flow-paired")
    # Kineto then writes a finish on the call instead.
    launch.start.update(ph="f", bp="e")
    check(trace).only("error", "flow-paired")


def test_rocm_memsets_start_no_flow(check):
    for api, errors in [("hip", {}), ("cuda", {"flow-paired": 1})]:
        trace = healthy(api=api)
        trace.remove(trace.launch("Memset", "MemsetAsync", cat="gpu_memset").start)
        assert check(trace).of("error") == errors


def test_ids_past_31_bits_keep_their_flows(check):
    trace = healthy()
    last = trace.all[2]
    for event in (last.call, last.kernel):
        event["args"]["correlation"] = 2**32 + 5
    last.start["id"] = last.finishes[0]["id"] = 2**32 + 5
    assert check(trace).is_clean("flow-paired")
    trace.remove(last.start, *last.finishes)
    check(trace).only("error", "flow-paired")


@pytest.mark.parametrize("end", ["start", "finish"])
@pytest.mark.parametrize("field", ["ts", "tid"])
def test_a_misplaced_flow_end(check, end, field):
    trace = healthy()
    launch = trace.all[1]
    (launch.start if end == "start" else launch.finishes[0])[field] += 2
    check(trace).only("error", "flow-endpoints")


def test_unmatched_flow_ends_of_other_calls_are_fine(check):
    trace = healthy()
    trace.flow("f", trace.call("GetDevice"))
    trace.flow("s", trace.sync())
    assert check(trace).is_clean("flow-endpoints")


def test_binding_points(check):
    trace = healthy()
    trace.all[0].start["bp"] = "e"
    check(trace).only("note", "flow-endpoints")
    del trace.all[1].finishes[0]["bp"]
    check(trace).only("warning", "flow-endpoints")


def renumber(launch, number):
    for event in (launch.call, *launch.work):
        event["args"]["correlation"] = number
    for flow in (launch.start, *launch.finishes):
        flow["id"] = number


def test_a_reused_correlation(check):
    trace = healthy()
    renumber(trace.all[2], trace.all[1].start["id"])
    check(trace).only("error", "correlation-unique", 2)


def test_a_launch_with_no_correlation(check):
    trace = healthy()
    renumber(trace.all[1], 0)
    check(trace).only("error", "correlation-unique")


def test_only_a_graph_launch_may_run_several_kernels(check):
    trace = healthy()
    trace.launch(call="GraphLaunch", count=2)
    assert check(trace).is_clean("correlation-unique")
    trace.launch(count=2)
    check(trace).only("error", "correlation-unique")


def test_a_driver_call_may_share_its_runtime_calls_id(check):
    trace = healthy()
    call = trace.all[1].call
    trace.slice("cuda_driver", "cuLaunchKernel", call["ts"] + 1, 5, **call["args"])
    assert check(trace).is_clean("correlation-unique")


def name_op(launch, number):
    for event in (launch.call, launch.kernel):
        event["args"]["External id"] = number


def test_a_launch_that_names_another_operator(check):
    trace = healthy()
    outer = trace.annotation("outer", trace.all[1].op["ts"] - 1, 60)
    name_op(trace.all[1], outer["args"]["External id"])
    assert check(trace).is_clean("external-id")
    name_op(trace.all[2], outer["args"]["External id"])
    check(trace).only("error", "external-id")


def test_an_external_id_that_repeats_the_correlation_names_nothing(check):
    trace = healthy()
    trace.op(**{"External id": trace.all[0].start["id"]})
    name_op(trace.all[0], trace.all[0].start["id"])
    assert check(trace).is_clean("external-id")


def test_work_that_names_another_operator_than_its_launch(check):
    trace = healthy()
    trace.all[1].kernel["args"]["External id"] = trace.all[0].op["args"]["External id"]
    check(trace).only("error", "external-id")


def test_launches_without_an_external_id(check):
    trace = healthy()
    name_op(trace.all[0], 0)
    check(trace).only("warning", "external-id")
    for launch in trace.all:
        name_op(launch, 0)
    check(trace).only("note", "external-id", 3)


def test_calls_may_be_filed_under_another_tid_than_their_operator(check):
    trace = healthy()
    trace.all[1].call["tid"] = trace.all[1].start["tid"] = PID + 9
    report = check(trace, "--expect", "kernel op=aten::mm count=3")
    assert report.is_clean("external-id")
