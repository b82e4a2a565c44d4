"""Writes Perfetto's packets as its SDK does. The field numbers are from perfetto_trace.proto."""

import struct

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
CLEARS_STATE, NEEDS_STATE = 1, 2
MONOTONIC, BOOT_TIME = 3, 6


class Fixed(int):
    """A fixed64."""


def varint(number):
    number &= (1 << 64) - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    """A dict is a message, a list a repeated field, and None is left out."""
    if value is None:
        return b""
    if isinstance(value, list):
        return b"".join(field(number, item) for item in value)
    if isinstance(value, Fixed | float):
        return varint(number << 3 | 1) + struct.pack("<d" if type(value) is float else "<Q", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, dict):
        value = b"".join(field(*item) for item in value.items())
    content = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(content)) + content


def packets(*messages):
    return field(1, list(messages))


def offsets_in(data):
    """Where each packet starts."""
    offsets, at = [], 0
    while at < len(data):
        offsets.append(at)
        size, shift, at = 0, 0, at + 1
        while data[at] >= 128:
            size, shift, at = size | (data[at] & 127) << shift, shift + 7, at + 1
        at += 1 + (size | data[at] << shift)
    return offsets


def annotation(value, name=None):
    if isinstance(value, dict):
        return {10: name, 11: [annotation(inner, key) for key, inner in value.items()]}
    if isinstance(value, list):
        return {10: name, 12: [annotation(inner) for inner in value]}
    return {10: name, {bool: 2, int: 4, float: 5, str: 6}[type(value)]: value}


def thread(uuid, pid, tid):
    return {60: {1: uuid, 4: {1: pid, 2: tid}}}


def snapshot(readings, sequence=1):
    """`readings` gives each clock's time."""
    return {10: sequence, 6: {1: [{1: clock, 2: time} for clock, time in readings.items()]}}


def event(kind, time, name=None, category="cpu_op", track=1, clock=None, more=None, **args):
    """One that needs no earlier packet but its track's descriptor."""
    fields = {9: kind, 11: track, 23: name, 22: name and category}
    annotations = [annotation(value, key) for key, value in args.items()]
    return {8: time, 10: 1, 58: clock, 11: {**fields, 4: annotations, **(more or {})}}


def slice_of(name, start, end, track=1, **options):
    return [event(BEGIN, start, name, track=track, **options), event(END, end, track=track)]


class ThreadWriter:
    """One thread's sequence: interned text, a default track, and a clock that counts in steps."""

    def __init__(self, sequence, tid, start, unit=1):
        self.sequence, self.tid, self.now, self.unit = sequence, tid, start, unit
        self.interned = {}
        self.is_first = True

    def clear_state(self):
        self.interned = {}
        own_clock = {1: 64, 2: self.now // self.unit, 3: True, 4: self.unit}
        defaults = {58: 64, 11: {11: self.tid}}
        clocks = {1: [{1: MONOTONIC, 2: self.now}, own_clock]}
        head = {8: self.now, 58: MONOTONIC, 10: self.sequence, 13: CLEARS_STATE, 42: self.is_first}
        self.is_first = False
        return [
            {**head, 59: defaults, 6: clocks},
            {10: self.sequence, **thread(self.tid, 1, self.tid)},
        ]

    def event(self, kind, time, name=None, category="cpu_op", **args):
        news = {}

        def iid(table, text):
            if (table, text) not in self.interned:
                self.interned[table, text] = 1 + sum(own == table for own, _ in self.interned)
                news.setdefault(table, []).append({1: self.interned[table, text], 2: text})
            return self.interned[table, text]

        fields = {9: kind}
        if name:
            fields |= {3: iid(1, category), 10: iid(2, name)}
        fields[4] = [
            {1: iid(3, key), **({17: iid(29, value)} if type(value) is str else annotation(value))}
            for key, value in args.items()
        ]
        step, self.now = (time - self.now) // self.unit, time
        return {8: step, 10: self.sequence, 13: NEEDS_STATE, 11: fields, 12: news or None}
