"""What each command of ./dev does, and what a second call skips."""

import os
import shutil
import subprocess

import pytest


def lender(machine):
    path = machine.folder / "other/bin/python"
    path.parent.mkdir(parents=True)
    return shutil.copy(machine.folder / "store/python3", path)


def test_build_fills_the_venv_and_a_second_call_skips_each_step(machine):
    assert machine.dev("build").returncode == 0
    assert machine.calls("pip install", "torch==2.14.1")
    for name in ("tracevet", "python", "actionlint"):
        assert (machine.checkout / ".venv/bin" / name).is_file()

    assert machine.dev("build").returncode == 0
    assert machine.calls("-m venv") == machine.calls("-m pip") == machine.calls("--fresh") == []
    assert machine.calls("cmake --build")


def test_pytorch_is_downloaded_while_the_binary_is_compiled(machine):
    """Each waits at a pipe for the other."""
    os.mkfifo(machine.folder / "meeting")
    for program, line in [("python3", "*torch==* ]] || : >"), ("cmake", "--build* ]] || : <")]:
        with (machine.folder / "bin" / program).open("a") as script:
            script.write(f'[[ $* != {line}"$MACHINE/meeting"\n')
    assert machine.dev("build").returncode == 0
    assert machine.calls("torch==")


def test_a_changed_input_repeats_its_step_alone(machine):
    machine.dev("build")
    with (machine.checkout / "pyproject.toml").open("a") as file:
        file.write("# changed\n")
    machine.dev("build")
    (install,) = machine.calls("pip install")
    assert "--editable" in install


def test_a_failed_download_is_status_2_and_is_tried_again(machine):
    done = machine.dev("run", FAIL="python -m pip *torch==*")
    assert done.returncode == 2
    assert "--python" in done.stderr
    assert machine.dev("run").returncode == 0
    assert machine.calls("pip install", "torch==")


def test_a_failed_build_runs_no_stale_binary(machine):
    machine.dev("run")
    done = machine.dev("run", FAIL="cmake --build *")
    assert (done.returncode, done.stdout) == (2, "")


def test_run_keeps_the_callers_folder_arguments_output_and_status(machine):
    done = machine.dev("run", "gemm", "--out", "here", cwd=machine.folder, VERDICT="1")
    assert (done.returncode, done.stdout) == (1, f"ran in {machine.folder}\n")
    assert machine.calls("tracevet run") == ["tracevet run gemm --out here"]


def test_run_with_a_python_installs_nothing(machine):
    python = lender(machine)
    done = machine.dev("run", "--python", "other/bin/python", "gemm", cwd=machine.folder)
    assert done.returncode == 0
    assert machine.calls("tracevet run") == [f"tracevet run --python {python} gemm"]
    assert machine.calls("-m pip") == []
    assert not (machine.checkout / ".venv").exists()


def test_a_borrowed_python_is_remembered_and_pytorch_is_not_downloaded(machine):
    assert machine.dev("build", f"--python={lender(machine)}").returncode == 0
    assert machine.calls("borrow.py")
    assert machine.calls("torch==") == []

    assert machine.dev("test").returncode == 0
    assert machine.calls("torch==") == machine.calls("-m venv") == []


def test_a_python_without_pytorch_costs_no_venv(machine):
    machine.dev("build")
    done = machine.dev("build", "--python", lender(machine), FAIL="*import torch")
    assert done.returncode == 2
    assert "cannot import torch" in done.stderr
    assert (machine.checkout / ".venv/bin/tracevet").exists()


def test_a_venv_that_somebody_else_made_is_never_removed(machine):
    (machine.checkout / ".venv").mkdir()
    (machine.checkout / ".venv/precious").touch()
    done = machine.dev("build", "--python", lender(machine))
    assert done.returncode == 2
    assert (machine.checkout / ".venv/precious").exists()


@pytest.mark.parametrize("failing", ["ctest *", "python -m pytest *"])
def test_both_test_runners_run_and_either_can_fail(machine, failing):
    assert machine.dev("test", "-k", "gemm", FAIL=failing).returncode == 1
    assert machine.calls("ctest")
    assert machine.calls("-m pytest", "-k gemm")


def test_every_linter_runs_though_one_fails(machine):
    for name in ("tests/a_test.cpp", "python/a.py"):
        (machine.checkout / name).parent.mkdir()
        (machine.checkout / name).touch()
    subprocess.run(["git", "init", "--quiet", machine.checkout], check=True)

    done = machine.dev("lint", FAIL="clang-format --dry-run *")
    assert done.returncode == 1
    assert done.stderr.endswith("lint failed: clang-format\n")
    assert machine.calls("tidy.py", "tests/a_test.cpp")
    for linter in ("ruff check", "ruff format", "mypy", "shellcheck"):
        assert machine.calls(linter)

    assert machine.dev("lint", "a.py", cwd=machine.checkout / "python").returncode == 0
    assert machine.calls("ruff check") == ["python -m ruff check --quiet python/a.py"]
    assert machine.calls("tidy.py") == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "Usage"),
        (["bulid"], "no command 'bulid'"),
        (["build", "--python"], "--python needs"),
        (["run", "--python", "absent"], "'absent' is not a program"),
        (["build", "extra"], "takes no arguments"),
        (["fuzz", "soon"], "number of seconds"),
    ],
)
def test_bad_usage_is_status_2(machine, arguments, complaint):
    done = machine.dev(*arguments)
    assert done.returncode == 2
    assert complaint in done.stderr
    assert machine.calls("-m pip") == machine.calls("--build") == []


@pytest.mark.parametrize("arguments", [["--help"], ["lint", "-h"], ["test", "--help"]])
def test_help_sets_nothing_up(machine, arguments):
    done = machine.dev(*arguments)
    assert done.returncode == 0
    assert done.stdout.startswith("Usage")
    assert machine.calls() == []
