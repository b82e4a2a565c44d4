"""A job that is traced when it is asked from outside, and what each such trace must show."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from torch.autograd.profiler import KinetoStepTracker
from torch.profiler import record_function

from tracevet.scenarios._daemon import Daemon
from tracevet.scenarios._kineto import as_lines, configure, record_negations, require_setting
from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.scenarios._patience import wait_until
from tracevet.worker.recorder import Trace, blame_profiler
from tracevet.worker.scenario import Rig
from tracevet.worker.witness import Moment, Witness

JOB_ID = 4_300_000_021  # More than 32 bits.
SECOND = 1_000_000_000
# With no start time, a trace starts after its warm-up and two ticks of Kineto's thread.
DEFAULT_DELAY = 2 * SECOND


def private_folder(rig: Rig) -> Path:
    """By a short and plain name: Kineto overruns a long socket path, and cuts a setting at `#`."""
    folder = rig.scratch / f"rank-{rig.rank}"
    folder.mkdir()
    return Path(f"/proc/{os.getpid()}/fd/{os.open(folder, os.O_RDONLY)}")


def start_daemon(rig: Rig, folder: Path) -> Daemon:
    """A Kineto that starts after this, here or in a child, polls it and no other."""
    require_setting("KINETO_IPC_SOCKET_DIR")
    configure(rig, "ON_DEMAND_CONFIG_UPDATE_INTERVAL_SECS=0\n")
    daemon = Daemon(folder)
    os.environ.update(
        KINETO_IPC_SOCKET_DIR=str(folder),
        KINETO_ONDEMAND_TRACE_DIR=str(folder),
        KINETO_USE_DAEMON="1",
        SLURM_JOB_ID=str(JOB_ID),
    )
    return daemon


def request_text(rig: Rig, path: Path, settings: Mapping[str, object]) -> str:
    """The file comes first: if Kineto stopped at a bad line before it, it would write to /tmp."""
    types = rig.device.backend.request_types
    ours = {"ACTIVITIES_LOG_FILE": path, **({"ACTIVITY_TYPES": types} if types else {})}
    return as_lines({**ours, **settings})


def await_file(path: Path) -> None:
    wait_until(path.exists, "the trace that was asked for has not been written")


def sleep_until(moment: int) -> None:
    time.sleep(max(0, moment - time.time_ns()) / SECOND)


def by_iterations(start: int, count: int, warm_up: int = 0) -> dict[str, object]:
    settings: dict[str, object] = {"PROFILE_START_ITERATION": start, "ACTIVITIES_ITERATIONS": count}
    if warm_up:  # Otherwise the default is tested.
        settings["ACTIVITIES_WARMUP_ITERATIONS"] = warm_up
    return settings


class Job:
    """Works only well inside or outside a trace, whose edges another thread draws."""

    def __init__(self, rig: Rig, folder: Path) -> None:
        self.iteration = -1  # As Kineto counts.
        self._rig = rig
        self._folder = folder
        self._vector = warmed_up_vector(rig.device)
        # Unless KINETO_USE_DAEMON is set before PyTorch is imported, a recording starts Kineto.
        record_negations(rig, "before")

    def request(self, name: str, settings: Mapping[str, object]) -> str:
        return request_text(self._rig, self._folder / f"{name}.json", settings)

    def path_of(self, name: str) -> Path:
        return self._folder / f"{name}_{os.getpid()}.json"

    def work(self, name: str, count: int) -> None:
        with record_function(name):
            negate(self._vector, count)
            self._vector.new_empty(1024)  # For a request that asks for allocations.
        self._rig.device.synchronize()

    def step(self) -> Moment:
        """Begins the next iteration, as an optimizer's step does."""
        earliest = time.time_ns()
        with blame_profiler("counting a step"):
            KinetoStepTracker.increment_step("tracevet")
        self.iteration += 1
        return Moment(earliest, time.time_ns())

    def run_to(self, iteration: int) -> Moment:
        """Does the iterations before that one, and begins it."""
        while True:
            moment = self.step()
            if self.iteration >= iteration:
                return moment
            self.work(f"iteration-{self.iteration}", 1)

    def trace_iterations(self, name: str, iterations: range, *, on_device: bool = True) -> Trace:
        """Runs them, and expects the trace that was asked for to hold them and no others."""
        start = self.run_to(iterations.start)
        self.work(f"iteration-{self.iteration}", 1)
        stop = self.run_to(iterations.stop)
        trace = self.adopt(name, start, stop.earliest)
        if not on_device:
            assert trace.session is not None
            trace.has_device_work = trace.session.asks_for_device = False
        expect_negations(trace, len(iterations))
        for each in iterations:
            expect_negations(trace, 1, within=f"annotation name=iteration-{each} count=1")
        return trace

    def trace_period(self, name: str, due: Moment, duration: int) -> Trace:
        """Works before, in the middle of and after a trace that is to start when `due`."""
        margin = duration // 2
        sleep_until(due.earliest - margin)
        if time.time_ns() < due.earliest - (margin // 2):
            self.work("early", 1)

        sleep_until(due.earliest + margin)
        start = Moment(due.earliest, time.time_ns())
        self.work("inside", 3)

        sleep_until(due.latest + duration + margin)
        self.work("late", 1)
        trace = self.adopt(name, start, due.earliest + duration)
        trace.expect("annotation name!=inside count=0")
        expect_negations(trace, 3, within="annotation name=inside count=1")
        return trace

    def adopt(self, name: str, start: Moment, earliest_stop: int) -> Trace:
        path = self.path_of(name)
        await_file(path)
        trace = self._rig.recorder.adopt(path, name)
        trace.session = Witness.of_request(start, Moment(earliest_stop, time.time_ns()))
        trace.session.asks_for_device = self._rig.device.is_accelerator
        trace.expect_header(traceName=str(path), trace_id=None)
        trace.allow("device-records/lost Trace")  # Only torch.profiler draws a plugin's span.
        return trace


def start_job(rig: Rig) -> tuple[Job, Daemon]:
    folder = private_folder(rig)
    daemon = start_daemon(rig, folder)
    return Job(rig, folder), daemon
