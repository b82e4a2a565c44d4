"""`integrate` loses no text of the user's, whenever it is killed, and gives no secret away."""

import contextlib
import os
import shutil
import subprocess
import time

import pytest

import planted
from hosts import commit, git

CONVERT = "sed -i 's/^/hip /' main.txt notes.txt third_party/lib/*.txt"
# The pause lets the clock tick, by which tracevet tells this step's changes from later ones.
STOP = 'if [ "$STOP" = {} ]; then sleep 0.2; touch "$JOURNAL"; sleep 600; fi'
STEPS = ["setup", "before-prepare", "mid-prepare", "build", "install", "probe"]


@pytest.fixture
def working(project):
    """Has uncommitted work in both checkouts, and a recipe that can hang at any step."""
    commit(project.candidate, {"clean.txt": "clean\n"})
    (project.host / "notes.txt").write_text("host work\n")
    (project.candidate / "source.txt").write_text("candidate work\n")
    (project.candidate / "new.txt").write_text("untracked work\n")
    (project.root / "setup.sh").write_text(STOP.format("setup"))
    python = project.root / "python"
    python.write_text(f"#!/bin/sh\n{STOP.format('probe')}\n")
    python.chmod(0o755)
    project.recipe = {
        "setup": "setup.sh",
        "python": str(python),
        "prepare": [STOP.format("before-prepare"), f"{CONVERT}; {STOP.format('mid-prepare')}"],
        "build": f'echo built | tee "$TRACEVET_ARTIFACTS/wheel"; {STOP.format("build")}',
        "install": STOP.format("install"),
    }
    project.configure(**project.recipe)
    return project


@contextlib.contextmanager
def stopped_at(project, step):
    """Kills tracevet on leaving."""
    with subprocess.Popen(
        [project.tracevet.path, "integrate", "--backend", "cpu"],
        cwd=project.root,
        env={**os.environ, **project.environment, "STOP": step, "TMPDIR": str(project.root)},
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            while not project.journal.exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield process
        finally:
            process.kill()


def kill_at(project, step):
    with stopped_at(project, step):
        pass


def texts(project):
    files = [*project.host.glob("*.txt"), *project.candidate.glob("*.txt")]
    return {file.name: file.read_text() for file in files}


def kept_texts(project):
    """In the checkouts, or among the displaced copies."""
    folders = [folder / ".git/tracevet/displaced" for folder in (project.host, project.candidate)]
    copies = [file.read_text() for folder in folders for file in folder.glob("*")]
    return {*copies, *texts(project).values()}


def test_what_preparing_rewrote_in_the_candidate_is_put_back(working):
    before = texts(working)
    working.configure(prepare=CONVERT, build='cat third_party/lib/*.txt >> "$JOURNAL"')
    assert working.build().status == 0
    assert working.noted() == ["hip clean", "hip untracked work", "hip candidate work"]
    assert texts(working) == before
    assert working.build().json["steps"][-1]["status"] == "reused"

    working.configure(prepare=f"{CONVERT}; rm third_party/lib/new.txt; false")
    assert working.build().status == 2
    assert texts(working) == before


@pytest.mark.parametrize("step", STEPS)
def test_a_kill_at_any_step_is_undone(working, step):
    before = working.state(), texts(working)
    kill_at(working, step)
    done = working.build()
    assert done.status == 0, done.err
    assert (working.state(), texts(working)) == before


@pytest.mark.parametrize("step", STEPS)
def test_edits_after_a_kill_at_any_step_are_kept(working, step):
    commit(working.host, {"untouched.txt": "untouched\n", "notes.txt": "notes\n"})
    (working.host / "notes.txt").write_text("host work\n")
    before = texts(working)
    kill_at(working, step)
    edited = [working.host / name for name in ("notes.txt", "untouched.txt", "created.txt")]
    edited += [working.candidate / name for name in ("clean.txt", "new.txt")]
    for file in edited:
        file.write_text(f"a day of work on {file.name}\n")
    wanted = before | {file.name: file.read_text() for file in edited}

    for _ in range(2):
        done = working.build("--rebuild")
        assert done.status == 0, done.err
        assert texts(working) == wanted
        assert not working.submodule.is_symlink()
        if STEPS.index(step) >= STEPS.index("mid-prepare"):
            assert {"host work\n", "untracked work\n"} <= kept_texts(working)


def test_a_finished_command_is_undone_however_soon_the_kill_comes(working):
    before = texts(working)
    working.configure(prepare=[CONVERT, "kill -KILL $PPID"])
    assert working.build(env={"TMPDIR": str(working.root)}).status < 0
    working.configure()
    assert working.build().status == 0
    assert texts(working) == before


def test_an_edit_to_a_converted_file_during_the_build_is_left_and_told(working):
    with stopped_at(working, "build") as process:
        (working.candidate / "source.txt").write_text("hip candidate work\nmore\n")
        process.terminate()
        process.wait()
    assert texts(working)["source.txt"] == "hip candidate work\nmore\n"
    assert texts(working)["clean.txt"] == "clean\n"
    assert "candidate work\n" in kept_texts(working)

    working.configure(prepare=CONVERT, build="echo more >> main.txt")
    assert "main.txt' as it is, since it may have been edited" in working.build().err


def test_the_candidate_is_put_back_though_the_killed_clone_is_gone(working):
    before = texts(working)
    working.configure(**working.recipe, repository="the host", work="work")
    kill_at(working, "build")
    assert texts(working) != before
    shutil.rmtree(working.root / "work")
    working.configure()
    assert working.build().status == 0
    assert working.noted() == ["candidate work"]
    assert texts(working) == before


def test_an_edit_in_the_clone_is_copied_before_the_reset(project):
    project.configure(repository="the host", work="work")
    assert project.build().status == 0
    (project.root / "work/cpu/main.txt").write_text("debugging\n")
    assert "displaced" in project.build("--rebuild").err
    (copy,) = (project.root / "work/cpu/.git/tracevet/displaced").iterdir()
    assert copy.read_text() == "debugging\n"


@pytest.mark.parametrize("has_lists", [True, False], ids=["listed", "first-release"])
def test_a_users_file_among_the_logs_or_artifacts_stays(project, has_lists):
    project.configure(build='touch "$TRACEVET_ARTIFACTS/$WHEEL"')
    out = project.root / "tracevet-out"
    assert project.build(env={"WHEEL": "old.whl"}).status == 0
    for hidden in [] if has_lists else list(out.rglob(".tracevet-files")):
        hidden.unlink()
    mine = [out / "steps/why-it-failed.log", out / "artifacts/mine.whl"]
    for file in mine:
        file.write_text("mine")
    assert project.build("--rebuild").refused("mine.whl", "in the way")
    mine.pop().unlink()
    assert project.build("--rebuild", env={"WHEEL": "new.whl"}).status == 0
    assert [file.name for file in out.glob("artifacts/*.whl")] == ["new.whl"]
    assert mine[0].read_text() == "mine"


def test_a_source_is_no_output(project):
    project.configure()
    assert "is an input" in project.build("--format", "html=candidate/source.txt").err
    assert (project.candidate / "source.txt").read_text() == "changed\n"


@pytest.mark.parametrize("option", ["--dry-run", "--rebuild"])
def test_no_secret_of_the_settings_or_the_shell_leaves(project, option):
    # git itself turns the address into the local host's, so nothing is contacted.
    url = f"https://bot:{planted.TOKEN}@example.invalid/host.git"
    clean_url = "https://example.invalid/host.git"
    git(project.root, "config", "-f", "gitconfig", f"url.{project.host}.insteadOf", clean_url)
    git(project.host, "rm", "third_party/other")
    commit(project.host, {})
    (project.root / "setup.sh").write_text(
        "export VAULT_SECRET=$(echo detnalp | rev)FromSetUp; echo $VAULT_SECRET"
    )
    project.configure(
        f"environment = {{ UPLOAD_TOKEN = '''{planted.AWKWARD}''', JOBS = 'eight' }}",
        repository=url,
        work="work",
        setup="setup.sh",
        build='env; set -x; echo "$UPLOAD_TOKEN" "$HF_TOKEN" "$VAULT_SECRET" >&2; false',
    )
    shell = {"HF_TOKEN": "plantedInTheShell", "GIT_CONFIG_GLOBAL": str(project.root / "gitconfig")}
    done = project.tracevet(
        *("integrate", "--backend=rocm", "--only=build", option, *planted.into("tracevet-out")),
        env={**shell, "GIT_ALLOW_PROTOCOL": "file"},
    )
    out = project.root / "tracevet-out"
    if option == "--dry-run":
        assert planted.leaks(done, out) == []
        shown = done.out
    else:
        assert "the build step failed" in done.err
        assert planted.leaks(done, out, project.root / "work") == []
        shown = next(out.glob("steps/*-build.log")).read_text()
    assert all(word in shown for word in ("USE_ROCM=1", "JOBS=eight", "@example.invalid/"))


def test_no_secret_leaves_through_a_failing_upstream_test(tracevet, tmp_path):
    (tmp_path / "t").mkdir()
    source = """import os, subprocess
def test_child(): subprocess.check_output("false", env=os.environ.copy())
def test_key(): os.environ["NOT_SET"]
def test_value(): assert os.environ["DB_PASSWORD"] == os.environ["HF_TOKEN"] * 9
def test_own(): raise OSError("https://me:" + "detnalp"[::-1] + "*Own@example.invalid/ is down")
def test_crash(capfd):
    with capfd.disabled():
        print(os.environ, flush=True)
        os.abort()
"""
    (tmp_path / "t/test_x.py").write_text(source)
    shell = {"HF_TOKEN": planted.TOKEN, "DB_PASSWORD": planted.AWKWARD, "USE_ROCM": "1"}
    words = ["upstream", "t", "--backend=cpu", "--out=out", *planted.into("out")]
    done = tracevet(*words, env={**shell, "PYTEST_ADDOPTS": "--showlocals"})
    assert done.status == 1, done.err
    assert planted.leaks(done, tmp_path / "out") == []
    assert "'USE_ROCM': '1'" in (tmp_path / "out/report.json").read_text() + "".join(
        log.read_text() for log in tmp_path.rglob("worker-*.log")
    )


@pytest.mark.parametrize("name", ["candidate/new.txt", "the host/notes.txt", "loose/a.cpp"])
def test_uncommitted_work_is_no_output(working, name):
    (working.root / "loose").mkdir()
    (working.root / "loose/a.cpp").write_text("outside git\n")
    working.configure(build="true", candidate="loose" if "loose" in name else "candidate")
    before = (working.root / name).read_text()
    for options in (["--dry-run"], []):
        assert "is an input" in working.build(f"--format=markdown={name}", *options).err
        assert (working.root / name).read_text() == before


def test_an_earlier_report_in_the_candidate_is_replaced(project):
    project.configure()
    for options in (["--dry-run"], [], []):
        done = project.build(*planted.into(project.candidate), *options)
        assert done.status == 0, done.err


@pytest.mark.parametrize("ending", ["true", "sleep 0.2; kill -KILL $PPID"])
def test_what_preparing_staged_is_put_back(working, ending):
    (working.host / "main.txt").write_text("staged work\n")
    git(working.host, "add", "main.txt")

    def state():
        indexes = [git(each, "ls-files", "--stage") for each in (working.host, working.candidate)]
        return working.state(), texts(working), indexes

    before = state()
    stage = "git add main.txt notes.txt; git -C third_party/lib add --all"
    working.configure(prepare=f"{CONVERT}; {stage}; {ending}")
    told = working.build(env={"TMPDIR": str(working.root)}).err
    working.configure()
    assert "unstaged what preparing staged" in told + working.build().err
    assert state() == before


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_overlooks_is_put_back(working, mark):
    git(working.candidate, "update-index", mark, "source.txt")
    before = texts(working)
    working.configure(prepare=CONVERT)
    assert working.build().status == 0
    assert texts(working) == before
