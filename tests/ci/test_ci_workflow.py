"""What a generated workflow says. test_ci_runs.py executes it."""

import json
import re

import pytest

from act import V2, V3, load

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
fetch_depth = 0
junit = true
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
    assert plain["steps"][0]["with"]["fetch-depth"] == 0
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
    assert {found.split(".")[0].strip() for found in re.findall(r"\$\{\{(.*?)\}\}", scripts)} == {
        "matrix"
    }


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


def test_v3_gets_the_permission_that_it_asks_for_and_no_input_that_it_lacks(generate, plan):
    jobs = generate(f"""{HEAD}
        [ci.defaults]
        command = "true"
        with = {{ no-sudo = true, fetch-depth = 2 }}
        [ci.jobs]
        old.uses = "{V2}"
        new.uses = "{V3}"
        told = {{ uses = "{V3}", permissions.id-token = "write" }}
        writer = {{ uses = "{V3}", permissions.contents = "write" }}""")["jobs"]
    assert jobs["old"]["permissions"] == {"contents": "read"}
    assert jobs["new"]["permissions"] == {"contents": "read", "id-token": "write"}
    assert jobs["writer"]["permissions"] == {"contents": "write", "id-token": "write"}
    assert ("no-sudo" in jobs["old"]["with"], "no-sudo" in jobs["new"]["with"]) == (True, False)
    assert jobs["new"]["with"]["fetch-depth"] == 2
    assert plan("--fork", changed=[]).run == ["old", "new", "told"]


def test_the_jobs_own_token_opens_no_other_secret(generate, plan):
    job = generate(f"{HEAD}[ci.jobs.a]\nuses = '{V2}'\ncommand = 'true'\nsecrets = 'Github_Token'")
    assert "secrets" not in job["jobs"]["a"]
    assert plan("--fork", changed=[]).run == plan("--dependabot", changed=[]).run == ["a"]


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
