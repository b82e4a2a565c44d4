"""With KINETO_USE_DAEMON, a program that never mentions the profiler is traced by its steps."""

import subprocess
import sys

from tracevet.scenarios._kineto import as_lines, require_host
from tracevet.scenarios._on_demand import await_file, by_iterations, private_folder, start_daemon
from tracevet.worker.errors import ProfilerError
from tracevet.worker.scenario import Rig, scenario

# For each line of input it takes a step, and then negates that many times.
PROGRAM = """
import sys, torch
weights = torch.ones(8)
optimizer = torch.optim.SGD([weights], lr=0.1)
for line in sys.stdin:
    optimizer.step()
    for _ in range(int(line)):
        weights.neg_()
    print(flush=True)
"""


@scenario()
def run(rig: Rig) -> None:
    require_host(rig)
    folder = private_folder(rig)
    daemon = start_daemon(rig, folder)
    job = subprocess.Popen(
        [sys.executable, "-c", PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    )
    assert job.stdin is not None
    assert job.stdout is not None

    job.stdin.write(b"1\n")
    if not job.stdout.readline():
        raise ProfilerError(f"with KINETO_USE_DAEMON, a job ended with status {job.wait()}")
    settings = {"ACTIVITIES_LOG_FILE": folder / "job.pt.trace.json", **by_iterations(2, count=2)}
    daemon.send(as_lines(settings))
    job.stdin.write(b"2\n4\n8\n0\n")
    path = folder / f"job_{job.pid}.pt.trace.json"
    await_file(path)

    job.communicate()
    if job.returncode != 0:
        raise ProfilerError(f"a job that had been traced ended with status {job.returncode}")
    trace = rig.recorder.adopt(path)
    trace.expect("op name=aten::neg_ count=12")
    trace.expect(f"op name=aten::neg_ pid={job.pid} tid={job.pid} count=12")
