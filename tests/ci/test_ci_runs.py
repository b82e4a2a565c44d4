"""Executes generated workflows, from the planning step to the verdict."""

import json
import shlex
import zipfile

import pytest

from actions import Run, load

HEAD = """
[ci]
install = false
on = { pull_request = true, branches = ["**"] }
"""
USES = 'uses = "pytorch/test-infra/.github/workflows/linux_job_v2.yml@main"'
RUNNERS = pytest.mark.parametrize("uses", ["", USES], ids=["plain", "reusable"])

# The real binary, but for the two commands that need a GPU.
WITH_A_GFX950 = """#!/bin/bash
echo "called: $*"
case $1 in
  doctor) [[ $* != *--expect-arch* || $* == *gfx950* ]] ;;
  run) echo '{"schema": 1, "results": [{"backend": "'$3'", "scenario": "gemm",
         "status": "'${STATUS:-pass}'", "findings": []}]}' >"$5/results.json" ;;
  *) exec REAL "$@" ;;
esac
"""


@pytest.fixture
def start(repository, tracevet, configure, tmp_path):
    """Commits the configuration, and runs its workflow for a pull request with these changes."""

    def call(text, *changed, binary=WITH_A_GFX950, later=None, source="own/project", **options):
        configure(text)
        generated = tracevet("workflow")
        assert generated.status == 0, generated.err
        configure(later or text)
        event = repository.pull_request(repository.commit(), repository.commit(*changed), source)
        (tmp_path / "bin").mkdir()
        if binary:
            program = tmp_path / "bin/tracevet"
            program.write_text(binary.replace("REAL", shlex.quote(str(tracevet.path))))
            program.chmod(0o755)
        search = f"{tmp_path / 'bin'}:{tracevet.environment['PATH']}"
        environment = {**tracevet.environment, **event, "PATH": search}
        return Run(load(generated.out), repository.path, tmp_path / "run", environment, **options)

    return call


TWO_JOBS = f"""{HEAD}
[ci.jobs]
gpu = {{ paths = ["gpu/**"], command = "true" }}
cpu = {{ paths = ["cpu/**"], command = "false" }}
"""


def test_only_the_planned_jobs_run(start):
    run = start(TWO_JOBS, "gpu/$(touch owned) `touch owned` ${{ 1 }}")
    assert run.results == {
        "plan": "success",
        "gpu": "success",
        "cpu": "skipped",
        "verdict": "success",
    }
    assert "Every planned job passed: gpu" in run.summary.read_text()
    assert not list(run.folder.rglob("owned"))


def test_an_empty_plan_passes(start):
    run = start(TWO_JOBS, "README.md")
    assert run.results == {
        "plan": "success",
        "gpu": "skipped",
        "cpu": "skipped",
        "verdict": "success",
    }


@pytest.mark.parametrize(
    ("forced", "errors"),
    [
        ({"gpu": "failure"}, ["gpu failed"]),
        ({"gpu": "cancelled"}, ["gpu was cancelled"]),
        ({"gpu": "skipped"}, ["gpu was skipped"]),
        ({"gpu": "success"}, ["gpu left no result"]),
        ({"plan": "failure"}, ["there is no plan: its job ended as failure"]),
        ({"plan": "cancelled"}, ["there is no plan: its job ended as cancelled"]),
        ({"plan": "success"}, ["there is no plan: its job ended as success"]),
    ],
)
def test_the_verdict_fails_unless_all_that_was_planned_passed(start, forced, errors):
    run = start(TWO_JOBS, "gpu/a", forced=forced)
    assert (run.results["verdict"], run.errors) == ("failure", errors)
    assert errors[0] in run.summary.read_text()


def test_a_job_that_the_workflow_lacks_fails_the_verdict(start):
    run = start(TWO_JOBS, "gpu/a", later=TWO_JOBS + "g.command = 'true'")
    assert run.errors == ["g is planned but is not in this workflow; run tracevet workflow again"]


def test_a_fork_passes_without_the_jobs_that_it_cannot_run(start):
    run = start(TWO_JOBS.replace('"false"', '"false", secrets = "A"'), "cpu/a", source="a/fork")
    assert (run.results["cpu"], run.results["verdict"]) == ("skipped", "success")


@RUNNERS
def test_what_counts_as_a_result(start, uses):
    run = start(f"""{HEAD}
        [ci.defaults]
        {uses}
        [ci.jobs]
        early.command = "cd /; exit 0; false"
        broken.command = "false; true"
        piped.command = "false | true"
        after = {{ needs = ["broken"], command = "true" }}
        never = {{ setup = "exit 0", command = "true" }}
        silent = {{ results = true, command = "true" }}
        unbuilt = {{ artifacts = ["dist"], command = "true" }}
        [ci.jobs.half]
        matrix.v = ["a/b", "a:b"]
        setup = "[[ ${{{{ matrix.v }}}} == a/b ]] || exit 0"
        command = "true"
        """)
    assert run.errors == [
        "broken failed",
        "piped failed",
        "after was skipped",
        "never left no result",
        "silent left no result",
        "unbuilt failed",
        "half.a_b-2 left no result",
    ]


def test_a_workflow_that_hides_a_failure_leaves_no_result(start):
    run = start(f"{HEAD}[ci.jobs.a]\n{USES}\nwith.continue-on-error = true\ncommand = 'false'")
    assert (run.results["a"], run.errors) == ("success", ["a left no result"])


@RUNNERS
def test_the_wrong_hardware_stops_a_job_before_its_tests(start, uses):
    run = start(f"""{HEAD}
        [ci.jobs.gpu]
        {uses}
        backend = "rocm"
        matrix.arch = ["gfx942", "gfx950"]
        expect_arch = "${{{{ matrix.arch }}}}"
        expect_warp_size = 64
        command = "echo tested on ${{{{ matrix.arch }}}}"
        """)
    assert "called: doctor --backend rocm --expect-arch gfx942 --expect-warp-size 64\n" in run.log
    assert ("tested on gfx950" in run.log, "tested on gfx942" in run.log) == (True, False)
    assert run.errors == ["gpu failed"]


@RUNNERS
def test_variables_secrets_and_setup_reach_the_command(start, uses):
    odd = 'it\'s $HOME `a` "b"'
    run = start(
        f"""{HEAD}
        [ci.defaults]
        {uses}
        env.ODD = {json.dumps(odd)}
        setup = "export SOURCED=yes$UNSET"
        command = 'echo "[$ODD|$SOURCED|${{#KEY}}|$TRACEVET_BACKEND]"'
        [ci.jobs]
        trusted = {{ secrets = ["KEY"], backend = "cpu" }}
        other = {{}}""",
        secrets={"KEY": "hunter2"},
    )
    assert f"[{odd}|yes|7|cpu]\n" in run.log
    assert f"[{odd}|yes|0|]\n" in run.log
    assert "hunter2" not in run.log


@RUNNERS
@pytest.mark.parametrize("builds", ["", USES], ids=["from-plain", "from-reusable"])
def test_each_leg_gets_the_artifacts_of_its_own_build(start, uses, builds):
    run = start(f"""{HEAD}
        [ci.jobs.build]
        {builds}
        matrix.v = ["1", "2"]
        artifacts = ["my dist"]
        command = "mkdir 'my dist'; cd my*; echo echo built ${{{{ matrix.v }}}} >x; chmod +x x"
        [ci.jobs.test]
        {uses}
        needs = ["build"]
        matrix = [{{ gpu = "a", v = "2" }}, {{ gpu = "b", v = "1" }}]
        command = "echo ${{{{ matrix.gpu }}}} $('my dist/x')"
        """)
    assert "a built 2\n" in run.log
    assert "b built 1\n" in run.log
    assert run.results["verdict"] == "success"
    assert not list(run.artifacts.glob("results-test*/build*"))


@RUNNERS
@pytest.mark.parametrize(("status", "verdict"), [("pass", "success"), ("fail", "failure")])
def test_results_are_merged(start, uses, status, verdict):
    run = start(f"""{HEAD}
        [ci.defaults]
        {uses}
        [ci.jobs]
        cuda = {{ backend = "cuda", shards = 2 }}
        rocm = {{ backend = "rocm", env.STATUS = "{status}" }}""")
    assert "--shard 2/2\n" in run.log
    merged = json.loads((run.artifacts / "report/results.json").read_text())["results"]
    assert {(r["backend"], r["status"]) for r in merged} == {("cuda", "pass"), ("rocm", status)}
    assert (run.results["rocm"], run.results["verdict"]) == ("success", verdict)
    assert "gemm" in run.summary.read_text()
    assert (run.folder / "test-results/tracevet.xml").exists() == bool(uses)


def test_with_real_pytorch(start):
    pytest.importorskip("torch")
    run = start(
        f"""{HEAD}
        [ci.jobs.cpu]
        backend = "cpu"
        results = true
        command = 'tracevet run gemm --backend "$TRACEVET_BACKEND" --out "$TRACEVET_OUT"'""",
        binary='#!/bin/sh\nexec REAL "$@"',
    )
    assert set(run.results.values()) == {"success"}, run.log
    merged = json.loads((run.artifacts / "report/results.json").read_text())["results"]
    assert [(result["scenario"], result["status"]) for result in merged] == [("gemm", "pass")]


def test_the_planning_job_installs_a_wheel(start, repository, tracevet):
    name = "tracevet-0.1-py3-none-any.whl"
    with zipfile.ZipFile(repository.path / name, "w") as wheel:
        script = zipfile.ZipInfo("tracevet-0.1.data/scripts/tracevet")
        script.external_attr = 0o100755 << 16
        wheel.writestr(script, f'#!/bin/sh\necho from the wheel\nexec "{tracevet.path}" "$@"')
        info = "tracevet-0.1.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: tracevet\nVersion: 0.1\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    tracevet.environment["PIP_NO_INDEX"] = "1"
    install = f"install = '{name}'\nbefore_install = 'echo first'"
    run = start(TWO_JOBS.replace("install = false", install), "README.md", binary=None)
    assert run.results["plan"] == "success", run.log
    assert run.log.index("first\n") < run.log.index("from the wheel\n")
