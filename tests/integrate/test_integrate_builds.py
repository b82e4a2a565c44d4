"""Cloning the host, reusing a build, the back end's environment, and testing what was built."""

import shutil
import sys

import pytest

from hosts import commit, git

SHOW_HOST = 'cat main.txt third_party/other/other.txt third_party/lib/source.txt >> "$JOURNAL"'


def was_reused(done):
    assert done.status == 0, done.err
    return done.json["steps"][-1]["status"] == "reused"


def test_clones_the_host_and_follows_its_ref(project):
    project.configure(
        repository="the host", ref="main", prepare="sed -i 's/^/hip /' main.txt", build=SHOW_HOST
    )
    assert not was_reused(project.build())
    assert was_reused(project.build("--out", "elsewhere"))
    commit(project.host, {"main.txt": "two\n"})
    assert not was_reused(project.build())
    (project.candidate / "source.txt").write_text("again\n")
    assert not was_reused(project.build())
    assert project.noted() == [
        *("hip one", "other", "changed"),
        *("hip two", "other", "changed"),
        *("hip two", "other", "again"),
    ]


def test_a_ref_may_be_a_tag_or_a_commit(project):
    old = git(project.host, "rev-parse", "HEAD")
    git(project.host, "tag", "--annotate", "--message", "Release", "v1")
    commit(project.host, {"main.txt": "two\n"})
    for index, ref in enumerate(["v1", old, old[:9]]):
        project.configure(repository=project.host.as_uri(), ref=ref, work=f"work{index}")
        assert project.build().json["facts"]["kineto"]["host_commit"] == old

    project.configure(repository="the host", ref="absent")
    assert "the fetch step failed" in project.build().err


def test_folders_that_are_not_tracevets_are_left_alone(project):
    for folder in ("work/cpu", "tracevet-out/artifacts"):
        (project.root / folder).mkdir(parents=True)
        (project.root / folder / "precious").touch()
    project.configure(repository="the host", work="work")
    assert project.build().refused("work/cpu", "in the way")
    project.configure()
    assert project.build().refused("artifacts", "in the way")
    assert len(list(project.root.rglob("precious"))) == 2


def test_a_build_is_reused_until_any_input_changes(project):
    script, setup = project.root / "script.sh", project.root / "setup.sh"
    script.write_text("one")
    setup.write_text("true")
    keys = {"inputs": ["script.sh"], "setup": "setup.sh"}
    project.configure(**keys)
    out = ("--out", project.candidate / "out")
    assert not was_reused(project.build(*out))
    (project.candidate / "source.txt").touch()
    assert was_reused(project.build(*out))

    for change in [
        lambda: (project.candidate / "source.txt").write_text("uncommitted\n"),
        lambda: (project.candidate / "untracked.cpp").touch(),
        lambda: (project.host / "main.txt").write_text("edited\n"),
        lambda: (project.host / "third_party/other/other.txt").write_text("edited\n"),
        lambda: commit(project.host, {}),
        lambda: script.write_text("two"),
        lambda: setup.write_text("export TOOLS=2"),
        lambda: project.configure(**keys, prepare="true"),
        lambda: project.environment.update(CXXFLAGS="-O3"),
    ]:
        change()
        assert not was_reused(project.build(*out))
    assert was_reused(project.build(*out))
    assert not was_reused(project.build(*out, "--rebuild"))
    assert not was_reused(project.build(*out, backend="cuda"))


def test_a_failed_build_is_never_reused(project):
    project.configure(build='[ ! -e "$TRACEVET_CONFIG_DIR/broken" ]')
    assert not was_reused(project.build())
    (project.root / "broken").touch()
    assert project.build("--rebuild").status == 2
    assert project.build().status == 2
    assert "no finished build" in project.integrate("--only", "test").err


def test_a_build_that_another_has_replaced_is_not_reused(project):
    library = project.root / "site/torch/lib/libtorch_cpu.so"
    library.parent.mkdir(parents=True)
    (project.root / "site/torch/__init__.py").touch()
    project.environment["PYTHONPATH"] = str(project.root / "site")
    project.configure(build=f"echo ours > '{library}'")
    assert not was_reused(project.build())
    assert was_reused(project.build())
    library.write_text("someone else's")
    assert not was_reused(project.build())


@pytest.mark.parametrize(
    ("backend", "seen"),
    [("cpu", "0 0 0"), ("cuda", "1 0 0"), ("rocm", "0 1 0 gfx950"), ("xpu", "0 0 1 oneapi")],
)
def test_the_build_gets_its_back_ends_variables(project, backend, seen):
    (project.root / "vars.sh").write_text("false; [ $# = 0 ] && export TOOLS=oneapi")
    project.configure(
        '[integrate.backends.rocm]\nenvironment = { PYTORCH_ROCM_ARCH = "gfx950" }\n'
        '[integrate.backends.xpu]\nsetup = "vars.sh"',
        build='echo $USE_CUDA $USE_ROCM $USE_XPU $PYTORCH_ROCM_ARCH $TOOLS >> "$JOURNAL"',
    )
    assert project.build(backend=backend, env={"USE_CUDA": "1"}).status == 0
    assert project.noted() == [seen]


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("echo no compiler; return 3", "| no compiler"),
        ("exit 0", "left no environment"),
        ("export PYTORCH_TEST_WITH_ROCM=0", "contradicts a rocm build"),
    ],
)
def test_a_bad_set_up_stops_before_the_build(project, script, complaint):
    (project.root / "setup.sh").write_text(script)
    project.configure(setup="setup.sh")
    done = project.build(backend="rocm")
    assert done.status == 2
    assert complaint in done.err
    assert project.noted() == []


def test_one_machine_builds_and_another_only_tests(project):
    upstream_test = """
import os, pathlib
def test_sees_the_build():
    assert os.environ["TOOLS"] == "set up"
    assert pathlib.Path("installed").read_text() == "changed\\n"
def test_fails():
    assert False
"""
    commit(project.host, {"test/test_host.py": upstream_test})
    # Only the set-up script's environment makes this Python work, so the probe has had it too.
    python = project.root / "bin/python3"
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\n[ "$TOOLS" = "set up" ] && exec {sys.executable} "$@"\n')
    python.chmod(0o755)
    (project.root / "setup.sh").write_text('export TOOLS="set up" PATH="$PWD/bin:$PATH"')
    project.configure(
        repository="the host",
        work="work",
        setup="setup.sh",
        build='echo built >> "$JOURNAL"; cp third_party/lib/source.txt "$TRACEVET_ARTIFACTS"',
        install='cp "$TRACEVET_ARTIFACTS/source.txt" installed',
        tests=["test"],
        scenarios=["gemm"],
    )
    assert project.build("--out", "built").status == 0
    shutil.rmtree(project.root / "work")
    commit(project.host, {"test/test_host.py": "raise SystemExit('of a later commit')"})

    test = ("--only", "test", "--out", "tested")
    assert "no finished build" in project.integrate(*test).err
    test += ("--artifacts", "built/artifacts")
    assert "is for 'cpu', not cuda" in project.integrate(*test, backend="cuda").err
    done = project.integrate(*test)
    assert done.status == 1, done.err
    assert {result["scenario"]: result["status"] for result in done.json["results"]} == {
        "test/test_host.py::test_sees_the_build": "pass",
        "test/test_host.py::test_fails": "fail",
        "gemm": "pass",
    }
    assert done.json["facts"]["python"] == str(python)
    assert [step["name"] for step in done.json["steps"]][-3:] == ["install", "tests", "suite"]
    assert [notice["severity"] for notice in done.json["notices"]] == ["warning"]
    assert (project.root / "tested/results.json").read_text() == done.out
    assert project.noted() == ["built"]
    merged = project.tracevet("report", "built", "tested", "--format", "json").json
    assert (len(merged["results"]), merged["missing"]) == (3, [])

    (project.candidate / "source.txt").write_text("newer\n")
    assert "as it is now" in project.integrate(*test).err


def test_a_pytorch_that_is_not_the_build_is_refused(project):
    commit(project.host, {"torch/__init__.py": "", "test/test_host.py": "def test_a(): pass"})
    project.configure(tests=["test"])
    before = project.state()
    done = project.integrate()
    assert done.status == 2
    assert "was built from" in done.err
    assert project.state() == before
