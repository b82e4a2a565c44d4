import itertools
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from act import Run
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


# The real binary, but for the commands that need a GPU or a build of Kineto.
WITH_A_GFX950 = """
echo "called: $*"
case $1 in
  doctor) [[ $* != *--expect-arch* || $* == *gfx950* || $* == *sm_86* ]] ;;
  run | integrate)
    [[ $* != *"--only build"* ]] || exec mkdir built
    status=pass
    [[ ! -e break-$3 ]] || status=fail
    echo '{"schema": 1, "results": [{"backend": "'$3'", "scenario": "gemm",
           "status": "'$status'"}]}' >"$TRACEVET_OUT/results.json"
    [[ $status == pass || $HIDE_FAILURE ]] ;;
  *) exec REAL "$@" ;;
esac
"""


@pytest.fixture
def run_workflow(repository, tracevet, tmp_path):
    """Runs a workflow's text under act. A program that is None is not put on PATH."""
    folders = (tmp_path / f"run{number}" for number in itertools.count())

    def call(text, event, programs=(), **options):
        real = shlex.quote(str(tracevet.path))
        programs = {"tracevet": WITH_A_GFX950, **dict(programs)}
        programs = {name: text.replace("REAL", real) for name, text in programs.items() if text}
        return Run(text, repository, event, next(folders), programs=programs, **options)

    return call


@pytest.fixture
def propose(repository):
    """Commits what is there to main, and gives the event of a pull request with these changes."""

    def call(*changed, **details):
        base = repository.commit()
        repository.git("checkout", "--quiet", "-b", "topic")
        return repository.pull_request(base, repository.commit(*changed), **details)

    return call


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
