"""What a generated workflow says. test_ci_runs.py executes it."""

import json
import re

import pytest

from actions import EXPRESSION, fill, load

HEAD = """
[ci]
install = "git+https://example.com/tracevet.git@v1"
on.pull_request = true
"""
EVERYTHING = f"""{HEAD}
[ci.defaults]
backend = "rocm"
[ci.jobs.build]
matrix.rocm = ["7.1", "7.2"]
check_hardware = false
command = "make"
artifacts = ["dist", "a b"]
[ci.jobs.plain]
needs = ["build"]
matrix = [{{ rocm = "7.1", arch = "gfx942" }}, {{ rocm = "7.2", arch = "gfx950" }}]
shards = 2
runner = ["self-hosted", "${{{{ matrix.arch }}}}"]
container = "image:${{{{ matrix.rocm }}}}"
container_options = "--device /dev/kfd"
expect_arch = "${{{{ matrix.arch }}}}"
expect_warp_size = 64
timeout_minutes = 90
checkout = "head"
submodules = true
secrets = ["KEY"]
permissions.packages = "read"
concurrency = {{ group = "gpu", cancel_superseded = true }}
on = {{ tags = ["ciflow/rocm/*"], merge_queue = true, schedule = "0 3 * * MON", manual = true }}
[ci.jobs.called]
uses = "a/b/.github/workflows/job.yml@v1"
input_names = {{ script = "run", timeout = "" }}
with = {{ flag = true, number = 3, text = "3" }}
"""


@pytest.fixture
def generate(tracevet, configure):
    def call(text):
        configure(text)
        done = tracevet("workflow")
        assert done.status == 0, done.err
        return load(done.out)

    return call


def test_every_setting_reaches_a_workflow_that_actionlint_accepts(generate, tracevet, actionlint):
    jobs = generate(EVERYTHING)["jobs"]
    actionlint(tracevet("workflow").out, own_labels=True)
    plain = jobs["plain"]
    rows = plain["strategy"]["matrix"]["include"]
    assert [(row["arch"], row["shard"]) for row in rows[1:3]] == [
        ("gfx942", "2/2"),
        ("gfx950", "1/2"),
    ]
    assert plain["strategy"]["fail-fast"] is False
    assert plain["runs-on"] == ["self-hosted", "${{ matrix.arch }}"]
    assert plain["container"] == {
        "image": "image:${{ matrix.rocm }}",
        "options": "--device /dev/kfd",
    }
    assert (plain["needs"], plain["timeout-minutes"]) == (["plan", "build"], 90)
    assert plain["steps"][0]["with"]["submodules"] == "true"
    assert "pull_request.head.sha" in plain["steps"][0]["with"]["ref"]
    assert "doctor" not in json.dumps(jobs["build"])
    inputs = jobs["called"]["with"]
    assert "tracevet run --backend rocm" in inputs.pop("run")
    assert inputs == {
        "runner": "ubuntu-latest",
        "upload-artifact": "results-called",
        "flag": True,
        "number": 3,
        "text": "3",
    }


def test_each_job_gets_the_least(generate):
    workflow = generate(EVERYTHING)
    jobs = workflow["jobs"]
    assert workflow["permissions"] == {}
    assert {name: job["permissions"] for name, job in jobs.items()} == {
        **{name: {"contents": "read"} for name in ("plan", "build", "called")},
        "plain": {"contents": "read", "packages": "read"},
        "verdict": {},
    }
    assert [name for name, job in jobs.items() if "secret" in json.dumps(job).lower()] == ["plain"]
    steps = [step for job in jobs.values() for step in job.get("steps", [])]
    checkouts = [step["with"] for step in steps if "checkout" in step.get("uses", "")]
    assert {inputs["persist-credentials"] for inputs in checkouts} == {False}


def test_no_script_holds_text_from_the_event(generate):
    jobs = generate(EVERYTHING)["jobs"].values()
    steps = [step for job in jobs for step in job.get("steps") or [job["with"]]]
    scripts = "".join(step.get("run", "") for step in steps)
    assert {found.split(".")[0].strip() for found in EXPRESSION.findall(scripts)} == {"matrix"}


def test_the_workflow_starts_for_the_triggers_of_every_job(generate):
    workflow = generate(f"""{HEAD}
        on.branches = ["main", "release/*", "!release/old"]
        [ci.defaults]
        command = "true"
        [ci.jobs]
        a.on = {{ tags = ["v*", "!v0*"], schedule = "0 1 * * *", pull_request = ["main"] }}
        b.on = {{ tags = ["v0.1"], schedule = "0 2 * * *", merge_queue = ["main"] }}""")
    assert workflow["on"] == {
        "pull_request": None,
        "merge_group": {"branches": ["main"]},
        "push": {"branches": ["main", "release/*", "!release/old"], "tags": ["v*", "v0.1"]},
        "schedule": [{"cron": "0 1 * * *"}, {"cron": "0 2 * * *"}],
    }


def test_text_comes_back_from_yaml_as_it_went_in(generate):
    texts = [
        "7.10",
        "on",
        "No",
        "null",
        "~",
        "1e3",
        "0x1",
        "1:20",
        "a: b",
        "a #b",
        "*a",
        "- a",
        "é",
    ]
    texts += [
        "",
        " a",
        "a ",
        "a:",
        "'",
        '"',
        "\\",
        "[a]",
        "{a}",
        "&a",
        "!a",
        "%a",
        "@a",
        ".inf",
        "=",
    ]
    variables = {f"V{index}": text for index, text in enumerate(texts)} | {"NO": "x"}
    script = "cat <<'E'\n\t tab\n\n  # : |\nE"
    lines = "".join(f"env.{name} = {json.dumps(text)}\n" for name, text in variables.items())
    workflow = generate(f"{HEAD}[ci.jobs.yes]\ncommand = {json.dumps(script)}\n{lines}")
    step = workflow["jobs"]["yes"]["steps"][1]
    assert step["env"] == variables
    assert f"\n{script}\n" in step["run"]


def group(workflow, event, sha="1", number="", ref="refs/heads/main"):
    github = {"workflow": "w", "event_name": event, "sha": sha, "ref": ref}
    github["ref_type"] = "tag" if "/tags/" in ref else "branch"
    github["event"] = {"pull_request": {"number": number}}
    return fill(workflow["concurrency"]["group"], {"github": github, "matrix": {}})


def test_no_push_waits_for_another(generate, example):
    workflow = generate(example("rocm-aoti"))
    assert workflow["concurrency"]["cancel-in-progress"] is False
    apart = [group(workflow, "push", "1"), group(workflow, "push", "2")]
    apart += [group(workflow, "workflow_dispatch"), group(workflow, "schedule")]
    apart += [group(workflow, "pull_request", number=number) for number in (7, 8)]
    assert len(set(apart)) == len(apart)
    assert group(workflow, "pull_request", "1", 7) == group(workflow, "pull_request", "2", 7)
    tag = "refs/tags/ciflow/rocm/7"
    assert group(workflow, "push", "1", ref=tag) == group(workflow, "push", "2", ref=tag)


def test_a_job_that_cancels_is_not_held_back_by_its_run(generate, example):
    workflow = generate(re.sub("disabled = .*", "", example("rocm-aoti")))
    job = workflow["jobs"]["voxtral-gfx1100"]
    assert group(workflow, "pull_request", "1", 7) != group(workflow, "pull_request", "2", 7)
    assert group(job, "pull_request", "1", 7) == group(job, "pull_request", "2", 7)
    assert group(job, "pull_request", "1", 7) != group(job, "pull_request", "1", 8)
    assert job["concurrency"]["cancel-in-progress"] == "${{ github.event_name == 'pull_request' }}"


def test_jobs_of_one_run_do_not_cancel_each_other(generate):
    jobs = generate(f"""{HEAD}
        [ci.defaults]
        command = "true"
        concurrency = {{ group = "gpu", cancel_superseded = true }}
        [ci.jobs]
        a = {{}}
        b = {{}}
        locked.concurrency = {{ group = "rig", per_ref = false }}""")["jobs"]
    assert group(jobs["a"], "pull_request", "1", 7) != group(jobs["b"], "pull_request", "1", 7)
    assert jobs["locked"]["concurrency"] == {"group": "rig", "cancel-in-progress": False}


def test_check_fails_once_the_workflow_is_out_of_date(tracevet, configure, tmp_path):
    configure(EVERYTHING)
    path = ".github/workflows/tracevet.yml"
    missing = tracevet("workflow", "--check")
    assert (missing.status, f"run `tracevet workflow -o {path}`" in missing.err) == (1, True)
    assert tracevet("workflow", "-o", path).out == ""
    text = (tmp_path / path).read_bytes()
    assert text.decode() == tracevet("workflow").out
    (tmp_path / path).write_bytes(text := text.replace(b"\n", b"\r\n"))
    assert tracevet("workflow", "--check").status == 0
    assert (
        tracevet("workflow", "--check", "--config", tmp_path / "tracevet.toml", cwd="/").status == 0
    )

    configure(EVERYTHING.replace("= 90", "= 91"))
    for arguments in [], ["-o", path]:
        stale = tracevet("workflow", "--check", *arguments)
        assert (stale.status, "out of date from line" in stale.err) == (1, True)
    assert (tmp_path / path).read_bytes() == text


def test_a_configuration_elsewhere_is_named_from_the_projects_top(repository, tracevet):
    (repository.path / "c i").mkdir()
    (repository.path / "c i/x.toml").write_text(EVERYTHING)
    text = tracevet("workflow", "--config", "x.toml", cwd=repository.path / "c i").out
    for command in "plan", "doctor", "run":
        assert f"tracevet {command} --config 'c i/x.toml'" in text


def test_the_first_workflow_of_a_project_inside_another_is_current(repository, tracevet):
    tracevet.folder /= "inner"
    assert tracevet("init", "--config", "inner/tracevet.toml", cwd=repository.path).status == 0
    assert tracevet("workflow", "-o", ".github/workflows/tracevet.yml").status == 0
    assert tracevet("workflow", "--check").status == 0


def test_refusals(tracevet, configure):
    configure("[ci.jobs.a]\ncommand = 'true'")
    assert tracevet("workflow").refused("no job a trigger")
    configure("[ci.jobs.a]\ncommand = 'true'\non.manual = true")
    assert tracevet("workflow").refused("'install'")
    configure(EVERYTHING)
    assert tracevet("workflow", "-o", "tracevet.toml").refused("is the configuration")
    assert tracevet("workflow", "--format", "json").refused("YAML")
