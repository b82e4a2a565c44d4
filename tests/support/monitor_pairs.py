"""`monitor_pairs.py FOLDER` has PyTorch's CUPTI monitor save recordings in both of its formats.

The host's part is recorded or made up, and the device's records are made up, so no GPU is needed.
"""

import enum
import json
import sys
import types
from pathlib import Path

import numpy as np
import torch

CALLS = ["cudaLaunchKernel", "cudaGraphLaunch", "cudaMemcpyAsync", "cudaMemsetAsync"]
CALLS += ["cudaDeviceSynchronize", "cudaEventRecord", "cudaStreamWaitEvent", "cudaLaunchNovelty"]
BASE = 1_790_000_000 * 10**9
PID = 4000

# The monitor needs only the names of the calls from NVIDIA's package.
cupti = sys.modules["cupti"] = sys.modules["cupti.cupti"] = types.ModuleType("cupti")
cupti.Runtime_api_trace_cbid = enum.IntEnum("Runtime", CALLS)
cupti.Driver_api_trace_cbid = enum.IntEnum("Driver", ["cuLaunchKernel"])

from torch.profiler._cupti import monitor_trace  # noqa: E402

ON_DEVICE = {"device_id": 0, "context_id": 1, "stream_id": 7, "graph_id": 0, "graph_node_id": 0}
ON_DEVICE |= {"annotation": None, "channel": 0, "channel_type": 1}
DEFAULTS = {
    "kernel": {
        "name": "sgemm",
        "grid_x": 2,
        "grid_y": 1,
        "grid_z": 1,
        "block_x": 64,
        "block_y": 1,
        "block_z": 1,
    }
    | {"registers_per_thread": 32, "static_shared_memory": 16, "dynamic_shared_memory": 0}
    | {"priority": 0, "queued": 0, "metadata": None, "logical_lane": 7, "lane_name": None},
    "gpu_memcpy": {"bytes": 4096, "copy_kind": 2, "src_kind": 3, "dst_kind": 1, "flags": 0},
    "gpu_memset": {"bytes": 4096, "value": 0, "memory_kind": 3, "flags": 0},
    "graph_host_node": {
        "process_id": PID,
        "thread_id": PID,
        "host_fn": "callback",
        "host_fn_addr": 64,
    },
}


class Recording:
    """Times are in nanoseconds from the base. Each launch comes 100 us after the last."""

    def __init__(self, launches=3):
        self.host = {"schemaVersion": 1, "baseTimeNanoseconds": BASE, "traceEvents": []}
        self.records = {}
        self.window = {"user_annotations": {}}
        self.now = 10**9 + 125
        self.ids = iter(range(1, 10**9))
        self.kernels = [self.launch()[0] for _ in range(launches)]

    def add(self, kind, **record):
        self.records.setdefault(kind, []).append(record)
        return record

    def timed(self, kind, start, length, **record):
        return self.add(kind, start_ns=BASE + start, end_ns=BASE + start + length, **record)

    def op(self, name, start, length, cat="cpu_op", **args):
        event = {"ph": "X", "cat": cat, "name": name, "pid": PID, "tid": PID, "ts": start / 1000}
        event |= {"dur": length / 1000, "args": {"External id": next(self.ids), **args}}
        self.host["traceEvents"].append(event)
        return event["args"]["External id"]

    def call(self, name, start, length=10_000, thread=PID):
        fields = {"cbid": CALLS.index(name) + 1, "process_id": PID, "thread_id": thread}
        return self.timed("cuda_runtime", start, length, correlation_id=next(self.ids), **fields)

    def work(self, kind, call, start, **fields):
        fields = ON_DEVICE | DEFAULTS[kind] | fields
        return self.timed(kind, start, 8000, correlation_id=call["correlation_id"], **fields)

    def launch(self, name="cudaLaunchKernel", kind="kernel", nodes=(0,), op="aten::mm", **fields):
        start, self.now = self.now, self.now + 100_000
        self.op(op, start, 50_000)
        self.last_call = self.call(name, start + 10_000)
        starts = range(start + 30_000, self.now, 10_000)
        return [
            self.work(kind, self.last_call, time, graph_node_id=node, **fields)
            for time, node in zip(starts, nodes, strict=False)
        ]

    def wait(self, call, sync_type, stream):
        fields = {"sync_type": sync_type, "context_id": 1, "stream_id": stream, "cuda_event_id": 1}
        self.add("cuda_sync", **{**call, **fields}, cuda_event_sync_id=1)

    def sync(self):
        self.wait(self.call("cudaDeviceSynchronize", self.now), 4, 0xFFFFFFFF)
        self.now += 100_000

    def annotated(self, name, launches):
        id = self.op(name, self.now - 1000, launches * 100_000 - 1000, "user_annotation")
        self.window["user_annotations"][id] = name
        for _ in range(launches):
            self.launch()
            link = {"external_id": id, "user_external_id": id}
            self.add(
                "external_correlation", correlation_id=self.last_call["correlation_id"], **link
            )

    def save(self, path):
        def column(values):
            return np.array(values, np.int64 if all(type(v) is int for v in values) else object)

        columns = {
            kind: {key: column([record[key] for record in records]) for key in records[0]}
            for kind, records in self.records.items()
        }
        host = path.with_suffix(".host")
        host.write_text(json.dumps(self.host))
        for suffix in (".json", ".pftrace"):
            monitor_trace.merge_trace_window_into_chrome_trace(
                host, path.with_suffix(suffix), {**self.window, "columns": columns}
            )
        host.unlink()


def everything(made):
    made.annotated("forward", 2)
    made.annotated("forward", 1)
    made.launch("cudaMemcpyAsync", "gpu_memcpy", op="aten::copy_")
    made.launch("cudaMemsetAsync", "gpu_memset", op="aten::zero_")
    group = {"Collective name": "allreduce", "Group size": 2, "Process Group Name": "0"}
    made.launch(op="aten::add", metadata=json.dumps(group))
    made.op("aten::cat", made.now, 10, **{"Input Dims": [[2, 3], []], "alpha": 0.5, "none": None})
    record = made.call("cudaEventRecord", made.now + 20_000, thread=-5 & 0xFFFFFFFF)
    made.add("cuda_event", **record, device_id=0, context_id=1, cuda_event_sync_id=1)
    made.wait(made.call("cudaStreamWaitEvent", made.now + 40_000), 2, 7)
    made.timed("overhead", made.now, 5000, name="Resource")
    made.timed("environment", made.now, 0, environment_kind=1, data=1500, device_id=0)
    made.now += 100_000


def graphs(made):
    made.window["graph_deps"] = {2: [1], 3: [2]}
    for _ in range(2):
        nodes = made.launch("cudaGraphLaunch", nodes=(1, 2), graph_id=5)
        nodes[1].update(logical_lane=12, lane_name="side")
        made.work("graph_host_node", made.last_call, made.now - 40_000, graph_id=5, graph_node_id=3)


def real_host(made):
    model = torch.nn.Linear(4, 4)
    run = torch.profiler.profile(record_shapes=True, with_stack=True, profile_memory=True)
    with run, torch.profiler.record_function("step"):
        model(torch.randn(2, 4)).sum().backward()
    path = Path(sys.argv[1], "host.json")
    run.export_chrome_trace(str(path))
    made.host = json.loads(path.read_text())
    made.records.clear()
    made.sync = lambda: None
    path.unlink()


def adjacent_operators(made):
    for index in range(3):
        made.op("aten::neg", made.now + 1000 * index, 1000)
    made.now += 100_000


def crossing_operators(made):
    made.op("aten::neg", made.now, 2000)
    made.op("aten::exp", made.now + 1000, 2000)
    made.now += 100_000


def lost_kernel(made):
    made.records["kernel"].remove(made.kernels[1])


def lost_launch(made):
    del made.records["cuda_runtime"][1]


def early_kernel(made):
    made.kernels[0]["start_ns"] -= 60_000


def late_kernel(made):
    made.kernels[-1]["end_ns"] += 300_000


def zero_time(made):
    made.kernels[0].update(start_ns=0, end_ns=8000)


def unlisted_launch(made):
    made.launch("cudaLaunchNovelty")


def shared_correlation(made):
    made.kernels[1]["correlation_id"] = made.kernels[0]["correlation_id"]


def annotation_misses_work(made):
    made.annotated("forward", 3)
    made.records["external_correlation"].pop()


def short_replay(made):
    made.launch("cudaGraphLaunch", nodes=(1, 2, 3), graph_id=5)
    made.launch("cudaGraphLaunch", nodes=(1, 2), graph_id=5)


CHANGES = [everything, graphs, real_host, adjacent_operators, crossing_operators, lost_kernel]
CHANGES += [lost_launch, early_kernel, late_kernel, zero_time, unlisted_launch, shared_correlation]
CHANGES += [annotation_misses_work, short_replay]

if __name__ == "__main__":
    for change in CHANGES:
        recording = Recording()
        change(recording)
        recording.sync()
        recording.save(Path(sys.argv[1], change.__name__))
