"""What is taken for the change, and what is built, in the checkouts that people really have."""

import shutil

import pytest

from hosts import commit, git
from kinetos import HEADER, SOURCE, Kineto, said

VERSION = "libkineto/src/version.txt"
# It leaves no library, so no time goes on running the suite.
NOTE_VERSION = f'cat {VERSION} >> "$JOURNAL"'
NOTE_FILES = 'find libkineto/src -mindepth 1 -printf "%y:%P\\n" | sort | paste -sd, - >> "$JOURNAL"'


def built_by(kineto, command, *arguments, **options):
    kineto.configure(build_kineto=command)
    done = kineto.integrate(*arguments, **options)
    assert "'build_kineto' left no" in done.err.splitlines()[-1], done.err
    return kineto.built()


def clone_again(kineto, *options):
    """Makes the checkout a clone of what it was."""
    origin = kineto.top.rename(kineto.top.with_name("origin"))
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin.parent, "clone", *options, origin.as_uri(), kineto.top.name)
    kineto.configure()


def test_renamed_deleted_linked_and_staged_files_are_built_as_they_lie(either):
    either.write({"libkineto/src/gone.c": "", "libkineto/src/folder": ""})
    commit(either.top, {})
    sources = either.root / "libkineto/src"
    git(sources, "checkout", "--detach")
    git(sources, "mv", "init.c", "a b.c")
    git(sources, "rm", "--cached", "version.txt")
    (sources / "gone.c").unlink()
    (sources / "folder").unlink()
    either.write({"libkineto/src/folder/inner.c": ""})
    (sources / "link").symlink_to("a b.c")
    either.configure(build_kineto=NOTE_FILES)
    before = either.state()
    after = built_by(either, NOTE_FILES)[1:]
    assert " ".join(after) == "d:folder,f:a b.c,f:folder/inner.c,f:version.txt,l:link"
    assert either.state() == before


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_part_of_the_change(either, mark):
    git(either.root, "update-index", mark, VERSION, SOURCE)
    either.write({VERSION: "edited\n"})
    assert f"the change is to {VERSION}, since" in said(either.integrate("--dry-run"))
    assert built_by(either, NOTE_VERSION) == ["old", "edited"]


def test_a_linked_work_tree_with_windows_line_ends(kineto):
    kineto.move_on()
    main = kineto.top.rename(kineto.top.with_name("the main one"))
    git(main, "config", "core.autocrlf", "true")
    git(main, "worktree", "add", "-b", "topic", kineto.top)
    with (kineto.root / SOURCE).open("ab") as source:
        source.write(b"int edited;\r\n")
    assert built_by(kineto, f'grep -c edited {SOURCE} >> "$JOURNAL" || true') == ["0", "1"]


def test_a_partial_clone_lacks_the_files_of_the_matching_commit(either):
    either.move_on()
    clone_again(either, "--filter=blob:none")
    either.append(SOURCE, "int edited;\n")
    built = built_by(either, NOTE_VERSION, env={"GIT_NO_LAZY_FETCH": "0"})
    assert built == ["old", "old"]


def test_a_shallow_clone_is_named_as_the_cause(kineto):
    git(kineto.top, "checkout", "-b", "topic")
    kineto.move_on()
    clone_again(kineto, "--depth=1")
    kineto.append(SOURCE, "int edited;\n")
    assert "--unshallow" in kineto.integrate("--dry-run").err


def test_a_base_that_no_history_leads_to_draws_a_warning(kineto):
    assert "no history joins" not in said(kineto.integrate("--dry-run"))
    git(kineto.top, "branch", "--move", "trunk")
    assert "no history joins" in said(kineto.integrate("--dry-run"))


def test_commits_that_were_pushed_to_a_fork_are_still_the_change(kineto):
    git(kineto.top, "update-ref", "refs/remotes/upstream/main", "HEAD")
    commit(kineto.top, {"a.txt": ""})
    git(kineto.top, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert f"to a.txt, since {kineto.first[:10]}" in said(kineto.integrate("--dry-run"))


def test_the_work_tree_outlives_the_objects_that_it_borrowed(kineto):
    git(kineto.top, "checkout", "-b", "topic")
    commit(kineto.top, {VERSION: "first\n", "libkineto/src/dropped.c": "int dropped;"})
    assert built_by(kineto, NOTE_VERSION) == ["old", "first"]
    git(kineto.top, "reset", "--hard", "main")
    git(kineto.top, "reflog", "expire", "--expire=now", "--all")
    git(kineto.top, "gc", "--prune=now")
    tree = kineto.tracevet.folder / "checkout.tracevet-work/overlay-cpu/kineto"
    (tree / SOURCE).write_text("edited in the wrong place")

    kineto.write({VERSION: "second\n"})
    assert built_by(kineto, NOTE_VERSION) == ["old", "second"]
    assert not (tree / "libkineto/src/dropped.c").exists()
    [copy] = (tree / ".git/tracevet/displaced").rglob("*.*.*")
    assert copy.read_text() == "edited in the wrong place"


@pytest.fixture
def pinned(tracevet):
    """A host whose Kineto is a submodule, which has two commits more than the host records."""
    kineto = Kineto(tracevet)
    (kineto.top / "tracevet.toml").unlink()
    commit(kineto.top, {VERSION: "second\n"})
    commit(kineto.top, {VERSION: "third\n"})
    kineto.top.rename(tracevet.folder / "kineto")
    kineto.root = kineto.top / "third_party/kineto"
    commit(kineto.top, {".gitignore": "tracevet*\n"})
    git(kineto.top, "submodule", "add", "../kineto", "third_party/kineto")
    git(kineto.root, "checkout", kineto.first)
    commit(kineto.top, {})
    git(kineto.top, "checkout", "-b", "topic")
    git(kineto.root, "checkout", "main")
    kineto.configure()
    return kineto


@pytest.mark.parametrize("arguments", [(), ("--base", "HEAD^"), ("--base", "main")])
def test_moving_the_submodule_on_is_a_change_of_all_its_commits(pinned, arguments):
    commit(pinned.top, {})
    assert built_by(pinned, NOTE_VERSION, *arguments) == ["old", "third"]


def test_work_within_the_submodule_starts_at_its_own_main_branch(pinned):
    pinned.write({VERSION: "edited\n"})
    assert built_by(pinned, NOTE_VERSION) == ["third", "edited"]
    second = git(pinned.root, "rev-parse", "HEAD^")
    assert built_by(pinned, NOTE_VERSION, "--base", second) == ["second", "edited"]

    git(pinned.top, "submodule", "deinit", "--force", "--all")
    assert "git submodule update --init" in pinned.integrate().err


def test_what_is_left_out_of_the_change_is_named(tracevet):
    host = Kineto(tracevet, "third_party/kineto")
    commit(host.top, {"test/test_profiler.py": ""})
    host.move_on()
    host.append(SOURCE, "int edited;\n")
    host.write({"libkineto/test/new_test.cpp": "edited", "libkineto/src/big.h": " " * 5_000_000})
    host.write({"trace.json": " " * 5_000_000, "out/CMakeCache.txt": "", "out/made.cpp": ""})
    commit(host.root / "vendored", {"vendored.h": ""})
    (host.top / "test/test_profiler.py").write_text("edited")
    (host.top / "torch/new.py").write_text("")
    lines = said(host.integrate("--dry-run")).splitlines()
    assert [line.split(" is not tested")[0] for line in lines if "not tested" in line] == [
        "the change to test/test_profiler.py",
        "the change to libkineto/test/new_test.cpp",
        "the change to libkineto/src/big.h, vendored/, torch/new.py",
    ]


def test_a_refusal_shows_the_base_and_keeps_file_names_as_text(kineto):
    name = "libkineto/src/\x1b[2J\n::error::x.c"
    kineto.append(HEADER, "int newer();\n")
    base = commit(kineto.top, {name: "one\n"})
    kineto.write({name: "two\n"})
    done = kineto.integrate("--dry-run")
    assert (done.status, f"since {base[:10]}; --base" in done.err) == (2, True)
    assert "\x1b" not in done.err
    assert "\n::error" not in done.err


def test_git_says_why_it_refuses_a_checkout(kineto):
    done = kineto.integrate("--dry-run", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    assert (done.status, "safe.directory" in done.err) == (2, True), done.err
    shutil.rmtree(kineto.top / ".git")
    assert "is in no git checkout" in kineto.integrate("--dry-run").err
