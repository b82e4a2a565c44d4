"""Runs the committed workflows of the examples, and this repository's own, under act."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# What would install something only says so.
INSTALLERS = {
    **{name: f'echo "{name} $*"' for name in ("conda", "pip", "sudo")},
    "python3": f"""
        case $2 in
          venv) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" ;;
          pip) echo "${{*:2}}" ;;
          *) exec {shlex.quote(sys.executable)} "$@" ;;
        esac""",
}


@pytest.fixture
def project(repository, propose, run_workflow):
    """Sets up a project with the user's `scripts`. Gives a function that opens a pull request."""

    def set_up(folder, scripts):
        shutil.copy(ROOT / folder / "tracevet.toml", repository.path)
        for name, text in scripts.items():
            (repository.path / name).parent.mkdir(parents=True, exist_ok=True)
            (repository.path / name).write_text(f"#!/bin/bash\n{text}\n")
            (repository.path / name).chmod(0o755)
        (workflow,) = (ROOT / folder / ".github/workflows").iterdir()

        def open_pull_request(*changed, source="own/project", sender="someone", **options):
            event = propose(*changed, source=source, sender={"login": sender})
            return run_workflow(workflow.read_text(), event, INSTALLERS, **options)

        return open_pull_request

    return set_up


def is_green(run):
    return (run.results["verdict"], run.errors) == ("success", [])


def is_red(run, *errors):
    return (run.results["verdict"], run.errors) == ("failure", list(errors))


def statuses(run):
    return {each["backend"]: each["status"] for each in run.report["results"]}


class TestProfilerMatrix:
    ORDINARY = frozenset({"simulated", "unit-tests", "cpu"})
    COLUMNS = ("soft", "cuda-sim", "rocm-sim", "xpu-sim", "cpu", "junit")
    VENDORS = tuple(f"libkineto/src/{name}" for name in ("Cupti.h", "Roc.h", "plugin/xpupti/a.h"))

    @pytest.fixture
    def change(self, project):
        scripts = {
            ".ci/activate.sh": "",
            ".ci/unit-tests.sh": 'ctest "$@"',
            "CTestTestfile.cmake": "add_test(Config.Parses test ! -e break-unit-test)",
        }
        return project("examples/profiler-matrix", scripts)

    def test_shared_code_takes_no_gpu(self, change):
        run = change("libkineto/src/Config.cpp")
        assert (run.ran, is_green(run)) == (self.ORDINARY, True), run.log
        assert statuses(run) == dict.fromkeys(self.COLUMNS, "pass")
        page = (run.artifacts / "report/report.html").read_text()
        assert all(name in page and name in run.summary for name in ("gemm", "Config.Parses"))

    def test_a_vendors_code_takes_its_gpu(self, change):
        run = change(*self.VENDORS)
        assert run.ran - self.ORDINARY == {"cuda", "rocm-build", "rocm", "xpu"}
        assert is_green(run), run.log
        assert statuses(run).keys() == {*self.COLUMNS, "cuda", "rocm", "xpu"}

    def test_docs_only(self, change):
        run = change("libkineto/README.md")
        assert (run.ran, is_green(run)) == (set(), True)

    def test_a_fork_gets_every_simulated_back_end(self, change):
        run = change(*self.VENDORS, source="stranger/project")
        assert (run.ran - self.ORDINARY, is_green(run)) == ({"cuda"}, True)
        assert statuses(run).keys() == {*self.COLUMNS, "cuda"}

    def test_failing_legs(self, change):
        run = change("break-rocm-sim", "break-unit-test", inline=True)
        assert is_red(run, "simulated failed", "unit-tests failed")
        failed = {"rocm-sim": "fail", "junit": "fail"}
        assert statuses(run) == dict.fromkeys(self.COLUMNS, "pass") | failed

    @pytest.mark.parametrize("leg", ["simulated.soft-almalinux-builder_cpu", "unit-tests"])
    def test_a_lost_result(self, change, leg):
        run = change("libkineto/src/Config.cpp", lost=f"results-{leg}")
        assert is_red(run, f"{leg} left no result")
        assert [leg in gap["reason"] for gap in run.report["missing"]] == [True]
        assert len(statuses(run)) == len(self.COLUMNS) - 1


class TestRocm:
    BOTH = frozenset({"aoti-gfx950", "voxtral-gfx950"})

    @pytest.fixture
    def change(self, project):
        scripts = {
            ".ci/scripts/test-rocm-aoti.sh": "[[ ! -e backends/cuda/broken ]]",
            ".ci/scripts/test-rocm-voxtral.sh": 'echo "$ROCM_VERSION with ${#EXECUTORCH_HF_TOKEN}"',
        }
        return project("examples/rocm-aoti", scripts)

    def test_a_pull_request(self, change):
        run = change(".github/workflows/rocm.yml", secrets={"EXECUTORCH_HF_TOKEN": "hunter2"})
        assert (run.ran, is_green(run)) == (self.BOTH, True), run.log
        assert "7.2 with 7\n" in run.log

    def test_docs_only(self, change):
        run = change("backends/cuda/README.md")
        assert (run.ran, is_green(run)) == (set(), True)

    def test_a_fork(self, change):
        run = change("CMakeLists.txt", source="stranger/project")
        assert (run.ran, is_green(run)) == (set(), True)
        assert "OIDC token" in run.summary

    def test_dependabot(self, change):
        run = change("CMakeLists.txt", sender="dependabot[bot]")
        assert (run.ran, is_green(run)) == ({"aoti-gfx950"}, True)

    def test_a_failing_leg(self, change):
        run = change("backends/cuda/broken", inline=True)
        assert (run.ran, is_red(run, "aoti-gfx950 failed")) == (self.BOTH, True)

    def test_a_lost_result(self, change):
        run = change("CMakeLists.txt", lost="results-aoti-gfx950.7.2")
        assert is_red(run, "aoti-gfx950.7.2 left no result")


class TestOurOwn:
    @pytest.fixture
    def change(self, project):
        script = (ROOT / ".ci/run").read_text()
        return project(".", {".ci/run": script, "dev": 'echo "dev $1"; [[ ! -e break-$1 ]]'})

    @pytest.mark.parametrize(
        ("changed", "source"),
        [("src/a.cpp", "own/project"), ("docs/a.md", "own/project"), ("dev.txt", "a/fork")],
    )
    def test_every_change_runs_the_ci_script(self, change, changed, source):
        run = change(changed, source=source)
        assert (run.ran, is_green(run)) == ({"test"}, True), run.log
        assert "dev test\ndev lint\n" in run.log

    def test_a_failing_leg(self, change):
        assert is_red(change("break-lint"), "test failed")

    def test_a_lost_result(self, change):
        assert is_red(change("src/a.cpp", lost="results-test"), "test left no result")
