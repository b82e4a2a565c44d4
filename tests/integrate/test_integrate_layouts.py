"""The source route where Kineto is a plain folder, and where the host holds the change."""

import shutil

import pytest

from hosts import HANG, commit, git, hanging_build, is_running, wait_until

CONVERT = "sed -i 's/^/hip /' main.txt third_party/lib/source.txt"


@pytest.fixture
def plain(project):
    git(project.host, "rm", "third_party/lib")
    files = {"third_party/lib/source.txt": "pinned\n", "third_party/lib/only-here.txt": "here\n"}
    commit(project.host, files)
    return project


@pytest.mark.parametrize("host", ["checkout", "repository"])
def test_a_candidate_takes_the_place_of_a_plain_folder(plain, host):
    plain.configure(prepare=CONVERT, **{host: "the host"})
    before = plain.state()
    done = plain.build()
    assert done.status == 0, done.err
    assert plain.noted() == ["hip changed"]
    assert plain.state() == before
    assert git(plain.candidate, "status", "--porcelain") == ""
    assert "left " not in done.err
    assert plain.build().json["steps"][-1]["status"] == "reused"


def test_a_plain_folder_with_local_changes_is_refused(plain):
    plain.configure()
    (plain.submodule / "source.txt").write_text("edited\n")
    assert plain.build().refused("local changes", "source.txt")


def test_a_plain_folder_is_put_back_after_a_kill(plain):
    plain.configure(prepare=[CONVERT, HANG])
    before = plain.state()
    with hanging_build(plain) as (process, compiler):
        process.kill()
    wait_until(lambda: not is_running(compiler))
    plain.configure(build="false")
    assert "restored" in plain.build().err
    assert plain.state() == before
    assert git(plain.candidate, "status", "--porcelain") == ""


@pytest.mark.parametrize("layout", ["project", "plain"])
@pytest.mark.parametrize("candidate", ["the host", "the host/third_party/lib"])
def test_a_host_that_holds_the_change_is_built_as_it_is(request, layout, candidate):
    project = request.getfixturevalue(layout)
    shutil.rmtree(project.candidate)
    project.configure(prepare=CONVERT, candidate=candidate)
    (project.submodule / "source.txt").write_text("edited\n")
    before = project.state()
    done = project.build()
    assert [step["name"] for step in done.json["steps"]] == ["prepare", "build"], done.err
    assert project.state() == before
    assert project.build().json["steps"][-1]["status"] == "reused"

    (project.submodule / "source.txt").write_text("edited again\n")
    assert project.build().status == 0
    assert project.noted() == ["hip edited", "hip edited again"]


def test_the_change_in_a_host_survives_a_kill(plain):
    plain.configure(prepare=[CONVERT, HANG], candidate="the host")
    (plain.submodule / "source.txt").write_text("edited\n")
    before = plain.state()
    with hanging_build(plain) as (process, compiler):
        process.kill()
    wait_until(lambda: not is_running(compiler))
    plain.configure(build="false", candidate="the host")
    assert plain.build().status == 2
    assert plain.state() == before


def test_an_overlay_first_undoes_what_a_killed_build_left(plain):
    plain.configure(prepare=[CONVERT, HANG])
    before = plain.state()
    with hanging_build(plain) as (process, compiler):
        process.kill()
    wait_until(lambda: not is_running(compiler))
    plain.configure(build_kineto="false", library="lib.so")
    assert "restored" in plain.integrate("--route", "overlay").err
    assert plain.state() == before
    assert git(plain.candidate, "status", "--porcelain") == ""


def test_a_host_is_built_again_when_a_new_or_overlooked_file_changes(plain):
    plain.configure(candidate="the host", build='bash "${TRACEVET_CONFIG_DIR}"/build.sh')
    git(plain.host, "update-index", "--assume-unchanged", "main.txt")
    (plain.host / "torch").mkdir()
    files = [plain.root / "build.sh", plain.host / "torch/new.cpp", plain.host / "main.txt"]
    for file in files:
        file.write_text("true")
    assert plain.build().status == 0
    assert plain.build().json["steps"][-1]["status"] == "reused"
    for file in files:
        file.write_text("true # Edited.")
        assert plain.build().json["steps"][-1]["status"] == "done", file
