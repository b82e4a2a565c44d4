"""`plan --changed` reads a list of files rightly, or refuses it. It never just selects nothing."""

import subprocess

import pytest

PIPELINE = """[ci.on]
pull_request = true
[ci.jobs.old]
backend = "cpu"
paths = ["old/a.cpp"]
[ci.jobs.new]
backend = "cpu"
paths = ["new/é b.cpp"]
[ci.jobs.top]
backend = "cpu"
paths = ["CMakeLists.txt"]
[ci.jobs.idle]
backend = "cpu"
paths = ["**", "!old/**", "!new/**", "!CMakeLists.txt", "!README.md"]
"""
EVENT = ("--event", "pull_request", "--branch", "main")


@pytest.fixture
def listing(repository, configure, tracevet):
    """What git prints for a staged rename and edit."""
    configure(PIPELINE)
    repository.commit("old/a.cpp", "CMakeLists.txt", "tracevet.toml")
    configure(PIPELINE)
    repository.git("commit", "--allow-empty", "--all", "--message", "Configure")
    (repository.path / "new").mkdir()
    repository.git("mv", "old/a.cpp", "new/é b.cpp")
    (repository.path / "CMakeLists.txt").write_text("edited\n")
    return lambda words: subprocess.check_output(
        ["git", *words.split()], cwd=repository.path, env=tracevet.environment
    )


def test_what_git_lists(plan, listing):
    for words in [
        "diff HEAD --name-only --no-renames",
        "diff HEAD --name-status",
        "diff HEAD --raw",
        "diff HEAD --numstat --no-renames",
        "status --short",
        "status --porcelain --branch",
    ]:
        for separator in ("", " -z"):
            made = plan(*EVENT, changed=listing(words + separator))
            assert (made.run, made.json["changed_files"]) == (["old", "new", "top"], 3), words


def test_what_git_prints_for_people_is_refused(tracevet, listing):
    for words in [
        "diff HEAD",
        "diff HEAD --stat",
        "diff HEAD --summary",
        "diff HEAD --numstat",
        "status",
        "status --porcelain=v2",
        "-c color.ui=always status --short",
    ]:
        done = tracevet("plan", *EVENT, "--changed", "-", stdin=listing(words))
        assert done.refused("--changed lists"), words


@pytest.mark.parametrize(
    "text",
    [
        '["README.md", "old/a.cpp"]',
        '[\n  "old/a.cpp"\n]\n',
        '[{"filename": "README.md"}]\n[{"filename": "old/a.cpp", "status": "modified"}]',
        '{"files": [{"path": "old/a.cpp", "additions": 1}]}',
        "\ufeffold/a.cpp\r\n",
        "README.md\rold/a.cpp\r",
        "  old/a.cpp \t\n",
        "old\\a.cpp",
        "./old/a.cpp",
        "'old/a.cpp'",
        "M old/a.cpp",
        "M       old/a.cpp",
    ],
)
def test_other_forms_are_read(plan, configure, text):
    configure(PIPELINE)
    made = plan(*EVENT, changed=text.encode())
    assert (made.run, made.warnings) == (["old"], "")


@pytest.mark.parametrize(
    "text",
    [
        "README.md old/a.cpp",
        "README.md,old/a.cpp",
        '"README.md" "old/a.cpp"',
        "['old/a.cpp']",
        '["old/a.cpp"',
        "[old/a.cpp]",
        '{"changed": ["old/a.cpp"]}',
        "- old/a.cpp",
        "?? old/",
        "C:\\project\\old\\a.cpp",
        "fatal: bad revision 'main'",
        "old/a.cpp".encode("utf-16-le").decode(),
    ],
)
def test_other_forms_are_refused(tracevet, configure, text):
    configure(PIPELINE)
    assert tracevet("plan", *EVENT, "--changed", "-", stdin=text.encode()).refused("--changed")


def test_an_empty_list_warns(plan, configure):
    configure(PIPELINE)
    assert "lists no file" in plan(*EVENT, changed=b"\n").warnings


def test_a_name_that_may_be_two_is_read_as_one_with_a_warning(plan, configure):
    configure(PIPELINE)
    assert plan(*EVENT, changed=["new/é b.cpp"]).warnings == ""
    made = plan(*EVENT, changed=["old/my folder/a.cpp"])
    assert made.json["changed_files"] == 1
    assert "if that is several" in made.warnings
