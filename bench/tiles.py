"""Makes a trace of any size by playing a real one again and again."""

import gzip
import json
import re
from pathlib import Path
from typing import Any

Event = dict[str, Any]

# Each replay takes these from a range of its own, so that no two share an id.
COUNTERS = {
    *("id", "correlation", "External id", "Ev Idx", "Record function id", "Sequence number"),
    *("Python id", "Python parent id", "wait_on_cuda_event_record_corr_id"),
}
PAUSE = 1000  # Microseconds between two replays.
NUMBER = re.compile(r'(?<!\\)"(ProfilerStep#|[^"]+": )(\d+)')


def kineto_layout(event: Event) -> str:
    fields = json.dumps({key: value for key, value in event.items() if key != "args"})
    lines = [f"    {fields[1:-1]}"]
    if "args" in event:
        lines.append(f'    "args": {{\n      {json.dumps(event["args"])[1:-1]}\n    }}')
    return "  {\n" + ",\n".join(lines) + "\n  }"


class Tile:
    """The text of one replay, with a gap for each number that moves on with the next."""

    def __init__(self, events: list[Event]) -> None:
        starts = [event["ts"] for event in events]
        ends = [event["ts"] + event.get("dur", 0) for event in events]
        self.period = int(max(ends) - min(starts)) + PAUSE
        self.gaps: list[tuple[str, int]] = []
        text = "".join(kineto_layout(event) + ",\n" for event in events)
        self.template = NUMBER.sub(self._open_gap, text.replace("%", "%%"))

        steps = {number for sort, number in self.gaps if sort == "step"}
        last_id = max(number for sort, number in self.gaps if sort == "id")
        self.strides = {"time": self.period, "step": len(steps), "id": last_id + 1}

    def _open_gap(self, match: re.Match[str]) -> str:
        key = match[1].removesuffix('": ')
        sort = "id" if key in COUNTERS else {"ts": "time", "ProfilerStep#": "step"}.get(key)
        if sort is None:
            return match[0]
        self.gaps.append((sort, int(match[2])))
        return f'"{match[1]}%d'

    def text(self, replay: int) -> str:
        shifts = {sort: stride * replay for sort, stride in self.strides.items()}
        return self.template % tuple([number + shifts[sort] for sort, number in self.gaps])


def write_tiled(source: Path, target: Path, size: int, left_out: str | None = None) -> None:
    """Stops at the first whole replay past `size` bytes. `left_out` is a category."""
    header = json.loads(gzip.decompress(source.read_bytes()))
    activity: list[Event] = []
    framing: list[Event] = []
    for event in header.pop("traceEvents"):
        if left_out and event.get("cat") == left_out:
            continue
        is_framing = event["ph"] == "M" or isinstance(event["pid"], str)
        (framing if is_framing else activity).append(event)

    tile = Tile(activity)
    with target.open("w") as file:
        file.write(json.dumps(header).removesuffix("}") + ',\n"traceEvents": [\n')
        replays = 0
        while file.tell() < size:
            file.write(tile.text(replays))
            replays += 1
        for event in framing:
            if event.get("cat") == "Trace":
                event["dur"] += (replays - 1) * tile.period
            elif event["name"] == "Record Window End":
                event["ts"] += (replays - 1) * tile.period
        file.write(",\n".join(map(kineto_layout, framing)) + "\n]}\n")
