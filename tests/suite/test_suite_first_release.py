"""What tracevet 0.1 stored means what it meant then.

The archive holds a project, the folder of its run before it had known failures (`before`), the
entries that `tracevet known` then drafted into its tracevet.toml, and the next run (`after`).
"""

import json
import shutil
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).parents[1] / "data/release-0.1.tar.xz"


@pytest.fixture
def stored(project):
    shutil.unpack_archive(ARCHIVE, project.folder)
    return {
        name: json.loads((project.folder / name / "results.json").read_text())["results"]
        for name in ("before", "after")
    }


def statuses(results):
    return {result["scenario"]: result["status"] for result in results}


@pytest.mark.parametrize(("folder", "status"), [("before", 1), ("after", 0)])
def test_results_open_whole(project, stored, folder, status):
    done = project("report", folder, "--format", "json")

    assert done.status == status
    for old, new in zip(stored[folder], done.json["results"], strict=True):
        assert is_within(old, new), old["scenario"]


def is_within(old, new):
    """Whether `new` has all that `old` has, with at most further keys."""
    if isinstance(old, dict):
        return all(is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_folders_are_judged_as_they_were(project, stored):
    assert project.judge("before", "--no-known").statuses == statuses(stored["before"])
    assert project.judge("after").statuses == statuses(stored["after"])


def test_failure_globs_excuse_what_they_did_and_no_more(project, stored):
    done = project.run("my-*", "--out", "after")

    assert (done.status, done.statuses) == (0, statuses(stored["after"]))
    project.scenario("my-miss", "record(rig).expect('op count=3')")
    project.scenario("my-crash", "os.kill(os.getpid(), signal.SIGSEGV)")
    assert project.run("my-miss", "my-crash").statuses == {"my-crash": "crash", "my-miss": "fail"}


@pytest.mark.usefixtures("stored")
def test_an_old_run_is_like_a_new_one_and_gives_entries_for_it(project):
    project.configure("")
    steady = ["my-crash", "my-miss", "my-pass", "my-raise", "my-rule", "my-wrong"]
    project.run(*steady, "--out", "now")

    differences = project("diff", "before", "now", "--format", "json").json["differences"]
    assert [each for each in differences if any(name in each["scope"] for name in steady)] == []

    project.configure(project("known", "before").out)
    assert project.run(*steady).status == 0
    project.scenario("my-crash", "os.kill(os.getpid(), signal.SIGSEGV)")
    project.scenario("my-wrong", "record(rig); raise ProfilerError('something else')")
    assert project.run("my-crash", "my-wrong").statuses == {"my-crash": "crash", "my-wrong": "fail"}


@pytest.mark.usefixtures("stored")
def test_a_stored_crash_has_its_code(project):
    project.configure('[[known]]\ntest = "my-crash"\ncode = "crash/aborted"\nreason = "a bug"')

    assert project.judge("before").statuses["my-crash"] == "known-fail"
    excused = project("report", "after", "--format", "json").json["results"][0]
    assert [each["code"] for each in excused["outcome"]["failures"]] == ["aborted"]
