"""The soft device in an interpreter of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from soft_traces import BACKEND

import tracevet

WORKER = "from tracevet.worker.main import main; main()"


def python(*arguments, **environment):
    subprocess.run(
        [sys.executable, "-c", *arguments],
        cwd=Path(tracevet.__file__).parents[1],
        env={**os.environ, **environment},
        check=True,
    )


def ask_worker(request, folder, **environment):
    (folder / "request").write_text(json.dumps({**request, "reply": str(folder / "reply")}))
    python(WORKER, folder / "request", **environment)
    return json.loads((folder / "reply").read_text())


def test_the_probe_gives_the_reason_for_having_no_device(tmp_path):
    reply = ask_worker({"action": "probe", "backends": [BACKEND]}, tmp_path, CXX="absent++")

    [found] = reply["backends"]
    assert not found["available"]
    assert "absent++, which is not installed" in found["reason"]


def test_a_process_exits_cleanly_with_kernels_queued():
    python(
        "import torch, tracevet.soft; "
        "x = torch.randn(512, 512, device='soft'); [x @ x for _ in range(50)]"
    )
