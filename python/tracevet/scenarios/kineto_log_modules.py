"""VERBOSE_LOG_MODULES lets its own source files into Kineto's verbose log, and no others."""

from tracevet.scenarios._kineto import configure, record_negations, require_host
from tracevet.scenarios._kineto_log import EVERYTHING, Log, lines_of
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    require_host(rig)
    log = Log(rig, EVERYTHING)
    configure(rig, "VERBOSE_LOG_LEVEL=0\nVERBOSE_LOG_MODULES=ConfigLoader.cpp, Absent.cpp\n")
    record_negations(rig, "start-up")
    log.await_line(r"^VERBOSE:.* ConfigLoader\.cpp:", "a module of the list has logged nothing")
    log.take()

    record_negations(rig, "trace")
    if others := [line for line in lines_of(log.take(), "VERBOSE") if "Profiler.cpp:" in line]:
        raise ProfilerError(f"a module outside VERBOSE_LOG_MODULES logged {others[0]}")
