"""At its most verbose Kineto logs its settings and steps, warns of nothing, and traces whole."""

import os
import re
import threading

from tracevet.scenarios._kineto import as_lines, configure, record_negations
from tracevet.scenarios._kineto_log import EVERYTHING, Log, lines_of
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario

SETTINGS = {"VERBOSE_LOG_LEVEL": 2, "ACTIVITIES_MAX_GPU_BUFFER_SIZE_MB": 96}
# Each pattern, and what the line that has it tells.
LINES = {
    r"buffer size: 96MB": "the buffer's size",
    r"Enabled activities: .*cpu_op": "the activities",
    r"^INFO:.*trace\.json": "the trace's file",
    r"^VERBOSE:.* OP aten::neg_": "each operator",
}


@scenario()
def run(rig: Rig) -> None:
    log = Log(rig, EVERYTHING)
    configure(rig, as_lines(SETTINGS))
    record_negations(rig, "start-up")
    log.await_line(r"^VERBOSE:.* ConfigLoader\.cpp:", "Kineto's thread has not read the level")
    log.take()

    record_negations(rig, "trace")

    text = log.take()
    for pattern, subject in LINES.items():
        if not re.search(pattern, text, re.MULTILINE):
            raise ProfilerError(f"Kineto's verbose log does not show {subject}")
    origin = rf"INFO:[\d-]+ [\d:]+ {os.getpid()}:{threading.get_native_id()} \w+\.\w+:\d+\] "
    if not re.search(origin, text):
        raise ProfilerError("Kineto's log does not give the process, thread and source of a line")
    if complaints := lines_of(text, "WARNING", "ERROR"):
        raise ProfilerError(
            f"Kineto complained of a healthy recording: {complaints[0].partition('] ')[2]}"
        )
