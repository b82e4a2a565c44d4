"""Records traces of the soft device, and reads them without the binary."""

import json
import tempfile
from collections import Counter
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import tomllib
import torch
from torch.profiler import ProfilerActivity

PROFILE = tomllib.loads((Path(__file__).parents[2] / "backends/soft.toml").read_text())
BACKEND = {"name": "soft", **PROFILE["torch"]}
ACTIVITIES = [ProfilerActivity.CPU, ProfilerActivity.PrivateUse1]
LAUNCHES = ("softLaunch", "softGraphLaunch", "softMemcpy", "softMemset")
WAITS = ("softDeviceSynchronize", "softStreamSynchronize", "softMemcpy")
MILLISECOND = 1_000_000  # In the cycles of `_sleep`.


def end(event):
    return event["ts"] + event["dur"]


def arg(event, name):
    return event["args"].get(name)


def names(events):
    return [event["name"] for event in events]


def place(event):
    return event["pid"], event["tid"], event["ts"]


class Trace:
    def read(self, path):
        self.header = json.loads(Path(path).read_text(), parse_float=Decimal)
        events = self.header.pop("traceEvents")
        self.events = sorted(events, key=lambda event: event["ts"])
        self.ops, self.calls = self.of("cpu_op"), self.of("privateuse1_runtime")
        self.kernels, self.work = self.of("kernel"), self.of("kernel", "gpu_memcpy", "gpu_memset")
        return self

    def export(self, profiler):
        with tempfile.TemporaryDirectory() as folder:
            profiler.export_chrome_trace(f"{folder}/trace.json")
            return self.read(f"{folder}/trace.json")

    def of(self, *categories):
        return [event for event in self.events if event.get("cat") in categories]

    def breaches(self):
        """The rules on device work that the trace breaks, if the device was idle at both ends."""
        launches = [call for call in self.calls if call["name"].startswith(LAUNCHES)]
        launch_of = {arg(launch, "correlation"): launch for launch in launches}
        work_count = Counter(arg(work, "correlation") for work in self.work)
        pairs = [(launch_of.get(arg(work, "correlation")), work) for work in self.work]
        pairs = [(launch, work) for launch, work in pairs if launch]
        flows = {(flow["ph"], flow["id"], *place(flow)) for flow in self.of("ac2g")}
        op_of = {arg(op, "External id"): op for op in self.ops}
        [session] = self.of("Trace")

        def has_flow(phase, event):
            return (phase, arg(event, "correlation"), *place(event)) in flows

        def inside_its_op(call):
            op = op_of.get(arg(call, "External id"))
            return op is None or (op["ts"] <= call["ts"] and end(call) <= end(op))

        def waited(wait):
            return all(
                end(work) <= end(wait)
                for launch, work in pairs
                if (launch is wait or end(launch) <= wait["ts"])
                and arg(wait, "stream") in (None, arg(work, "stream"))
            )

        holds = {
            "name-intact": all(names(self.work)),
            "ts-in-window": all(work["ts"] > 0 for work in self.work),
            "dur-plausible": all(work["dur"] <= session["dur"] for work in self.work),
            "launch-has-work": launch_of.keys() <= work_count.keys(),
            "work-has-launch": len(pairs) == len(self.work),
            "launch-before-work": all(launch["ts"] <= work["ts"] for launch, work in pairs),
            "sync-after-work": all(waited(call) for call in self.calls if call["name"] in WAITS),
            "flow-paired": all(has_flow("s", call) and has_flow("f", work) for call, work in pairs),
            "correlation-unique": len(launch_of) == len(launches)
            and all(
                work_count[correlation] <= 1 or launch["name"] == "softGraphLaunch"
                for correlation, launch in launch_of.items()
            ),
            "external-id": all(map(inside_its_op, self.calls)),
            "row-identity": all(
                (work["pid"], work["tid"]) == (arg(work, "device"), arg(work, "stream"))
                for work in self.work
            ),
        }
        return {rule for rule, held in holds.items() if not held}


@contextmanager
def record(activities=ACTIVITIES, **options):
    """Yields a trace that is filled in when the block ends."""
    trace = Trace()
    torch.soft.synchronize()
    with torch.profiler.profile(activities=activities, **options) as trace.profiler:
        yield trace
    trace.export(trace.profiler)


def captured(workload):
    graph = torch.soft.SoftGraph()
    with torch.soft.graph(graph):
        workload()
    return graph
