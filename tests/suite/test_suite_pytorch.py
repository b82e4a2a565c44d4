"""The runner, and the examples that extend it, on the real PyTorch."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from doc_samples import blocks

ROOT = Path(__file__).parents[2]


def statuses(report):
    return {(each["backend"], each["scenario"]): each["status"] for each in report["results"]}


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(line, comments=True) for line in lines]


def test_the_example_scenario_and_the_manuals_run_on_every_back_end(tracevet):
    mine = shutil.copytree(ROOT / "examples/scenarios", tracevet.folder / "mine")
    (mine / "three_negations.py").write_text(blocks("extending.md", "python")[0])
    (mine / "typo.py").write_text(
        blocks("extending.md", "python")[0].replace("record()", "record(record_shape=True)")
    )
    listing, running = (words[1:] for words in commands("extending.md")[:2])

    done = tracevet(*running, "--format=json", "linear-layer", "typo")

    found = statuses(done.json)
    expected = {"three-negations": "pass", "linear-layer": "pass", "typo": "broken"}
    assert len(found) == 9
    assert {(name, status) for (_, name), status in found.items()} == set(expected.items())
    assert statuses(tracevet("judge", "--format=json", env={"PATH": ""}).json) == found
    assert re.search(r"^three-negations +Each negation", tracevet(*listing).out, re.MULTILINE)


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
    [[_, *words]] = [words for words in commands("running.md") if words[0] == "torchrun"]
    words[words.index("tracevet")] = tracevet.path
    # Or the ranks would look this machine's name up.
    launcher = [sys.executable, "-m", "torch.distributed.run", "--local-addr=127.0.0.1"]

    done = subprocess.run(
        [*launcher, *words, "all-reduce", "--format=json"],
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
