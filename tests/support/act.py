"""Runs a GitHub Actions workflow under act, with no Docker and with stand-ins for what it uses.

By default act looks outside the machine and listens on its address. So it is only ever started
through `isolated_act`, in a new network namespace, which has no interface but loopback.
"""

import copy
import functools
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
STAND_INS = Path(__file__).parent / "stand_ins"
ACTIONS = {
    "actions/checkout@v6": "checkout",
    "actions/upload-artifact@v6": "upload-artifact",
    "actions/download-artifact@v7": "download-artifact",
}
V2, V3 = (f"pytorch/test-infra/.github/workflows/linux_job_v{n}.yml@main" for n in (2, 3))
TOKEN = "the-token-of-the-job"


@functools.cache
def isolated_act():
    """The command that starts act. Where there is none, the test is skipped."""
    act = shutil.which("act") or shutil.which("act", path=ROOT / ".deps/bin")
    if not act:
        pytest.skip("act is missing; `./dev test` installs it from conda-forge")
    if not shutil.which("unshare"):
        pytest.skip("act needs a network namespace of its own, and unshare is missing")
    for options in ["--net"], ["--map-root-user", "--net"]:
        tried = subprocess.run(["unshare", *options, "true"], capture_output=True, text=True)
        if tried.returncode == 0:
            return [shutil.which("unshare"), *options, act]
    return pytest.skip(f"act needs a network namespace of its own: {tried.stderr.strip()}")


def load(text):
    """YAML 1.1 reads the key `on` as true."""
    return {"on" if key is True else key: value for key, value in yaml.safe_load(text).items()}


@functools.cache
def reusable_workflows():
    text = (STAND_INS / "linux_job.yml").read_text()
    v2, v3 = load(text), load(text)
    del v3["on"]["workflow_call"]["inputs"]["no-sudo"]
    v3["jobs"]["job"]["permissions"] = {"contents": "read", "id-token": "write"}
    return {V2: v2, V3: v3}


def require_accepted(workflow):
    """GitHub rejects a workflow for what act lets pass. And all that it uses needs a stand-in."""
    for name, job in workflow["jobs"].items():
        for step in job.get("steps", []):
            assert "run" in step or step["uses"] in ACTIONS, f"{name} lacks a stand-in"
        if "uses" in job:
            called = reusable_workflows()[job["uses"]]
            unknown = job["with"].keys() - called["on"]["workflow_call"]["inputs"].keys()
            assert not unknown, f"{name} passes unknown inputs"
            asked = called["jobs"]["job"].get("permissions", {})
            assert asked.items() <= job["permissions"].items(), f"{name} grants too little"


def inline_call(job):
    """Puts the steps of the called workflow into the job. act takes INPUT_ variables for inputs."""
    called = reusable_workflows()[job.pop("uses")]
    declared = called["on"]["workflow_call"]["inputs"]
    inputs = {name: each.get("default") for name, each in declared.items()} | job.pop("with")
    job.pop("secrets", None)
    job["env"] = {f"INPUT_{name.upper()}": "" if v is False else v for name, v in inputs.items()}
    job |= copy.deepcopy(called["jobs"]["job"])


def adapt(workflow, inline):
    """Jobs run on this machine, one leg at a time, and a last one writes down how all ended."""
    for job in workflow["jobs"].values():
        job.pop("container", None)
        if inline and "uses" in job:
            inline_call(job)
        if "strategy" in job:
            job["strategy"]["max-parallel"] = 1  # act's cache of local actions has no lock.
    step = {"env": {"NEEDS": "${{ toJSON(needs) }}"}, "run": 'echo "$NEEDS" >"$STAND_IN_NEEDS"'}
    last = {"needs": list(workflow["jobs"]), "if": "always()", "runs-on": "ubuntu-latest"}
    workflow["jobs"]["observer"] = {**last, "steps": [step]}
    return workflow


def write_yaml(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(value, sort_keys=False))


def lay_out_stand_ins(folder):
    """Returns the options that make act take them."""
    places = {"pytorch/test-infra@main": folder / "test-infra"}
    for address, workflow in reusable_workflows().items():
        name = Path(address).name.removesuffix("@main")
        write_yaml(folder / "test-infra/.github/workflows" / name, workflow)
    for address, name in ACTIONS.items():
        places[address] = folder / name
        places[address].mkdir()
        shutil.copy(STAND_INS / f"{name}.yml", places[address] / "action.yml")
    return [f"--local-repository={address}={place}" for address, place in places.items()]


class Run:
    """One run, for the event that `repositories.Repository` announces with `event`.

    `programs` are bash scripts that come first on PATH, and the artifact `lost` never arrives.
    act ends the whole run when a called workflow fails, where GitHub goes on to the verdict. A test
    of such a failure sets `inline`.
    """

    def __init__(
        self, text, repository, event, folder, *, programs=(), secrets=(), lost="", inline=False
    ):
        command = isolated_act()
        workflow = load(text)
        require_accepted(workflow)
        self.folder = folder
        self.artifacts, self.test_results = folder / "artifacts", folder / "test-results"
        for path in self.artifacts, self.test_results, folder / "bin", folder / "home":
            path.mkdir(parents=True)
        write_yaml(folder / "workflow.yml", adapt(workflow, inline))
        # act looks for Node.js in every job, and no stand-in needs it.
        for name, script in {"node": "exit 1", **dict(programs)}.items():
            (folder / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
            (folder / "bin" / name).chmod(0o755)
        options = [
            event["GITHUB_EVENT_NAME"],
            f"--eventpath={event['GITHUB_EVENT_PATH']}",
            f"--workflows={folder / 'workflow.yml'}",
            f"--env=SHA_REF={event.get('GITHUB_SHA') or repository.git('rev-parse', 'HEAD')}",
            "--env=GITHUB_REPOSITORY=own/project",
            *(f"--platform={label}=-self-hosted" for label in ("ubuntu-latest", "self-hosted")),
            *(
                f"--secret={name}={value}"
                for name, value in dict(secrets, GITHUB_TOKEN=TOKEN).items()
            ),
            *lay_out_stand_ins(folder / "stand-ins"),
            "--action-offline-mode",
            "--concurrent-jobs=1",
            "--container-daemon-socket=-",
            "--no-cache-server",
            "--no-skip-checkout",
            "--json",
        ]
        done = subprocess.run(
            [*command, *options],
            cwd=repository.path,
            env=self._environment(repository, lost),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        (folder / "act.log").write_text(done.stdout)
        assert (folder / "needs.json").exists(), f"act stopped early: {done.stdout[-500:]}"
        self._read([json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")])

    def _environment(self, repository, lost):
        """None of the user's own settings, tokens or sockets reach act."""
        return {
            "PATH": os.pathsep.join([str(self.folder / "bin"), repository.environment["PATH"]]),
            "HOME": self.folder / "home",
            "LANG": "C.UTF-8",
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{self.folder}/no-docker",
            "GIT_CONFIG_NOSYSTEM": "1",
            "PIP_NO_INDEX": "1",
            "PIP_RETRIES": "0",
            "STAND_IN_ARTIFACTS": self.artifacts,
            "STAND_IN_LOST": lost,
            "STAND_IN_NEEDS": self.folder / "needs.json",
            "STAND_IN_ORIGIN": repository.path,
            "STAND_IN_TEST_RESULTS": self.test_results,
        }

    def _read(self, records):
        needs = json.loads((self.folder / "needs.json").read_text())
        self.results = {name: job["result"] for name, job in needs.items()}
        self.log = "".join(each["msg"] for each in records if each.get("raw_output"))
        self.log = self.log.replace("\r\n", "\n")
        self.summary = "".join(e["content"] for e in records if e.get("command") == "summary")
        # Those of tracevet's own commands have titles.
        annotations = [each for each in records if each.get("command") == "error"]
        self.errors = [each["arg"] for each in annotations if not each["kvPairs"]]

    @property
    def ran(self):
        """The user's jobs that were not skipped."""
        ended = {name for name, result in self.results.items() if result != "skipped"}
        return ended - {"plan", "verdict"}

    @property
    def report(self):
        return json.loads((self.artifacts / "report/results.json").read_text())
