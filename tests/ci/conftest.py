import shutil
import subprocess
from pathlib import Path

import pytest

from repositories import Repository

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def tracevet(tracevet, tmp_path):
    """Sees neither the CI job that may be running these tests, nor anyone's git settings."""
    inherited = tracevet.environment.items()
    tracevet.environment = {
        **{k: v for k, v in inherited if not k.startswith(("GITHUB_", "RUNNER_", "GIT_"))},
        **{f"GIT_{who}_NAME": "tests" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "tests@example.com" for who in ("AUTHOR", "COMMITTER")},
        "GIT_CONFIG_GLOBAL": "/dev/null",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(tmp_path.parent),
    }
    return tracevet


@pytest.fixture
def repository(tracevet, tmp_path):
    """Empty, on main, and where `tracevet` runs."""
    tracevet.folder = tmp_path / "project"
    tracevet.folder.mkdir()
    made = Repository(tracevet.folder, tracevet.environment)
    made.git("init", "--quiet", "--initial-branch=main")
    return made


@pytest.fixture
def configure(tracevet):
    def write(text):
        (tracevet.folder / "tracevet.toml").write_text(text)

    return write


@pytest.fixture
def example():
    return lambda name: (EXAMPLES / name / "tracevet.toml").read_text()


class Plan:
    def __init__(self, done):
        assert done.status == 0, done.err
        self.json = done.json
        self.jobs = {job["name"]: job for job in self.json["jobs"]}
        self.selected = [name for name, job in self.jobs.items() if job["selected"]]
        self.run = [name for name, job in self.jobs.items() if job["run"]]
        self.warnings = "\n".join(notice["message"] for notice in self.json["notices"])

    def reason(self, name):
        return self.jobs[name]["reason"]


@pytest.fixture
def plan(tracevet):
    def call(*arguments, changed=None, **options):
        if changed is not None:
            arguments += ("--changed", "-")
            options["stdin"] = (
                changed if isinstance(changed, bytes) else "\n".join(changed).encode()
            )
        return Plan(tracevet("plan", "--format", "json", *arguments, **options))

    return call


@pytest.fixture
def actionlint(tracevet):
    """Asserts that it, and shellcheck if that is there, has no complaint about a workflow."""
    program = shutil.which("actionlint", path=tracevet.environment["PATH"])
    assert program, "actionlint is missing; `./dev build` installs it"

    def check(text, own_labels=False):
        options = ["-ignore", 'label ".+" is unknown'] if own_labels else []
        command = [program, *options, "-"]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    return check
