"""The worker as the binary sees it: a process, a reply and an exit status."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import tracevet
from tracevet.worker.run import run


@pytest.fixture
def ask(tmp_path):
    def start_worker(request, *python_flags):
        request_file, reply_file = tmp_path / "request.json", tmp_path / "reply.json"
        request_file.write_text(json.dumps({**request, "reply": str(reply_file)}))
        program = "from tracevet.worker.main import main; main()"
        worker = subprocess.run(
            [sys.executable, *python_flags, "-c", program, request_file],
            env={**os.environ, "PYTHONPATH": str(Path(tracevet.__file__).parents[1])},
            cwd=tmp_path,
            timeout=120,
            check=False,
        )
        return worker.returncode, json.loads(reply_file.read_text())

    return start_worker


def test_a_python_without_pytorch_says_so(ask):
    assert ask({"action": "probe"}, "-S") == (0, {"error": "PyTorch is not installed"})


def test_a_pytorch_that_fails_to_import_gives_the_cause(ask, tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('libcudart.so: not found')")

    _, reply = ask({"action": "probe"})

    assert reply == {"error": "PyTorch fails to import: OSError: libcudart.so: not found"}


def test_an_odd_folder_name_does_not_spoil_the_trace(ask, run_request, backends, tmp_path):
    folder = tmp_path / 'a "b" \\ é'
    folder.mkdir()

    status, reply = ask({**run_request("gemm", backends["cpu"]), "folder": str(folder)})

    assert (status, reply["outcome"]) == (0, "done")
    assert json.loads((folder / reply["traces"][0]["file"]).read_bytes())["traceEvents"]


def test_a_broken_scenario_exits_with_its_traceback(ask, run_request, backends):
    status, reply = ask(run_request("no-such-scenario", backends["cpu"]))

    assert (status, reply["outcome"]) == (1, "broken")
    assert reply["traceback"].startswith("Traceback")


def test_metrics_that_pytorch_refuses_are_unsupported(ask, run_request, backends):
    status, reply = ask(run_request("scope-metrics", {**backends["cpu"], "metrics": ["GpuTime"]}))

    assert (status, reply["outcome"]) == (0, "unsupported")
    assert "takes no hardware metrics" in reply["reason"]


def test_a_back_end_whose_module_is_missing_is_unsupported(run_request, backends):
    reply = run(run_request("gemm", {**backends["cpu"], "module": "acme_absent"}))

    assert (reply["outcome"], reply["traces"]) == ("unsupported", [])
    assert "needs the module acme_absent" in reply["reason"]
