"""The file that KINETO_CONFIG names, and a job's variables, apply to each recording."""

import os

from tracevet.scenarios._kineto import configure, record_negations
from tracevet.scenarios._kineto_log import Log, lines_of
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario
from tracevet.worker.witness import JOB_VARIABLES

TEST_VARIABLES = ("GTEST_OUTPUT", "FB_TEST", "PYTORCH_TEST", "TEST_PILOT")  # Each makes it talk.


@scenario()
def run(rig: Rig) -> None:
    for name in TEST_VARIABLES:
        os.environ.pop(name, None)
    os.environ.update({name: f"value {index}" for index, name in enumerate(JOB_VARIABLES)})
    log = Log(rig, level=None)

    configure(rig, "# A comment.\n\n  REQUEST_TRACE_ID =\trun-7  # Another.\n")
    record_negations(rig, "named").expect_header(trace_id="run-7")
    log.take()  # PyTorch quietens Kineto only once that has started.

    configure(rig, "CUPTI_PER_THREAD_BUFFER_ENABLED=true\nFUTURE_SETTING=1\nREQUEST_TRACE_ID=run-8")
    record_negations(rig, "renamed").expect_header(trace_id="run-8")
    if chatter := lines_of(log.take(), "VERBOSE", "INFO", "WARNING"):
        raise ProfilerError(f"with no KINETO_LOG_LEVEL, Kineto printed {chatter[0]}")

    configure(rig, "REQUEST_TRACE_ID\n")
    record_negations(rig, "malformed")
    if not any("REQUEST_TRACE_ID" in line for line in lines_of(log.take(), "ERROR")):
        raise ProfilerError("Kineto printed no error for a line with no value")
