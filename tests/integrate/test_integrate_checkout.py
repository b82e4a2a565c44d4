"""The source route on a user's own checkout, which must always be put back."""

import json
import signal

import pytest

from hosts import HANG, commit, git, hanging_build, is_running, wait_until


def test_builds_the_candidate_and_puts_the_checkout_back(project):
    project.configure(prepare='readlink third_party/lib >> "$JOURNAL"')
    before = project.state()
    done = project.build()
    assert done.status == 0, done.err
    assert project.noted() == [str(project.candidate), "changed"]
    assert project.state() == before

    saved = json.loads((project.root / "tracevet-out/results.json").read_text())
    assert saved == done.json
    assert saved["complete"]
    assert [step["name"] for step in saved["steps"]] == ["swap", "prepare", "build"]
    assert all(step["status"] == "done" and step["duration_ns"] > 0 for step in saved["steps"])
    assert saved["facts"]["kineto"]["commit"] == git(project.candidate, "rev-parse", "HEAD")
    assert saved["facts"]["kineto"]["host_commit"] == git(project.host, "rev-parse", "HEAD")
    assert "holds no result" in project.tracevet("report", "tracevet-out").out


def test_a_failed_build_is_logged_and_undone(project):
    project.configure(build=["echo no such header; false | true", 'echo later >> "$JOURNAL"'])
    before = project.state()
    done = project.build()
    assert done.status == 2
    assert "the build step failed" in done.err
    assert "| no such header" in done.err
    assert project.noted() == []
    assert project.state() == before

    saved = json.loads((project.root / "tracevet-out/results.json").read_text())
    assert not saved["complete"]
    assert saved["steps"][-1]["status"] == "failed"
    assert (project.root / saved["steps"][-1]["log"]).read_text() == "no such header\n"
    assert project.tracevet("report", "tracevet-out").status != 0


def test_what_preparing_rewrote_is_put_back_with_the_users_own_edits(project):
    (project.host / "notes.txt").write_text("the user's edit\n")
    rewrite = "sed -i 's/^/hip /' main.txt notes.txt third_party/other/other.txt; rm .gitignore"
    project.configure(prepare=rewrite, build='cat main.txt notes.txt >> "$JOURNAL"')
    before = project.state()
    assert project.build().status == 0
    assert project.noted() == ["hip one", "hip the user's edit"]
    assert project.state() == before
    assert project.build().json["steps"][-1]["status"] == "reused"


def test_an_edit_during_the_build_is_left_alone(project):
    project.configure(prepare="echo hip > main.txt", build="echo meanwhile > notes.txt")
    assert project.build().status == 0
    assert (project.host / "main.txt").read_text() == "one\n"
    assert (project.host / "notes.txt").read_text() == "meanwhile\n"


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_build_is_undone(project, request_to_stop):
    project.configure(prepare="echo hip > main.txt", build=HANG)
    before = project.state()
    with hanging_build(project) as (process, compiler):
        assert project.submodule.is_symlink()
        assert project.build("--out", "second").refused("another run")
        process.send_signal(request_to_stop)
        assert process.wait() == -request_to_stop
    assert not is_running(compiler)
    assert project.state() == before


def test_the_next_start_undoes_a_killed_run(project):
    project.configure(prepare=["echo hip > main.txt", HANG])
    before = project.state()
    with hanging_build(project) as (process, compiler):
        process.kill()
    wait_until(lambda: not is_running(compiler))
    assert project.build("--dry-run").json["steps"][0]["name"] == "restore"
    assert project.submodule.is_symlink()

    project.configure(submodule="third_party/other", build="false")
    assert "restored" in project.build().err
    assert project.state() == before


def edit(project):
    (project.submodule / "source.txt").write_text("edited\n")


def add(project):
    (project.submodule / "new.txt").write_text("new\n")


def advance(project):
    commit(project.submodule, {"source.txt": "committed\n"})


@pytest.mark.parametrize(
    ("change", "sign"), [(edit, "source.txt"), (add, "new.txt"), (advance, "the host records")]
)
def test_a_submodule_with_local_changes_is_refused(project, change, sign):
    project.configure()
    change(project)
    before = project.state()
    assert project.build().refused("local changes", sign)
    assert project.build("--dry-run").refused("local changes")
    assert project.state() == before


@pytest.mark.parametrize(
    "keys",
    [
        {"candidate": "."},
        {"candidate": "the host/third_party"},
        {"repository": "the host", "work": "candidate/work"},
        {"repository": "the host", "work": "link/work"},
    ],
)
def test_a_symlink_cycle_is_refused(project, keys):
    (project.root / "link").symlink_to(project.candidate)
    project.configure(**keys)
    assert project.build().refused("symlink cycle")
    assert not (project.candidate / "work").exists()


def test_a_dry_run_lists_the_steps_and_writes_nothing(project):
    project.configure(repository="the host", prepare="convert", tests=["test"], install="unpack")
    before = sorted(project.root.rglob("*"))
    steps = project.integrate("--dry-run", backend="rocm").json["steps"]
    names = ["export", "fetch", "swap", "prepare", "build", "install", "tests", "suite"]
    assert [(step["name"], step["status"]) for step in steps] == [(n, "planned") for n in names]
    assert "USE_ROCM=1" in steps[0]["command"]
    assert project.tracevet("integrate", "--backend=cpu", "--dry-run").out.endswith(
        "nothing was run\n"
    )
    assert sorted(project.root.rglob("*")) == before


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"submodule": "third_party/lob"}, ["did you mean 'third_party/lib'"]),
        ({"submodule": "../lib"}, ["tracevet.toml:", "within the host"]),
        ({"candidate": "nowhere"}, ["tracevet.toml:", "is no folder"]),
        ({"checkout": "the host/third_party"}, ["not the top of a git checkout"]),
        ({"build": []}, ["tracevet.toml:", "tracevet has none"]),
        ({"biuld": "make"}, ["did you mean 'build'"]),
        ({"setup": "absent.sh"}, ["absent.sh", "is no file"]),
        ({"scenarios": ["gem"]}, ["did you mean 'gemm'"]),
        ({"repository": "the host", "ref": "--upload-pack=x"}, ["'ref' must be"]),
    ],
)
def test_bad_settings_are_refused_before_any_build(project, keys, words):
    project.configure(**keys)
    done = project.integrate()
    assert done.status == 2
    assert all(word in done.err for word in words), done.err
    assert project.noted() == []


def test_the_command_needs_its_table_and_a_back_end(project):
    assert project.build().refused("no [integrate] table")
    project.configure("[integrate.backends.cpu]\n[integrate.backends.cuda]")
    assert project.tracevet("integrate").refused("--backend", "cpu, cuda")
    assert project.integrate("--only", "both").refused("build or test")
