"""Runs generated workflows under act, from the planning job to the verdict."""

import json
import zipfile

import pytest

from act import TOKEN, V2, V3

HEAD = """
[ci]
install = false
on = { pull_request = true, branches = ["**"] }
"""
USES = f'uses = "{V3}"'
RUNNERS = pytest.mark.parametrize("uses", ["", USES], ids=["plain", "reusable"])


@pytest.fixture
def start(tracevet, configure, propose, run_workflow):
    """Runs the settings' workflow, after any `edit`, for a pull request with these changes."""

    def call(text, *changed, later=None, edit=("", ""), source="own/project", **options):
        configure(text)
        generated = tracevet("workflow")
        assert generated.status == 0, generated.err
        assert edit[0] in generated.out
        configure(later or text)
        return run_workflow(
            generated.out.replace(*edit), propose(*changed, source=source), **options
        )

    return call


TWO_JOBS = f"""{HEAD}
[ci.jobs]
gpu = {{ paths = ["gpu/**"], command = "true" }}
cpu = {{ paths = ["cpu/**"], command = "false" }}
"""


def test_only_the_planned_jobs_run(start, tmp_path):
    run = start(TWO_JOBS, "gpu/$(cd; touch owned) `cd; touch owned` ${{ 1 }}")
    assert run.results == {
        "plan": "success",
        "gpu": "success",
        "cpu": "skipped",
        "verdict": "success",
    }
    assert "Every planned job passed: gpu" in run.summary
    assert not list(tmp_path.rglob("owned"))


def test_an_empty_plan_passes(start):
    run = start(TWO_JOBS, "README.md")
    assert run.results == {
        "plan": "success",
        "gpu": "skipped",
        "cpu": "skipped",
        "verdict": "success",
    }


@pytest.mark.parametrize(
    ("edit", "error"),
    [
        # act can cancel no job.
        (("${{ needs.gpu.result }}", "cancelled"), "gpu was cancelled"),
        (("run: tracevet plan", "run: exit 1"), "there is no plan: its job ended as failure"),
        (("run: tracevet plan", "run: exit 0"), "there is no plan: its job ended as success"),
    ],
)
def test_the_verdict_fails_unless_all_that_was_planned_passed(start, edit, error):
    run = start(TWO_JOBS, "gpu/a", edit=edit)
    assert (run.results["verdict"], run.errors) == ("failure", [error])
    assert error in run.summary


def test_a_job_that_the_workflow_lacks_fails_the_verdict(start):
    run = start(TWO_JOBS, "gpu/a", later=TWO_JOBS + "g.command = 'true'")
    assert run.errors == ["g is planned but is not in this workflow; run tracevet workflow again"]


def test_a_fork_passes_without_the_jobs_that_it_cannot_run(start):
    run = start(TWO_JOBS.replace('"false"', '"false", secrets = "A"'), "cpu/a", source="a/fork")
    assert (run.results["cpu"], run.results["verdict"]) == ("skipped", "success")


@RUNNERS
def test_what_counts_as_a_result(start, uses):
    run = start(
        f"""{HEAD}
        [ci.defaults]
        {uses}
        [ci.jobs]
        early.command = "cd /; exit 0; false"
        broken.command = "false; true"
        piped.command = "false | true"
        after = {{ needs = ["broken"], command = "true" }}
        never = {{ setup = "exit 0", command = "true" }}
        silent = {{ results = true, command = "true" }}
        untested = {{ junit = true, command = "true" }}
        unbuilt = {{ artifacts = ["dist"], command = "true" }}
        [ci.jobs.half]
        matrix.v = ["a/b", "a:b"]
        setup = "[[ ${{{{ matrix.v }}}} == a/b ]] || exit 0"
        command = "true"
        """,
        inline=True,
    )
    assert run.errors == [
        "broken failed",
        "piped failed",
        "after was skipped",
        "never left no result",
        "silent left no result",
        "untested left no result",
        "unbuilt failed",
        "half.a_b-2 left no result",
    ]


def test_a_workflow_that_hides_a_failure_leaves_no_result(start):
    run = start(f"{HEAD}[ci.jobs.a]\n{USES}\nwith.continue-on-error = true\ncommand = 'false'")
    assert (run.results["a"], run.errors) == ("success", ["a left no result"])


@RUNNERS
def test_the_wrong_hardware_stops_a_job_before_its_tests(start, uses):
    run = start(
        f"""{HEAD}
        [ci.jobs.gpu]
        {uses}
        backend = "rocm"
        matrix.arch = ["gfx942", "gfx950"]
        expect_arch = "${{{{ matrix.arch }}}}"
        expect_warp_size = 64
        command = "echo tested on ${{{{ matrix.arch }}}}"
        """,
        inline=True,
    )
    assert "called: doctor --backend rocm --expect-arch gfx942 --expect-warp-size 64\n" in run.log
    assert ("tested on gfx950" in run.log, "tested on gfx942" in run.log) == (True, False)
    assert run.errors == ["gpu failed"]


@pytest.mark.parametrize("uses", ["", V2, V3], ids=["plain", "v2", "v3"])
def test_variables_secrets_and_setup_reach_the_command(start, uses):
    odd = 'it\'s $HOME `a` "b"'
    run = start(
        f"""{HEAD}
        [ci.defaults]
        uses = "{uses}"
        env.ODD = {json.dumps(odd)}
        setup = "export SOURCED=yes$UNSET"
        command = '''
          echo "[$ODD|$SOURCED|$TRACEVET_BACKEND]"
          echo "$KEY|$hf_token|$GITHUB_TOKEN|$OTHER$SECRET_OTHER" >"$TRACEVET_OUT/seen"'''
        [ci.jobs]
        trusted = {{ secrets = ["KEY", "hf_token", "GITHUB_TOKEN"], backend = "cpu" }}
        token.secrets = "GITHUB_TOKEN"
        other = {{}}""",
        secrets={"KEY": "hunter2", "HF_TOKEN": "hunter3", "OTHER": "hunter4"},
    )
    assert f"[{odd}|yes|cpu]\n" in run.log
    assert f"[{odd}|yes|]\n" in run.log
    assert {path.parts[-3]: path.read_text() for path in run.artifacts.glob("*/*/out/seen")} == {
        "trusted": f"hunter2|hunter3|{TOKEN}|\n",
        "token": f"||{TOKEN}|\n",
        "other": "|||\n",
    }
    assert "***" not in run.log  # Which is how act shows a secret.


@RUNNERS
def test_a_job_gets_the_history_that_it_asks_for(start, uses):
    run = start(f"""{HEAD}
        [ci.defaults]
        {uses}
        command = 'echo "$NAME has $(git rev-list --count HEAD)"'
        [ci.jobs]
        shallow.env.NAME = "shallow"
        deep = {{ env.NAME = "deep", fetch_depth = 0 }}""")
    assert "shallow has 1\n" in run.log
    assert "deep has 2\n" in run.log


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
    run = start(
        f"""{HEAD}
        [ci.defaults]
        {uses}
        [ci.jobs]
        cuda = {{ backend = "cuda", shards = 2 }}
        rocm = {{ backend = "rocm", env.HIDE_FAILURE = 1 }}""",
        "break-rocm" if status == "fail" else "a.cpp",
    )
    assert "--shard 2/2\n" in run.log
    merged = run.report["results"]
    assert {(r["backend"], r["status"]) for r in merged} == {("cuda", "pass"), ("rocm", status)}
    assert (run.results["rocm"], run.results["verdict"]) == ("success", verdict)
    assert "gemm" in run.summary
    assert (run.test_results / "tracevet.xml").exists() == bool(uses)


def test_with_real_pytorch(start):
    pytest.importorskip("torch")
    run = start(
        f"""{HEAD}
        [ci.jobs.cpu]
        backend = "cpu"
        results = true
        junit = true
        command = '''tracevet run gemm --backend "$TRACEVET_BACKEND" --out "$TRACEVET_OUT" \\
          --format junit="$TRACEVET_OUT/own.xml"'''""",
        programs={"tracevet": 'exec REAL "$@"'},
    )
    assert set(run.results.values()) == {"success"}, run.log
    merged = [(each["scenario"], each["status"]) for each in run.report["results"]]
    assert merged == [("gemm", "pass")]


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
    install = f"install = '{name}'\nbefore_install = 'echo first'"
    run = start(
        TWO_JOBS.replace("install = false", install), "README.md", programs={"tracevet": None}
    )
    assert run.results["plan"] == "success", run.log
    assert run.log.index("first\n") < run.log.index("from the wheel\n")
