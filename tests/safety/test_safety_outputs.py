"""Named outputs: never an input, never wider than before, and whole or absent."""

import gzip
import json
import os
import signal
import stat
import subprocess

import pytest

from traces import as_bytes, healthy

PIPELINE = '[ci]\ninstall = "."\n[ci.on]\npull_request = true\n[ci.jobs.cpu]\nbackend = "cpu"\n'


def files_in(folder):
    return {str(path): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "traces/deep").mkdir(parents=True)
    for name in ("trace.json", "traces/a.json", "traces/deep/b.json"):
        (tmp_path / name).write_bytes(as_bytes(healthy()))
    (tmp_path / "traces/c.json.gz").write_bytes(gzip.compress(as_bytes(healthy())))
    (tmp_path / "traces/zeroed.pt.trace.json").write_bytes(bytes(100))
    (tmp_path / "soft").symlink_to("traces/a.json")
    (tmp_path / "hard").hardlink_to(tmp_path / "traces/a.json")
    (tmp_path / "tracevet.toml").write_text(PIPELINE)
    (tmp_path / "event.json").write_text("{}")
    (tmp_path / "list").write_text("a.c\n")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "check traces --format json=traces/a.json",
        "check traces --format json=first --format html=traces/deep/../deep/b.json",
        "check traces --format json=traces/c.json.gz",
        "check traces --format json=traces/zeroed.pt.trace.json",
        "check traces --format json=soft",
        "check traces --format json=hard",
        "check trace.json --format json=tracevet.toml",
        "kernels trace.json --format json=trace.json",
        "diff trace.json soft --format json=hard",
        "repair trace.json -o tracevet.toml",
        "plan --changed list --format json=list",
        "plan --changed list --format json=event.json",
    ],
)
def test_an_input_by_any_route_is_no_output(tracevet, folder, command):
    before = files_in(folder)
    event = {"GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": "event.json"}
    event |= {"GITHUB_OUTPUT": "", "GITHUB_STEP_SUMMARY": ""}
    assert tracevet(*command.split(), env=event).refused("is an input")
    assert files_in(folder) == before


def test_a_report_may_lie_among_the_traces_and_be_written_again(tracevet, folder):
    for _ in range(2):
        done = tracevet("check", "traces/deep", "--format", "json=traces/deep/report.json")
        assert done.status == 0, done.err
    assert len(json.loads((folder / "traces/deep/report.json").read_text())["traces"]) == 1


def test_two_outputs_cannot_share_a_file(tracevet, folder):
    assert tracevet("repair", "trace.json", "-o", "x", "--format", "json=./x").refused("twice")
    assert not (folder / "x").exists()


WRITERS = ["check trace.json --format html={}", "repair trace.json -o {}", "workflow -o {}"]


@pytest.mark.parametrize("command", WRITERS)
def test_a_file_keeps_its_mode_and_a_symlink_is_written_through(tracevet, folder, command):
    target = folder / "traces/target"
    target.touch()
    target.chmod(0o600)
    (folder / "link").symlink_to("traces/target")
    (folder / "dangling").symlink_to("traces/new")
    for name in ("link", "dangling"):
        assert tracevet(*command.format(name).split(), umask=0o022).status == 0
        assert (folder / name).is_symlink()
        assert (folder / name).stat().st_size > 0
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    assert stat.S_IMODE((folder / "traces/new").stat().st_mode) == 0o644


@pytest.mark.parametrize("command", WRITERS)
def test_what_is_no_regular_file_is_not_replaced(tracevet, folder, command):
    os.mkfifo(folder / "pipe")
    assert tracevet(*command.format("pipe").split()).refused("not a regular file")
    assert (folder / "pipe").is_fifo()


def test_a_log_that_standard_output_goes_to_is_not_replaced(tracevet, folder):
    (folder / "log").write_text("earlier\n")
    (folder / "stdout").symlink_to("/proc/self/fd/1")
    with (folder / "log").open("a") as log:
        command = [tracevet.path, "check", "trace.json", "--format", "json=stdout"]
        assert subprocess.run(command, cwd=folder, stdout=log, check=False).returncode == 2
    assert (folder / "log").read_text() == "earlier\n"


def test_only_a_generated_workflow_is_replaced(tracevet, folder):
    workflow = folder / "ci.yml"
    workflow.write_text("name: mine\non: push\n")
    assert tracevet("workflow", "-o", "ci.yml").refused("did not generate")
    assert workflow.read_text() == "name: mine\non: push\n"

    workflow.write_text("\ufeff" + tracevet("workflow").out, newline="\r\n")
    (folder / "tracevet.toml").write_text(PIPELINE.replace("jobs.cpu", "jobs.renamed"))
    assert tracevet("workflow", "-o", "ci.yml").status == 0
    assert "renamed" in workflow.read_text()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_repair_leaves_no_draft(tracevet, tmp_path, stop):
    (tmp_path / "out").write_text("earlier")
    with subprocess.Popen(
        [tracevet.path, "repair", "-", "-o", "out"],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        bufsize=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # More than a pipe holds, so this returns only once the copy has been begun.
        process.stdin.write(b'{"traceEvents": [' + b'{"ph": "i", "name": "a"},\n' * 20_000)
        process.send_signal(stop)
        assert process.wait() == -stop
    assert files_in(tmp_path) == {str(tmp_path / "out"): b"earlier"}
