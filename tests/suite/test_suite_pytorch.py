"""The runner, and the examples that extend it, on the real PyTorch."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def statuses(report):
    return {(each["backend"], each["scenario"]): each["status"] for each in report["results"]}


def test_a_users_scenarios_run_beside_the_built_in_ones(tracevet):
    shutil.copytree(ROOT / "examples/scenarios", tracevet.folder / "mine")
    chosen = ["linear-layer", "scope-metrics"]

    done = tracevet("run", *chosen, "--scenarios", "mine", "--format", "json")

    found = statuses(done.json)
    assert done.status == 0, done.err
    assert found["cpu", "scope-metrics"] == "unsupported"
    assert {status for (_, name), status in found.items() if name == "linear-layer"} == {"pass"}
    assert len(found) == 4
    assert statuses(tracevet("judge", "--format", "json", env={"PATH": ""}).json) == found


def test_an_injected_fault_fails_the_run_and_the_users_scenario(tracevet):
    fault = ["--inject", "lost-kernels", "--scenarios", ROOT / "examples/scenarios"]

    done = tracevet("run", "linear-layer", *fault, "--format", "json")

    assert (done.status, statuses(done.json)) == (1, {("soft", "linear-layer"): "fail"})
    assert "--inject lost-kernels" in done.json["results"][0]["repeat"]
    assert re.search(r"^lost-kernels +One kernel", tracevet("list", "faults").out, re.MULTILINE)


def test_a_vendor_adds_a_device_with_a_profile_and_a_module(tracevet):
    vendor = shutil.copytree(ROOT / "examples/vendor", tracevet.folder / "vendor")
    options = ["--backend", "acme", "--config", vendor / "tracevet.toml", "--format", "json"]

    done = tracevet("run", "gemm", "graph-replay", *options, env={"PYTHONPATH": str(vendor)})

    assert done.status == 0, done.err
    assert statuses(done.json) == {("acme", "gemm"): "pass", ("acme", "graph-replay"): "pass"}
    trace = done.json["results"][0]["traces"][0]
    assert trace["backend"] == "acme"
    assert trace["rules"]["flow-paired"]["checked"] > 0


def test_collectives_run_on_the_ranks_that_torchrun_started(tracevet):
    """A rendezvous on loopback, at a port of the system's choosing."""
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=3", "--no-python"]
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = [tracevet.path, "run", "all-reduce", "--backend", "cpu", "--format", "json"]

    done = subprocess.run(
        [*launcher, *rendezvous, *command],
        cwd=tracevet.folder,
        env=tracevet.environment,
        capture_output=True,
        timeout=900,
        check=False,
    )

    assert done.returncode == 0, done.stderr.decode()
    [result] = json.loads(done.stdout)["results"]
    assert (result["status"], len(result["traces"])) == ("pass", 3)
    assert result["repeat"].startswith("torchrun ")
