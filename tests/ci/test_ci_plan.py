"""Triggers, gates and needs, and what a plan writes."""

import json
import runpy
from pathlib import Path

import pytest

CONFIGURATION = """
[ci.on]
pull_request = true
branches = ["main", "release/**", "!release/old/*"]
manual = true
schedule = "0 3 * * *"
[ci.defaults]
command = "true"
[ci.jobs]
cpu = {}
cuda = { paths = ["cuda/**"], on.tags = ["ciflow/cuda/*"], on.pull_request = ["main"] }
rocm = { paths = ["rocm/**"], on.tags = ["ciflow/rocm/*"], needs = ["build"], secrets = ["KEY"] }
build = { paths = [], matrix.rocm = ["7.1", "7.2"], on.schedule = false }
rare = { paths = ["rocm/rare.c"], scarce = true, on.tags = ["ciflow/rocm/*"] }
weekly = { on = { pull_request = false, branches = false, manual = false, schedule = "0 0 * * 0" } }
"""


@pytest.fixture(autouse=True)
def _configured(repository, configure):
    configure(CONFIGURATION)


@pytest.mark.parametrize(
    ("arguments", "changed", "run"),
    [
        ("", "README.md", "cpu"),
        ("", "", "cpu"),
        ("", "rocm/a.c", "cpu rocm build"),
        ("", "rocm/rare.c cuda/a.c", "cpu cuda rocm build rare"),
        ("--branch release/1", "cuda/a.c", "cpu"),
        ("--event push --branch release/1", "cuda/a.c", "cpu cuda"),
        ("--event push --branch release/old/1", "cuda/a.c", ""),
        ("--event push --branch ciflow/cuda/1", "cuda/a.c", ""),
        ("--tag ciflow/rocm/12", "", "rocm build"),
        ("--tag ciflow/cuda/12", "rocm/a.c", "cuda"),
        ("--tag main", "", ""),
        ("--event workflow_dispatch", "", "cpu cuda rocm build rare"),
        ("--event schedule", "", "cpu cuda rocm build weekly"),
        ("--fork", "cuda/a.c rocm/a.c", "cpu cuda"),
    ],
)
def test_what_each_event_runs(plan, arguments, changed, run):
    made = plan(*arguments.split(), changed=changed.split())
    assert made.run == run.split()
    assert all(job["reason"] for job in made.jobs.values())


def test_tags_and_schedules_from_github(repository, plan):
    tag = repository.push("0" * 40, "1" * 40, ref="refs/tags/ciflow/rocm/12")
    made = plan(env=tag)
    assert (made.run, made.warnings) == (["rocm", "build"], "")
    assert made.reason("rocm") == "a full run: the tag 'ciflow/rocm/12'"
    assert made.reason("build") == "rocm needs it"
    assert "scarce" in made.reason("rare")
    assert plan(env=repository.event("schedule", {"schedule": "0 0 * * 0"})).run == ["weekly"]


def test_flags_for_another_event_set_githubs_aside(repository, plan):
    fork = repository.pull_request("1" * 40, "2" * 40, source="other/project")
    assert "rocm" in plan("--event", "workflow_dispatch", env=fork).run
    assert "rocm" not in plan("--event", "pull_request", changed=["rocm/a.c"], env=fork).run


def test_an_event_that_no_job_foresees_is_not_an_empty_plan(repository, plan):
    made = plan(env=repository.event("release", {}))
    assert made.run == ["cpu", "cuda", "rocm", "build", "weekly"]
    assert "no job has a trigger for 'release'" in made.warnings
    assert plan("--event", "merge_group", changed=["cuda/a.c"]).run == ["cpu", "cuda", "weekly"]


@pytest.mark.parametrize(
    ("source", "is_fork"), [("Own/Project", False), ("other/project", True), (None, True)]
)
def test_a_fork_is_told_by_its_name(repository, plan, source, is_fork):
    made = plan(changed=["rocm/a.c"], env=repository.pull_request("1" * 40, "2" * 40, source))
    assert made.selected == ["cpu", "rocm", "build"]
    assert made.run == (["cpu"] if is_fork else made.selected)
    assert ("needs the secret KEY" in made.reason("rocm")) == is_fork


DEPENDABOT = {"login": "dependabot[bot]"}


@pytest.mark.parametrize(
    ("event", "payload", "actor", "has_secrets"),
    [
        ("pull_request", {"sender": DEPENDABOT}, "", False),
        ("pull_request", {}, "dependabot[bot]", False),
        ("pull_request", {"pull_request": {"user": DEPENDABOT}}, "", False),
        ("pull_request", {"pull_request": {"user": DEPENDABOT}}, "maintainer", True),
        ("pull_request_target", {"pull_request": {"user": DEPENDABOT}}, "maintainer", False),
        ("push", {"sender": DEPENDABOT, "ref": "refs/heads/main"}, "", False),
        ("schedule", {}, "dependabot[bot]", True),
    ],
)
def test_what_dependabot_starts_has_no_secrets(
    repository, plan, event, payload, actor, has_secrets
):
    variables = {**repository.event(event, payload), "GITHUB_ACTOR": actor}
    made = plan(changed=["rocm/a.c"], env=variables)
    assert ("rocm" in made.selected, "cpu" in made.run) == (True, True)
    assert ("rocm" in made.run) == has_secrets
    reason = "Dependabot cannot run it, since it needs the secret KEY"
    assert made.reason("rocm").startswith(reason) != has_secrets


def test_dependabot_lacks_only_secrets(configure, plan):
    configure("""
        [ci.defaults]
        command = "true"
        [ci.jobs]
        secret.secrets = ["KEY"]
        after.needs = ["secret"]
        token.permissions.id-token = "write"
        private.forks = false
        optional = { secrets = ["KEY"], forks = true }
        shared = { secrets = ["KEY"], dependabot = true }
        costly.dependabot = false""")
    made = plan("--dependabot", changed=[])
    assert made.run == ["token", "private", "optional", "shared"]
    assert made.json["summary"].startswith("Dependabot's pull request")


def test_gates_and_their_reach(configure, plan):
    configure("""
        [ci.defaults]
        command = "true"
        [ci.jobs]
        last.needs = ["middle"]
        middle.needs = ["broken"]
        broken.disabled = "no runner"
        token.permissions.id-token = "write"
        reads.permissions.packages = "read"
        private.forks = false
        optional = { secrets = ["KEY"], forks = true }
        off = { needs = ["shared"], disabled = "later" }
        user.needs = ["shared"]
        shared.paths = []""")
    made = plan("--fork", changed=[])
    assert made.selected == list(made.jobs)
    assert made.run == ["reads", "optional", "user", "shared"]
    assert made.reason("last").startswith("it needs middle, which cannot run")
    assert made.reason("broken").startswith("disabled: no runner")
    assert "OIDC token" in made.reason("token")
    assert made.reason("shared") == "user needs it"


def test_outputs_and_summary_are_appended(tracevet, tmp_path):
    files = {"GITHUB_OUTPUT": tmp_path / "output", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
    for file in files.values():
        file.write_text("earlier=step\n")
    assert tracevet("plan", "--changed", "-", stdin=b"cuda/a.c", env=files).status == 0
    outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
    assert json.loads(outputs.pop("jobs")) == ["cpu", "cuda"]
    assert [key for key in outputs if outputs[key] == "true"] == ["any", "run-cpu", "run-cuda"]
    assert (outputs["earlier"], outputs["full"], outputs["run-build"]) == ("step", "false", "false")
    assert [row["rocm"] for row in json.loads(outputs["matrix-build"])["include"]] == ["7.1", "7.2"]
    assert json.loads(outputs["matrix-cpu"]) == {"include": [{"tracevet-job": "cpu"}]}
    summary = files["GITHUB_STEP_SUMMARY"].read_text()
    assert summary.startswith("earlier=step\n### 2 of 6 jobs to run")
    assert "| `rocm` | skip | no changed file is in its paths |\n" in summary


def test_a_file_name_stays_text(tracevet, tmp_path):
    files = {"GITHUB_OUTPUT": tmp_path / "output", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
    name = b"cuda/\n::error::a\nrun-rocm=true\n\x1b[2J|<b>[a](b)##[error]" + b"x" * 2_000_000
    done = tracevet("plan", "--changed", "-", stdin=name + b"\0", env=files)
    assert not any(part in done.out for part in ("\n::", "\x1b", "##["))
    assert "run-rocm=true" not in files["GITHUB_OUTPUT"].read_text()
    summary = files["GITHUB_STEP_SUMMARY"].read_text()
    assert r"\|\<b\>\[a\]" in summary
    assert len(summary) < 2000


def test_text(tracevet):
    done = tracevet("plan", "--fork", "--branch", "main", "--changed", "-", stdin=b"rocm/a.c")
    assert done.out == (
        "a fork's pull request into 'main': 1 file changed\n\n"
        "run    cpu     it has no paths, so any change selects it\n"
        "skip   cuda    no changed file is in its paths\n"
        "gated  rocm    a fork cannot run it, since it needs the secret KEY"
        " ('rocm/a.c' matches 'rocm/**')\n"
        "gated  build   rocm needs it, but does not run\n"
        "skip   rare    no changed file is in its paths\n"
        "skip   weekly  it does not run on a fork's pull request into 'main'\n\n"
        "1 of 6 jobs to run\n"
    )


def test_bad_input(tracevet, tmp_path):
    assert tracevet("plan", "--event", "pull-request").refused("did you mean 'pull_request'")
    assert tracevet("plan", "--changed", "absent").refused("absent")
    assert tracevet("plan", "--changed", "-", stdin="a".encode("utf-16")).refused("UTF-8")
    for outside in b"/home/project/cuda/a.c", b"../cuda/a.c":
        assert tracevet("plan", "--changed", "-", stdin=outside).refused("top of the repository")
    assert tracevet("plan", "--event", "push", "--fork").refused("--fork")
    assert tracevet("plan", "--tag", "a", "--branch", "b").refused("--tag")
    assert tracevet("plan", cwd=tmp_path).refused("tracevet init")
    unwritable = {"GITHUB_OUTPUT": tmp_path}
    assert tracevet("plan", "--event", "schedule", env=unwritable).refused("GITHUB_OUTPUT")
    (tmp_path / "cut").write_text('{"ref": ')
    event = {"GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": tmp_path / "cut"}
    assert tracevet("plan", env=event).refused("no JSON object")


@pytest.mark.parametrize("payload", [[], "text", {"base": 1, "head": {"sha": [], "repo": 2}}])
def test_a_payload_of_another_shape_makes_a_full_run(repository, plan, payload):
    assert plan(env=repository.event("pull_request", {"pull_request": payload})).json["full"]


def test_the_benchmark_runs(tracevet, capsys):
    bench = runpy.run_path(Path(__file__).parents[2] / "bench/plan.py")
    bench["main"](["--tracevet", str(tracevet.path), "--files", "500", "--repeat", "1"])
    assert "500 files against 200 patterns" in capsys.readouterr().out
