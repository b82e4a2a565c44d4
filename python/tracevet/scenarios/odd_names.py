"""Annotations keep names that hold quotes, backslashes, line breaks, tabs or other alphabets."""

import shlex

from torch.profiler import record_function

from tracevet.worker.scenario import Rig, scenario

NAMES = ['say "cheese"', "back\\slash", "line\nbreak", "tab\tstop", "größe-模型", "{a: [1], b}"]


@scenario()
def run(rig: Rig) -> None:
    with rig.recorder.record() as trace:
        for name in NAMES:
            with record_function(name):
                trace.expect(f"annotation name={shlex.quote(name)} count=1")
    trace.allow("name-intact/placeholder")  # The expectations say which name became one.
