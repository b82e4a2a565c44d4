"""Builds small synthetic traces in Kineto's shape, healthy until a test breaks them."""

import itertools
import json
import random
from dataclasses import dataclass

PID = 4242
START = 5_000_000
LENGTH = 100_000


@dataclass
class Launch:
    op: dict
    call: dict
    work: list
    start: dict
    finishes: list

    @property
    def kernel(self):
        return self.work[0]


class Trace:
    """Times are in microseconds. Each new host event comes after the last, unless told when."""

    def __init__(self, api="cuda", **header):
        self.api = api
        self.header = {
            "schemaVersion": 1,
            "deviceProperties": [{"id": 0, "name": "GPU", "computeMajor": 9}],
            **header,
        }
        self.now = START + 100.125
        self._ids = itertools.count(1)
        self._correlations = itertools.count(1000)
        self.events = []
        self.span = self.slice("Trace", "PyTorch Profiler (0)", START, LENGTH, "Spans", "Profiler")
        self.window_end = self.add(
            ph="i", s="g", name="Record Window End", pid="", tid="", ts=START + LENGTH
        )

    def add(self, **event):
        self.events.append(event)
        return event

    def remove(self, *events):
        unwanted = {id(event) for event in events}
        self.events = [event for event in self.events if id(event) not in unwanted]

    def slice(self, cat, name, ts, dur, pid=PID, tid=PID, **args):
        return self.add(ph="X", cat=cat, name=name, pid=pid, tid=tid, ts=ts, dur=dur, args=args)

    def flow(self, phase, event, id=None, cat="ac2g"):
        place = {key: event[key] for key in ("pid", "tid", "ts")}
        binding = {"bp": "e"} if phase == "f" else {}
        id = event["args"]["correlation"] if id is None else id
        return self.add(ph=phase, id=id, cat=cat, name=cat, **place, **binding)

    def _next(self, ts):
        if ts is None:
            ts, self.now = self.now, self.now + 100
        return ts

    def op(self, name="aten::mm", ts=None, dur=50, tid=PID, cat="cpu_op", **args):
        args = {"External id": next(self._ids), **args}
        return self.slice(cat, name, self._next(ts), dur, tid=tid, **args)

    def annotation(self, name, ts=None, dur=50, **args):
        return self.op(name, ts, dur, cat="user_annotation", **args)

    def call(self, name, ts=None, dur=10, tid=PID, cat="cuda_runtime", **args):
        args = {"correlation": next(self._correlations), **args}
        return self.slice(cat, self.api + name, self._next(ts), dur, tid=tid, **args)

    def launch(
        self, name="sgemm", call="LaunchKernel", op="aten::mm", count=1, stream=7, cat="kernel"
    ):
        """An operator, the call in it, `count` pieces of work after that, and their flow."""
        op = self.op(op)
        call = self.call(call, op["ts"] + 10, **op["args"])
        fields = {"grid": [2, 1, 1], "block": [64, 1, 1], "registers per thread": 32}
        fields = {**fields, "shared memory": 0} if cat == "kernel" else {"bytes": 4000}
        args = {**call["args"], "device": 0, "stream": stream, **fields}
        work = [
            self.slice(cat, name, op["ts"] + 30 + 10 * index, 8, 0, stream, **args)
            for index in range(count)
        ]
        return Launch(op, call, work, self.flow("s", call), [self.flow("f", one) for one in work])

    def launches(self, times, **options):
        return [self.launch(**options) for _ in range(times)]

    def copy(self, name="Memcpy DtoH (Device -> Pageable)", call="MemcpyAsync"):
        return self.launch(name, call, "aten::copy_", cat="gpu_memcpy")

    def sync(self):
        return self.call("DeviceSynchronize")

    def wait(self, call, name, stream, **args):
        """The device's own record of a sync call."""
        args = {"correlation": call["args"]["correlation"], "device": 0, "stream": stream, **args}
        return self.slice("cuda_sync", name, call["ts"] + 1, 1, 0, stream, **args)

    def memory(self, change, total, ts=None, tid=PID, device_type=0, reserved=0):
        args = {"Bytes": change, "Total Allocated": total, "Total Reserved": reserved}
        args |= {"Device Type": device_type, "Device Id": 0, "Addr": 4096}
        place = {"pid": PID, "tid": tid, "ts": self._next(ts)}
        return self.add(ph="i", cat="cpu_instant_event", name="[memory]", **place, args=args)

    def frame(self, id, parent, ts, dur, tid=PID, name="train.py(3): step"):
        """`ts` counts from the start of the recording."""
        args = {"Python id": id, "Python parent id": parent}
        return self.slice("python_function", name, START + ts, dur, tid=tid, **args)

    def move(self, launch, by):
        """Moves a launch's work, with the ends of its flow."""
        for event in launch.work + launch.finishes:
            event["ts"] += by

    def lose(self, launch):
        self.remove(*launch.work, *launch.finishes)

    def document(self):
        return {**self.header, "traceEvents": self.events}

    def text(self):
        """One event on each line."""
        events = ",\n".join(json.dumps(event) for event in self.events)
        return f'{json.dumps(self.header)[:-1]},\n"traceEvents": [\n{events}\n]}}\n'

    def line_of(self, event):
        return 3 + [id(one) for one in self.events].index(id(event))


def healthy(launches=3, **options):
    trace = Trace(**options)
    trace.all = trace.launches(launches)
    trace.sync()
    return trace


def faulty(seed, launches=300):
    """A busy trace with faults of many kinds, in places that the seed chooses."""
    chance = random.Random(seed)
    trace = Trace(distributedInfo={"rank": 0, "world_size": 1})
    names = ["sgemm", "naïve 核 😀", 'a "}, {" in a name', "back\\slash"]
    faults = [
        trace.lose,
        lambda launch: trace.remove(launch.start),
        lambda launch: trace.remove(launch.call, launch.start),
        lambda launch: trace.move(launch, -chance.choice([21, 60])),
        lambda launch: launch.call.update(dur=45),
        lambda launch: launch.op.update(dur=-1),
        lambda launch: launch.op.update(name=" "),
        lambda launch: launch.op.pop("tid"),
        lambda launch: launch.kernel.update(dur=150),
        lambda launch: launch.kernel["args"].pop("grid"),
        lambda launch: launch.kernel["args"].update(stream=99),
        lambda launch: launch.finishes[0].update(ts=launch.kernel["ts"] + 20),
    ]
    total = 0
    for index in range(launches):
        launch = trace.launch(chance.choice(names), stream=chance.choice([7, 8]))
        launch.op["args"]["inputs"] = [{"dims": [2, 3]}, {"dims": []}]
        if chance.random() < 0.2:
            chance.choice(faults)(launch)
        if index % 10 == 9:
            total += 64 * chance.choice([1, 1, 1, 2])
            trace.memory(64, total)
            trace.sync()
    return trace


def as_bytes(trace):
    text = trace.text() if isinstance(trace, Trace) else trace
    return text.encode() if isinstance(text, str) else text


class Report:
    """What `tracevet check` says about one trace."""

    def __init__(self, tracevet, trace, *options):
        done = tracevet("check", "-", "--format", "json", *options, stdin=as_bytes(trace))
        assert done.status in (0, 1), done.err
        self.status = done.status
        (self.json,) = done.json["traces"]
        self.findings = self.json["findings"]

    def of(self, severity):
        """The number of events at fault, by rule."""
        counts = {}
        for finding in self.findings:
            if finding["severity"] == severity:
                counts[finding["rule"]] = counts.get(finding["rule"], 0) + finding["count"]
        return counts

    @property
    def gist(self):
        """All that it says about errors and warnings, but for places in the file."""
        findings = [
            (f["rule"], f["severity"], f["count"], f["message"], [e["text"] for e in f["examples"]])
            for f in self.findings
            if f["severity"] != "note"
        ]
        return self.json["backend"], self.json["events"], findings

    @property
    def problems(self):
        return self.of("error"), self.of("warning")

    def is_clean(self, rule):
        """Whether nothing is wrong, though the rule had something to look at."""
        return self.problems == ({}, {}) and self.json["rules"][rule]["checked"] > 0

    def only(self, severity, rule, count=1):
        """Asserts that this is the one problem, and returns its finding."""
        found = {rule: count}
        expected = {"error": (found, {}), "warning": ({}, found), "note": ({}, {})}[severity]
        assert self.problems == expected, self.findings
        assert self.of(severity).get(rule) == count, self.findings
        assert self.status == (severity == "error")
        return next(f for f in self.findings if (f["rule"], f["severity"]) == (rule, severity))
