"""Public profiler bugs that show in a trace, each rebuilt from its description.

A key is a Kineto commit, or a project's issue or pull request. None was reproduced on hardware.
"""

import csv
import gzip
import re

import pytest

from traces import PID, START, as_bytes, healthy

COLLECTIVE = {"Collective name": "allreduce", "dtype": "Float", "Group size": 2}
COLLECTIVE |= {"In msg nelems": 64, "Out msg nelems": 64}


def pasted(text, **place):
    """Text that was pasted into an operator's field, or else into its args."""

    def damage(trace):
        (trace.op("@") if place else trace.op(value="@", last=1)).update(place)
        return as_bytes(trace).replace(b'"@"', text)

    return damage


def frame_named(text):
    return pasted(b'"%s"' % text, cat="python_function")


def in_header(text):
    return lambda trace: b'{"INFO": %s, %s' % (text, as_bytes(trace)[1:])


def replaced(old, new):
    return lambda trace: trace.text().replace(old, new, 1)


def lost_kernels(call="LaunchKernel", count=1):
    def damage(trace):
        for launch in trace.launches(count, call=call):
            trace.lose(launch)
        trace.copy()
        trace.sync()

    return damage


def no_start(call, name=None):
    def damage(trace):
        launch = trace.launch(call=call)
        launch.call["name"] = name or launch.call["name"]
        trace.remove(launch.start)

    return damage


def moved(by):
    return lambda trace: [trace.move(launch, by) for launch in trace.all]


def changed(part, **fields):
    return lambda trace: getattr(trace.all[1], part).update(fields)


def without(part, *keys):
    return lambda trace: [getattr(trace.all[1], part)["args"].pop(key) for key in keys]


def collective(on_op, on_kernel):
    def damage(trace):
        trace.header["distributedInfo"] = {"rank": 0}
        for op_args, kernel_args in [(COLLECTIVE, COLLECTIVE), (on_op, on_kernel)]:
            op = "record_param_comms" if op_args else "c10d::send"
            launch = trace.launch("ncclDevKernel_Generic", op=op)
            launch.op["args"] |= op_args
            launch.kernel["args"] |= kernel_args

    return damage


def gradients(*pairs):
    def damage(trace):
        for flow, (forward, backward) in enumerate(pairs, 1):
            trace.flow("s", trace.op(**{"Sequence number": forward}), flow, "fwdbwd")
            trace.flow(
                "f", trace.op("MmBackward0", **{"Sequence number": backward}), flow, "fwdbwd"
            )

    return damage


def open_frames(trace):
    trace.frame(1, None, 1000, 100)
    trace.frame(2, 1, 1010, 90_000, name="<built-in method custom_op>")


def crossing_annotation(trace):
    trace.frame(1, None, 1000, 100)
    trace.annotation("ProfilerStep#1", START + 1050, 100)


def late_device_annotation(trace):
    trace.slice("gpu_user_annotation", "step", trace.all[0].kernel["ts"] + 1, 300, 0, 7)


def overlap(by, dur=8):
    def damage(trace):
        trace.move(trace.all[0], 92 + by)
        trace.all[1].kernel["dur"] = dur

    return damage


def unpadded_fractions(trace):
    for index in range(400):
        trace.op(ts=f"@{START + 1000 + 2 * index}.{index * 7 % 1000}@", dur=1)
    return trace.text().replace('"@', "").replace('@"', "")


def unrecorded_launch(trace):
    trace.remove(trace.all[1].call, trace.all[1].start)


def no_launches(trace):
    for launch in trace.all:
        trace.remove(launch.call, launch.start, *launch.finishes)
        launch.kernel["args"] = {}


def shared_correlation(trace):
    trace.all[2].kernel["args"] |= trace.all[1].call["args"]
    trace.all[2].finishes[0]["id"] = trace.all[1].start["id"]


def later_record(trace):
    wait, record = trace.call("StreamWaitEvent"), trace.call("EventRecord")
    source = {"wait_on_cuda_event_record_corr_id": record["args"]["correlation"]}
    trace.wait(wait, "Stream Wait Event", 7, **source)


def unranked_collectives(trace):
    collective(COLLECTIVE, COLLECTIVE)(trace)
    del trace.header["distributedInfo"]


def named_thread(trace):
    trace.add(ph="M", name="thread_name", pid=PID, tid=PID, args={"name": "@"})
    return trace.text().replace("@", 'the "main" one')


def bandwidth(value):
    def damage(trace):
        trace.copy().kernel["args"]["memory bandwidth (GB/s)"] = "@"
        return trace.text().replace('"@"', value)

    return damage


BUGS = {
    "eba157a": ("json-syntax", frame_named(b'<eval "gen">(1): f')),
    "pytorch#113001": ("json-syntax", frame_named(b'x = "a"\ny = "b"(1): f')),
    "pytorch#130622": ("json-syntax", frame_named(b"a.py(1): \x02")),
    "pytorch#60187": ("json-syntax", in_header(rb'".\log\worker0.json"')),
    "a68c202": ("json-syntax", in_header(rb'["Logging to C:\Users\me"]')),
    "acc56c1": ("json-syntax", in_header(b'["Completed stage\n"]')),
    "51fd6e6": ("json-syntax", pasted(b'"one\ntwo"')),
    "24d913c": ("json-syntax", named_thread),
    "5fa388f": ("json-syntax", pasted(b"")),
    "pytorch#141602": ("json-syntax", pasted(b'""[0, 1, ..., 63]""')),
    "pytorch#135365": ("json-syntax", pasted(b"True")),
    "pytorch#33961": ("json-syntax", replaced('"tid": 7', 'tid": 7')),
    "87c2a83": ("json-syntax", replaced('"args": {"Ext', '"args": {, "Ext')),
    "e022b59": ("file-complete", replaced("\n]}\n", ",\n")),
    "88e3332": ("json-syntax", bandwidth("N/A")),
    "kineto#105": ("json-number", bandwidth("inf")),
    "pytorch#191032": ("json-number", pasted(b"7,757576")),
    "pytorch#121219": ("json-utf8", frame_named(b"train.py(0): \xa0\xf3\x7f")),
    "kineto#80": ("json-utf8", pasted(b'"\xff\xfe"', cat="cpu_op")),
    "pytorch#126703": ("json-syntax", replaced("},\n{", "}\n{")),
    "pytorch#167707": ("file-complete", lambda trace: gzip.compress(b"")),
    "pytorch#192021": ("launch-has-work", lambda trace: trace.lose(trace.all[0])),
    "1392766": ("launch-has-work", lost_kernels()),
    "Hyperloom#747": ("launch-has-work", lost_kernels("GraphLaunch", 32)),
    "torch-xpu-ops#3985": ("launch-has-work", lost_kernels(count=9)),
    "pytorch#188481": ("ts-in-window", changed("kernel", ts=0, dur=0)),
    "4c8d01c": ("ts-in-window", lambda trace: trace.span.update(ts=0)),
    "c4597ab": ("dur-plausible", changed("op", dur=-1_712_345_675_000)),
    "c4357a9": ("json-number", unpadded_fractions),
    "de7cb43": ("ts-in-window", moved(1_700_000_000_000_000)),
    "pytorch#175790": ("sync-after-work", moved(500)),
    "440a068": ("launch-before-work", moved(-60)),
    "0a8763e": ("launch-before-work", moved(-100)),
    "TraceLens#669": ("dur-plausible", changed("kernel", dur=3_000_000)),
    "torch-spyre#3274": ("stream-overlap", overlap(8)),
    "pytorch#174555": ("slice-nesting", crossing_annotation),
    "pytorch#193440": ("python-stack", open_frames),
    "pytorch#190950": ("python-stack", open_frames),
    "728825a": ("slice-nesting", changed("call", dur=60)),
    "398a083": ("slice-nesting", late_device_annotation),
    "perfetto#4280": ("stream-overlap", overlap(4)),
    "kineto#136": ("dur-plausible", overlap(4, dur=0)),
    "roctracer#104": ("stream-overlap", overlap(0.04)),
    "torch-xpu-ops#2741": ("stream-overlap", overlap(6)),
    "699f092": ("flow-paired", no_start("GraphLaunch", "hipGraphLaunch")),
    "9197d24": ("flow-paired", no_start("GraphLaunch")),
    "c87c64a": ("flow-paired", no_start("LaunchKernelExC")),
    "2f600d4": ("work-has-launch", unrecorded_launch),
    "a52ff32": ("flow-paired", lambda t: t.remove(t.all[1].start, *t.all[1].finishes)),
    "a7c85d5": ("flow-paired", lambda trace: trace.remove(*trace.all[1].finishes)),
    "0f72203": ("flow-paired", no_start("LaunchKernel", "urEnqueueKernelLaunchWithArgsExp")),
    "f8881ce": ("flow-paired", no_start("LaunchKernel", "aiuLaunchControlBlocks")),
    "Torch-FL#55": ("device-args", no_launches),
    "be73bdd": ("flow-endpoints", changed("start", bp="e")),
    "kineto#1416": ("correlation-unique", shared_correlation),
    "955af49": ("external-id", lambda t: t.all[1].call["args"].update({"External id": 1})),
    "bdbbf54": ("external-id", without("call", "External id")),
    "23b5bb5": ("wait-event-source", later_record),
    "pytorch#57476": ("fwdbwd-sequence", gradients((4, 5))),
    "pytorch#42564": ("fwdbwd-sequence", gradients((4, 4), (4, 5))),
    "f28e764": ("row-identity", changed("kernel", pid=PID)),
    "7cb6ac6": ("row-identity", lambda trace: trace.op().update(pid=0, tid=0)),
    "eb1713f": ("row-identity", lambda trace: trace.op(tid=-549452224)),
    "pytorch#120556": (
        "row-identity",
        lambda t: t.add(ph="M", name="process_name", pid=PID, tid=0, args={"name": "python"}),
    ),
    "360873c": ("collective-args", collective(COLLECTIVE, {})),
    "acf03f8": ("collective-args", collective(COLLECTIVE, {"Collective name": "allreduce"})),
    "pytorch#194693": ("collective-args", collective({}, {})),
    "pytorch#184637": ("collective-args", collective(COLLECTIVE, {})),
    "torch-xpu-ops#5384": ("collective-args", collective(COLLECTIVE, {})),
    "kineto#885": ("header", unranked_collectives),
    "pytorch#130560": ("device-args", lambda trace: trace.copy().kernel["args"].pop("bytes")),
    "61caf5e": ("device-args", without("kernel", "grid", "block")),
    "53e3de8": ("name-intact", changed("kernel", name="")),
    "b5c85da": ("device-args", bandwidth("0.2")),
    "74f3d39": ("ts-in-window", lambda trace: trace.move(trace.all[0], -3_000_000)),
}


@pytest.mark.parametrize("bug", BUGS)
def test_the_bug_is_caught(check, bug):
    rule, damage = BUGS[bug]
    trace = healthy()
    text = damage(trace)
    report = check(text if isinstance(text, str | bytes) else trace)
    assert rule in [finding["rule"] for finding in report.findings]


def test_every_bug_that_shows_in_a_trace_is_here(shared):
    expected = {}
    with (shared / "bug-reports.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if rules := re.findall(r"R:(\S+)", row["caught_by"]):
                key = re.sub(r"kineto@(.{7}).*|.*/(.*)/\w+/(\d+)", r"\1\2#\3", row["source"])
                expected[key.removesuffix("#")] = rules
    assert expected.keys() == BUGS.keys()
    assert [bug for bug, (rule, _) in BUGS.items() if rule not in expected[bug]] == []
