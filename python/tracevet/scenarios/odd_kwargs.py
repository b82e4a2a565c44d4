"""An operator's keyword values, such as text with a quote and an infinity, are written as JSON."""

import math
import shlex

from torch._C._profiler import _RecordFunctionFast

from tracevet.worker.scenario import Rig, scenario

# Each value, and how an expectation spells it.
VALUES = {
    "plain": {"count": (3, "3"), "flag": (True, "true"), "text": ("a b", "a b")},
    "odd": {"text": ('a"b', 'a"b'), "limit": (math.inf, "*nf*")},
}


@scenario()
def run(rig: Rig) -> None:
    for name, entries in VALUES.items():
        keywords = {key: value for key, (value, _) in entries.items()}
        with (
            rig.recorder.record(name, record_shapes=True) as trace,
            _RecordFunctionFast("custom", [], keywords),
        ):
            pass

        for key, (_, spelling) in entries.items():
            trace.expect(f"op name=custom arg.{key}={shlex.quote(spelling)} count=1")
