"""Kineto's changes since September 2023 that mended what a trace holds, by commit.

Each symptom is rebuilt from the commit's description and planted in a real trace: an H100's, or an
MI300X's where it takes ROCm. XPU's and plugins' go into the H100's. A symptom is caught if the
trace then has a finding that it did not have before.
"""

import gzip
import json

import pytest

import recorded

DDP, MATH, RESNET = (
    f"ordinary/{n}" for n in ("ddp-one-rank", "math-libraries", "resnet-scheduled")
)
GRAPH, STREAMS = "ordinary/graph-scheduled", "ordinary/streams-scheduled"
SYNCS = "run/cuda/event-sync/trace-0"
ROCM, ROCM_GRAPH = "rocm/mi300x-sdpa", "rocm/mi300x-sglang-dsr1-decode-graph"
WORK = ("kernel", "gpu_memcpy", "gpu_memset")
RECORD = "wait_on_cuda_event_record_corr_id"


class Real:
    def __init__(self, document):
        self.document = document
        self.events = document["traceEvents"]

    def of(self, *categories, name=""):
        found = (e for e in self.events if e.get("cat") in categories and name in e["name"])
        return sorted(found, key=lambda event: event["ts"])

    def launches(self):
        return self.of("cuda_runtime", "cuda_driver", name="Launch")

    def collectives(self):
        return [k for k in self.of("kernel") if "Collective name" in k["args"]]

    def flows(self, *slices):
        spots = {(s["args"].get("correlation"), s["pid"], s["tid"], s["ts"]) for s in slices}
        return [f for f in self.of("ac2g") if (f["id"], f["pid"], f["tid"], f["ts"]) in spots]

    def remove(self, *events):
        unwanted = {id(event) for event in events}
        self.events[:] = [event for event in self.events if id(event) not in unwanted]

    def lose(self, *slices):
        self.remove(*slices, *self.flows(*slices))

    def put(self, slices, **row):
        for event in slices + self.flows(*slices):
            event.update(row)

    def shift(self, slices, by):
        for event in slices + self.flows(*slices):
            event["ts"] = round(event["ts"] + by, 3)

    def restream(self, slices, stream):
        self.put(slices, tid=stream)
        for event in slices:
            event["args"]["stream"] = stream


def raw(place, text):
    """Puts bytes into the file where `place` has put an @."""

    def plant(real):
        place(real)
        return json.dumps(real.document).encode().replace(b'"@"', text)

    return plant


def strip(select, *keys):
    return lambda real: [event["args"].pop(key, None) for event in select(real) for key in keys]


def set_args(select, **args):
    return lambda real: [event["args"].update(args) for event in select(real)]


def name_of(category, name):
    return lambda real: real.of(category)[0].update(name=name)


def log_line(real):
    real.document["INFO"] = ["@"]


def thread_name(real):
    next(e for e in real.events if e["name"] == "thread_name")["args"]["name"] = "@"


def kernels(real):
    return real.of("kernel")


def no_starts(name):
    def plant(real):
        for flow in real.flows(*real.of("cuda_runtime", "cuda_driver", name=name)):
            flow.update(ph="f", bp="e")

    return plant


def device_clock(by):
    return lambda real: real.shift(real.of(*WORK, "gpu_user_annotation"), by)


def unpadded(real):
    for event in real.events:
        whole, fraction = f"{event.get('ts', 0):.3f}".split(".")
        event["ts"] = float(f"{whole}.{int(fraction)}")


def epoch_times(real):
    base = real.document.pop("baseTimeNanoseconds") // 1000
    for event in real.events:
        event["ts"] = event.get("ts", 0) + base


def late_call(real):
    call = real.launches()[2]
    (op,) = (
        o for o in real.of("cpu_op") if o["args"]["External id"] == call["args"]["External id"]
    )
    real.shift([call], op["ts"] + op["dur"] - call["ts"] - call["dur"] / 2)


def annotations_within_kernels(real):
    for copy in real.of("gpu_user_annotation"):
        copy.update(ts=round(copy["ts"] + 0.25, 3), dur=round(copy["dur"] - 0.25, 3))


def annotation_into_next_kernel(real):
    copy = real.of("gpu_user_annotation")[0]
    after = next(w for w in real.of(*WORK) if w["ts"] > copy["ts"] + copy["dur"])
    copy["dur"] = round(after["ts"] + 0.5 - copy["ts"], 3)


def tie(real):
    first, second = kernels(real)[:2]
    first["dur"] = round(second["ts"] - first["ts"], 3)


def sync_among_kernels(real):
    call = real.of("cuda_runtime", name="DeviceSynchronize")[-1]
    call["name"] = "cudaStreamSynchronize"
    last = kernels(real)[-1]
    args = {"correlation": call["args"]["correlation"], "device": 0, "stream": last["tid"]}
    start = round(last["ts"] + last["dur"] / 2, 3)
    real.events.append(
        {**last, "cat": "cuda_sync", "name": "Stream Sync", "ts": start, "args": args}
    )


def stale_kernel(real):
    kernel = kernels(real)[0]
    args = {**kernel["args"], "correlation": 1, "External id": 0}
    real.events.append({**kernel, "ts": kernel["ts"] - 5e6, "args": args})


def finish_on_driver_call(real):
    for call in real.of("cuda_runtime", name="Launch"):
        inner = {**call, "cat": "cuda_driver", "name": "append", "dur": call["dur"] / 2}
        inner["ts"] = round(call["ts"] + 0.1, 3)
        real.events += [inner, {**real.flows(call)[0], "ph": "f", "bp": "e", "ts": inner["ts"]}]


def correlation_for_external_id(count):
    def plant(real):
        ids = {call["args"]["correlation"] for call in real.launches()[:count]}
        for event in real.of("cuda_runtime", "cuda_driver", *WORK):
            if event["args"]["correlation"] in ids:
                event["args"]["External id"] = event["args"]["correlation"]

    return plant


def later_record(real):
    for wait in real.of("cuda_sync", name="Wait Event"):
        wait["args"][RECORD] = wait["args"]["correlation"] + 1


def parents_pid(real):
    for op in real.of("cpu_op", "user_annotation", "fwdbwd"):
        op.update(pid=op["pid"] + 1, tid=op["tid"] + 1)


def one_queue(real):
    real.restream([event for event in real.of(*WORK) if event["tid"] == 14], 13)


def second_label(real):
    label = next(e for e in real.events if e.get("args", {}).get("labels") == "GPU 0")
    real.events.append({**label, "args": {"labels": "NPU 0"}})


def unlabelled_device(real):
    device = kernels(real)[0]["pid"]
    real.remove(*(e for e in real.events if e["ph"] == "M" and e["pid"] == device))


def agent_numbers(real):
    real.put(kernels(real), pid=9)
    set_args(kernels, device=9)(real)


def memsets_as_calls(real):
    for memset in real.of("gpu_memset"):
        memset["cat"] = "cuda_driver"


def halved_bandwidth(real):
    for copy in real.of("gpu_memcpy"):
        copy["args"]["memory bandwidth (GB/s)"] /= 2


def on_operators_only(**args):
    return set_args(lambda real: real.of("cpu_op", name="record_param_comms"), **args)


SIZES = ("In msg nelems", "Out msg nelems")
METADATA = ("Collective name", "dtype", "Group size", *SIZES)

FIXES = {
    # The file.
    "eba157a": (DDP, raw(name_of("cpu_op", "@"), b'"<eval "a">"')),
    "24d913c": (DDP, raw(thread_name, b'"the "main" one"')),
    "51fd6e6": (DDP, raw(set_args(lambda r: r.of("cpu_op")[:1], note="@"), b'"a\nb"')),
    "b1786af": (DDP, raw(log_line, b'"done\n"')),
    "9f6b3f7": (DDP, raw(log_line, b'"no "file" here"')),
    "4951b8f": (DDP, raw(log_line, b'"\xf3\x01"')),
    "5fa388f": (DDP, raw(set_args(Real.collectives, **{"Process Group Description": "@"}), b"")),
    "7ae1ce8": (DDP, raw(name_of("cpu_op", "@"), b'"\xa0\xf3"')),
    "c4357a9": (DDP, unpadded),
    "327ac50": (DDP, epoch_times),
    # Times.
    "4c8d01c": (DDP, lambda r: r.of("Trace")[0].update(ts=0)),
    "728825a": (ROCM, late_call),
    "ca7eb80": (DDP, device_clock(4e9)),
    "0a8763e": (ROCM, device_clock(-300)),
    "1392766": (DDP, lambda r: r.lose(kernels(r)[0])),
    "398a083": (DDP, annotations_within_kernels),
    "95e06b8": (DDP, annotation_into_next_kernel),
    "2f7ce6f": (DDP, lambda r: r.of("user_annotation")[-1].update(dur=0)),
    "0aacc09": (ROCM, tie),
    "041e7ce": (DDP, sync_among_kernels),
    "114171d": (DDP, stale_kernel),
    # What is lost.
    "aba03d0": (ROCM, lambda r: r.lose(*kernels(r))),
    "4ff89e8": (ROCM, lambda r: r.lose(*r.of("cuda_runtime", "kernel"))),
    "0afd2bc": (ROCM, lambda r: r.lose(*kernels(r)[4:])),
    "490f305": (ROCM, lambda r: r.lose(kernels(r)[-1])),
    "2f600d4": (MATH, lambda r: r.lose(*r.of("cuda_driver", name="Launch"))),
    "a8fd013": (DDP, lambda r: r.remove(*r.of("gpu_user_annotation"))),
    "3143bf1": (SYNCS, lambda r: r.lose(*r.of("cuda_sync", name="Event Sync"))),
    "cc24537": (SYNCS, lambda r: r.lose(*r.of("cuda_sync", name="Wait Event")[:1])),
    # Links.
    "699f092": (GRAPH, no_starts("GraphLaunch")),
    "0f72203": (DDP, no_starts("cuLaunchKernel")),
    "09e10ad": (DDP, no_starts("Memcpy")),
    "f8881ce": (DDP, no_starts("cudaLaunchKernel")),
    "288e955": (RESNET, no_starts("LaunchKernelExC")),
    "a52ff32": (DDP, lambda r: r.remove(*r.of("ac2g"))),
    "7a731b6": (DDP, finish_on_driver_call),
    "955af49": (MATH, correlation_for_external_id(5)),
    "6367543": (MATH, correlation_for_external_id(None)),
    "bdbbf54": (ROCM, strip(lambda r: r.of("cuda_runtime", "kernel"), "External id")),
    "23b5bb5": (SYNCS, later_record),
    # Rows.
    "7cb6ac6": (ROCM, lambda r: r.put(r.of("python_function")[:20], pid=0, tid=0)),
    "eb1713f": (DDP, lambda r: r.put(r.of("cuda_runtime"), tid=-549452224)),
    "e029f96": (DDP, parents_pid),
    "eeafa44": (SYNCS, set_args(lambda r: r.of("cuda_sync", name="Context"), stream=2**32 - 1)),
    "799b5f4": (ROCM_GRAPH, lambda r: r.restream(r.of("gpu_memcpy"), 0)),
    "25856f7": (STREAMS, one_queue),
    "8681ff1": (ROCM, unlabelled_device),
    "dadc7be": (ROCM, agent_numbers),
    "26661c0": (DDP, second_label),
    "40eb0bb": (ROCM, set_args(Real.launches, stream="0x55d0c3a1f2b0")),
    "91a42cb": (MATH, memsets_as_calls),
    # Fields.
    "61caf5e": (ROCM_GRAPH, strip(lambda r: kernels(r)[:3], "grid", "block")),
    "594c63c": (ROCM_GRAPH, strip(kernels, "grid", "block")),
    "87ecc16": (ROCM, strip(kernels, "stream", "correlation")),
    "b5c85da": (MATH, halved_bandwidth),
    "3a61657": (MATH, set_args(lambda r: r.of("gpu_memcpy")[:1], bytes=-(2**31))),
    "360873c": (DDP, strip(lambda r: r.collectives()[:1], *METADATA)),
    "acf03f8": (DDP, strip(Real.collectives, *SIZES)),
    "8378f0d": (DDP, strip(Real.collectives, *METADATA)),
    "59506b7": (DDP, strip(Real.collectives, "In split size", "Out split size")),
    "8466a8b": (DDP, strip(Real.collectives, "Process Group Name", "Process Group Ranks")),
    "c2bc752": (DDP, on_operators_only(**{"Dst Rank": 0})),
    "2b15a60": (DDP, on_operators_only(Seq=1)),
    "1173979": (DDP, lambda r: r.document.pop("distributedInfo")),
    "affe44c": (ROCM, lambda r: r.document.update(deviceProperties=[])),
    # Names.
    "53e3de8": (ROCM, name_of("kernel", "")),
    "e07e121": (STREAMS, name_of("cuda_runtime", "INVALID")),
    "c2bbbdd": (DDP, name_of("overhead", "<unknown>")),
    "4f2bcbc": (DDP, name_of("kernel", "_ZN7cutlass13device_kernelI" + "NS_4gemm" * 200)),
}

# Healthy traces have these too.
UNDECIDABLE = {
    "0aacc09": "a kernel may end just as the next starts",
    "4f2bcbc": "some names cannot be demangled at any length",
    "4ff89e8": "a recording of the CPU alone has no calls either",
    "cc24537": "Kineto leaves out waits on idle streams",
}


@pytest.fixture
def load(request):
    def real(name):
        if not name.startswith("rocm/"):
            return Real(recorded.load(name))
        path = request.getfixturevalue("shared") / f"traces/{name}.json.gz"
        return Real(json.loads(gzip.decompress(path.read_bytes())))

    return real


def gist(report):
    return {(f["rule"], f["severity"], f["impact"]) for f in report.findings}


before = {}


@pytest.mark.parametrize("commit", FIXES)
def test_the_symptom_is_caught(check, load, commit):
    name, plant = FIXES[commit]
    real = load(name)
    if name == DDP:
        for kernel in real.collectives():  # With one rank, NCCL's kernel has another name.
            kernel["name"] = "ncclDevKernel_AllReduce"
    healthy = json.dumps(real.document)
    if name not in before:
        before[name] = gist(check(healthy))
    text = plant(real)
    text = text if isinstance(text, bytes) else json.dumps(real.document)
    assert text != healthy
    new = gist(check(text)) - before[name]
    assert bool(new) == (commit not in UNDECIDABLE), new
