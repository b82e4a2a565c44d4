"""Rules about syncs, streams and the fields of device events."""

import pytest

from traces import PID, Trace, healthy

SOURCE = "wait_on_cuda_event_record_corr_id"


def end_after(work, call, lag):
    work["dur"] = call["ts"] + call["dur"] + lag - work["ts"]


@pytest.mark.parametrize(
    ("lag", "problems"),
    [(0, ({}, {})), (3, ({}, {"sync-after-work": 1})), (500, ({"sync-after-work": 1}, {}))],
)
def test_work_that_ends_after_a_device_sync(check, lag, problems):
    trace = Trace()
    launch = trace.launch()
    end_after(launch.kernel, trace.sync(), lag)
    trace.launch(stream=8)
    assert check(trace).problems == problems


def test_a_sync_may_have_meant_an_idle_device(check):
    trace = Trace(deviceProperties=[{"id": 0}, {"id": 1}])
    launch = trace.launch()
    launch.kernel["pid"] = launch.kernel["args"]["device"] = launch.finishes[0]["pid"] = 1
    end_after(launch.kernel, trace.sync(), 500)
    check(trace).only("warning", "sync-after-work")


@pytest.mark.parametrize(("stream", "errors"), [(None, 0), (8, 0), (7, 1)])
def test_a_stream_sync_is_judged_only_for_a_known_stream(check, stream, errors):
    trace = Trace()
    launch = trace.launch()
    trace.launch(stream=8)
    sync = trace.call("StreamSynchronize")
    end_after(launch.kernel, sync, 500)
    if stream:
        trace.wait(sync, "Stream Sync", stream)
    assert check(trace).of("error").get("sync-after-work", 0) == errors


def test_an_event_sync_waits_only_for_work_before_the_record(check):
    trace = Trace()
    before, record, after = trace.launch(), trace.call("EventRecord"), trace.launch()
    sync = trace.call("EventSynchronize")
    trace.wait(sync, "Event Sync", -1, wait_on_stream=7, **{SOURCE: record["args"]["correlation"]})
    trace.move(after, 5000)
    assert check(trace).is_clean("sync-after-work")
    end_after(before.kernel, sync, 500)
    check(trace).only("error", "sync-after-work")


@pytest.mark.parametrize(
    ("name", "call", "errors"),
    [
        ("Memcpy DtoH (Device -> Pageable)", "Memcpy", 1),
        ("Memcpy HtoD (Pinned -> Device)", "Memcpy", 1),
        ("Memcpy HtoD (Pageable -> Device)", "Memcpy", 0),
        ("Memcpy DtoD (Device -> Device)", "Memcpy", 0),
        ("Memcpy DtoH (Device -> Pinned)", "MemcpyAsync", 0),
    ],
)
def test_a_copy_that_ends_after_its_call(check, name, call, errors):
    trace = Trace()
    trace.copy(name, call)
    assert check(trace).of("error").get("sync-after-work", 0) == errors


@pytest.mark.parametrize(
    ("call", "major", "overlap", "severities"),
    [
        ("LaunchKernel", 9, 0.04, ["note"]),
        ("LaunchKernel", 9, 3, ["warning"]),
        ("LaunchKernelExC", 9, 3, []),
        ("LaunchKernelExC", 9, 5000, ["warning"]),
        ("GraphLaunch", 7, 3, ["warning"]),
    ],
)
def test_overlap_on_a_stream(check, call, major, overlap, severities):
    trace = Trace(deviceProperties=[{"id": 0, "computeMajor": major}])
    first = trace.launches(2, call=call)[0]
    first.kernel["dur"] = 100
    assert check(trace).is_clean("stream-overlap")
    first.kernel["dur"] += overlap
    found = [(finding["severity"], finding["rule"]) for finding in check(trace).findings]
    assert found == [(severity, "stream-overlap") for severity in severities]


def test_one_inflated_kernel_is_one_overlap_and_other_streams_are_free(check):
    trace = Trace()
    trace.launch(stream=8).kernel["dur"] = 5000
    trace.launches(9)[0].kernel["dur"] = 5000
    check(trace).only("warning", "stream-overlap")


@pytest.mark.parametrize(
    ("source", "problems"),
    [
        ("earlier", ({}, {})),
        ("none", ({}, {})),
        ("later", ({"wait-event-source": 1}, {})),
        ("no record", ({"wait-event-source": 1}, {})),
        ("stale", ({}, {"wait-event-source": 1})),
    ],
)
def test_the_record_that_a_wait_names(check, source, problems):
    trace = healthy()
    calls = {"no record": trace.all[0].call, "earlier": trace.call("EventRecord")}
    wait = trace.call("StreamWaitEvent")
    calls["later"] = trace.call("EventRecord")
    ids = {name: call["args"]["correlation"] for name, call in calls.items()}
    trace.wait(wait, "Stream Wait Event", 7, **{SOURCE: {**ids, "none": -1, "stale": 3}[source]})
    assert check(trace).problems == problems


def test_a_record_under_a_name_that_the_profile_lacks_is_no_error(check):
    trace = healthy()
    source = {SOURCE: trace.call("MarkEvent")["args"]["correlation"]}
    trace.wait(trace.call("StreamWaitEvent"), "Stream Wait Event", 7, **source)
    assert check(trace).is_clean("wait-event-source")
    trace.call("EventRecord")
    check(trace).only("error", "wait-event-source")


def put_on(launch, **row):
    for event in launch.work + launch.finishes:
        event.update(row)


@pytest.mark.parametrize("row", [{"tid": 0}, {"pid": 1}, {"pid": PID}])
def test_work_on_the_wrong_row(check, row):
    trace = healthy()
    put_on(trace.all[1], **row)
    check(trace).only("error", "row-identity")


def test_rows_that_rightly_differ_from_their_stream(check):
    trace = Trace()
    trace.all = trace.launches(3)
    put_on(trace.all[0], tid="stream 7")
    put_on(trace.all[1], tid=30)
    trace.all[1].kernel["args"]["original_stream"] = 7
    put_on(trace.launch(stream=-1), tid=1)
    trace.wait(trace.call("StreamSynchronize"), "Stream Sync", 7)["tid"] = 1_000_007
    trace.wait(trace.sync(), "Context Sync", 2**32 - 1)["tid"] = -1
    assert check(trace).is_clean("row-identity")


@pytest.mark.parametrize("row", [{"tid": -549452224}, {"pid": 0, "tid": 0}])
def test_odd_host_rows_warn(check, row):
    trace = healthy()
    trace.op().update(row)
    check(trace).only("warning", "row-identity")


def test_a_device_row_without_a_name_warns(check):
    trace = healthy()
    trace.add(ph="M", name="process_name", pid=PID, tid=0, args={"name": "python"})
    check(trace).only("warning", "row-identity")


@pytest.mark.parametrize("field", ["grid", "block", "device", "stream"])
def test_a_kernel_without_a_field(check, field):
    trace = healthy()
    del trace.all[0].kernel["args"][field]
    assert field in check(trace).only("warning", "device-args")["message"]


@pytest.mark.parametrize("grid", [[0, 0, 0], [1, 1], "[1, 1, 1]"])
def test_a_grid_that_cannot_be(check, grid):
    trace = healthy()
    trace.all[0].kernel["args"]["grid"] = grid
    check(trace).only("warning", "device-args")


def test_rocm_kernels_need_a_grid_unless_a_graph_replayed_them(check):
    trace = Trace(api="hip")
    del trace.launch(call="GraphLaunch").kernel["args"]["grid"]
    assert check(trace).is_clean("device-args")
    del trace.launch(call="ModuleLaunchKernel").kernel["args"]["grid"]
    check(trace).only("warning", "device-args")


def test_bandwidth_is_bytes_over_duration(check):
    trace = healthy()
    args = trace.copy().kernel["args"]
    args["memory bandwidth (GB/s)"] = 0.5
    assert check(trace).is_clean("device-args")
    args["memory bandwidth (GB/s)"] = 0.25
    check(trace).only("warning", "device-args")


METADATA = {"Collective name": "allreduce", "dtype": "Float", "Group size": 2}
METADATA |= {"In msg nelems": 64, "Out msg nelems": 64}


def collectives(api="cuda"):
    trace = Trace(api=api, distributedInfo={"rank": 0})
    launches = trace.launches(2, name="ncclDevKernel_Generic", op="record_param_comms")
    for launch in launches:
        launch.op["args"] |= METADATA
        launch.kernel["args"] |= {**METADATA, "context": 1, "sycl queue": 7}
    return trace, launches


def strip(*events):
    for event in events:
        event["args"] = {key: value for key, value in event["args"].items() if key not in METADATA}


def test_collective_metadata_that_differs(check):
    trace, launches = collectives()
    assert check(trace).is_clean("collective-args")
    launches[0].kernel["args"]["In msg nelems"] = 32
    del launches[1].kernel["args"]["Group size"]
    check(trace).only("error", "collective-args", 2)


@pytest.mark.parametrize(("api", "severity"), [("cuda", "error"), ("urEnqueue", "note")])
def test_collective_metadata_on_no_kernel(check, api, severity):
    trace, launches = collectives(api)
    strip(*(launch.kernel for launch in launches))
    check(trace).only(severity, "collective-args", 2)


def test_collective_metadata_absent_throughout_is_a_note_in_a_recent_trace(check):
    trace, launches = collectives()
    strip(*(event for launch in launches for event in (launch.op, launch.kernel)))
    assert check(trace).findings == []
    trace.header["cupti_version"] = 26
    check(trace).only("note", "collective-args", 2)


def test_a_collective_kernel_outside_any_record_warns(check):
    trace, _ = collectives()
    trace.launch("ncclDevKernel_SendRecv", op="c10d::send")
    check(trace).only("warning", "collective-args")


@pytest.mark.parametrize("key", ["Process Group Name", "Seq"])
def test_a_collective_kernel_lacks_a_further_field(check, key):
    trace, launches = collectives()
    for event in (launches[0].op, launches[0].kernel, launches[1].op):
        event["args"][key] = "0"
    assert key in check(trace).only("warning", "collective-args")["message"]
