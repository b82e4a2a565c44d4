"""Runs a workflow as GitHub would, as far as generated ones need: conditions, matrices, outputs,
artifacts and scripts. It also stands in for linux_job_v2.yml, by what that one promises."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}")
TOKEN = re.compile(r"'[^']*'|always\(\)|[\w.-]+|&&|\|\||==|\S")
OPERATORS = {"&&": "and", "||": "or", "==": "==", "(": "(", ")": ")", "always()": "True"}


def load(text):
    """YAML 1.1 reads the key `on` as true."""
    workflow = yaml.safe_load(text)
    workflow["on"] = workflow.pop(True)
    return workflow


def evaluate(expression, contexts):
    def translate(token):
        if token in OPERATORS:
            return OPERATORS[token]
        if token.startswith("'"):
            return repr(token[1:-1])
        first, *rest = token.split(".")
        value = contexts[first]
        for key in rest:
            value = value.get(key, "") if isinstance(value, dict) else ""
        return repr(value)

    return eval(" ".join(map(translate, TOKEN.findall(expression))))


def fill(value, contexts):
    if isinstance(value, dict):
        return {key: fill(item, contexts) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    return EXPRESSION.sub(lambda found: str(evaluate(found[1], contexts)), value)


def may_start(unit, all_went_well, contexts):
    condition = unit.get("if", "'yes'")
    return (all_went_well or "always()" in condition) and evaluate(condition, contexts)


def read_outputs(path):
    return dict(line.split("=", 1) for line in path.read_text().splitlines())


@dataclass
class Run:
    workflow: dict
    repository: Path
    folder: Path
    environment: dict
    secrets: dict = field(default_factory=dict)
    forced: dict = field(default_factory=dict)  # Jobs that end so without doing anything.
    needs: dict = field(default_factory=dict)
    log: str = ""

    def __post_init__(self):
        self.artifacts = self.folder / "artifacts"
        self.artifacts.mkdir(parents=True)
        self.summary = self.folder / "summary.md"
        waiting = dict(self.workflow["jobs"])
        while waiting:
            ready = (n for n, job in waiting.items() if {*job.get("needs", [])} <= {*self.needs})
            name = next(ready)
            self.needs[name] = self.run_job(name, waiting.pop(name))

    @property
    def results(self):
        return {name: job["result"] for name, job in self.needs.items()}

    @property
    def errors(self):
        return re.findall(r"^::error::(.*)", self.log, re.MULTILINE)

    def run_job(self, name, job):
        needs = {other: self.needs[other] for other in job.get("needs", [])}
        contexts = {"needs": needs, "secrets": self.secrets, "github": {}, "vars": {}, "steps": {}}
        if not may_start(job, all(n["result"] == "success" for n in needs.values()), contexts):
            return {"result": "skipped"}
        if name in self.forced:
            return {"result": self.forced[name]}
        passed = []
        for row in job.get("strategy", {}).get("matrix", {}).get("include", [{}]):
            runner = Path(tempfile.mkdtemp(dir=self.folder))
            for part in ("work", "temp"):
                (runner / part).mkdir()
            contexts |= {"matrix": row, "runner": {"temp": str(runner / "temp")}}
            run_leg = self.run_call if "uses" in job else self.run_steps
            passed.append(run_leg(job, contexts, runner))
        outputs = fill(job.get("outputs", {}), contexts)
        return {"result": "success" if all(passed) else "failure", "outputs": outputs}

    def run_steps(self, job, contexts, runner):
        passed = True
        for step in job["steps"]:
            if not may_start(step, passed, contexts):
                continue
            step = fill(step, contexts)
            if "run" in step:
                passed &= self.run_script(step["run"], step.get("env", {}), runner)
                contexts["steps"][step.get("id")] = {"outputs": read_outputs(runner / "output")}
            elif "checkout" in step["uses"]:
                self.check_out(runner, step["with"].get("fetch-depth", 1))
            elif "upload" in step["uses"]:
                self.upload(step["with"]["name"], Path(step["with"]["path"]))
            else:
                passed &= self.download(step["with"])
        return passed

    def run_call(self, job, contexts, runner):
        inputs = fill(job["with"], contexts)
        artifacts, reports = runner / "temp/artifacts", self.folder / "test-results"
        artifacts.mkdir()
        reports.mkdir(exist_ok=True)
        self.check_out(runner, 1)
        name = inputs.get("download-artifact")
        if name and not self.download({"name": name, "path": artifacts}):
            return False
        variables = {"RUNNER_ARTIFACT_DIR": artifacts, "RUNNER_TEST_RESULTS_DIR": reports}
        for name in inputs.get("secrets-env", "").split():
            variables[f"SECRET_{name}"] = self.secrets[name] if job.get("secrets") else ""
        passed = self.run_script("set -eux -o pipefail\n" + inputs["script"], variables, runner)
        self.upload(inputs["upload-artifact"], artifacts)
        return passed or inputs.get("continue-on-error", False)

    def run_script(self, script, variables, runner):
        (runner / "script").write_text(script)
        (runner / "output").write_text("")
        (runner / "path").touch()
        folders = [*(runner / "path").read_text().splitlines(), self.environment["PATH"]]
        files = {
            "RUNNER_TEMP": runner / "temp",
            "GITHUB_OUTPUT": runner / "output",
            "GITHUB_PATH": runner / "path",
            "GITHUB_STEP_SUMMARY": self.summary,
        }
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", runner / "script"],
            cwd=runner / "work",
            env={**self.environment, **files, **variables, "PATH": ":".join(folders)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        self.log += done.stdout.decode(errors="replace")
        return done.returncode == 0

    def check_out(self, runner, depth):
        command = ["git", "clone", "--quiet", self.repository.as_uri(), runner / "work"]
        subprocess.run(command + [f"--depth={depth}"] * depth, env=self.environment, check=True)

    def upload(self, name, path):
        assert not set(name) & set('":<>|*?\\/'), name
        assert not [file for file in path.rglob("*") if set(file.name) & set('":<>|*?\r\n')]
        (self.artifacts / name).mkdir()  # Two jobs must not share a name.
        if path.is_dir():
            shutil.copytree(path, self.artifacts / name, dirs_exist_ok=True)
        elif path.exists():
            shutil.copyfile(path, self.artifacts / name / path.name)

    def download(self, inputs):
        assert "name" in inputs or inputs["merge-multiple"]
        found = list(self.artifacts.glob(inputs.get("name") or inputs["pattern"]))
        for artifact in found:
            shutil.copytree(artifact, inputs["path"], dirs_exist_ok=True)
        return bool(found) or "pattern" in inputs
