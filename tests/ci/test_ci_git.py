"""Changed files and sampling, from real repositories and GitHub's payloads."""

import pytest

ZERO = "0" * 40
CONFIGURATION = """
[ci]
full_run_every = 4
on = { pull_request = true, merge_queue = true, branches = ["main", "release/*"] }
[ci.defaults]
command = "true"
[ci.jobs]
gpu.paths = ["gpu/**", "third_party/kineto"]
cpu.paths = ["cpu/**"]
rare = { paths = ["rare/**"], scarce = true }
"""
FULL = ["gpu", "cpu"]


@pytest.fixture(autouse=True)
def first(repository, configure):
    configure(CONFIGURATION)
    return repository.commit("gpu/a", "cpu/a", "rare/a")


def test_a_pull_request_is_compared_with_its_merge_base(repository, plan, first):
    base = repository.commit("cpu/a")
    repository.git("checkout", "--quiet", "-b", "topic", first)
    repository.commit("gpu/a")
    head = repository.commit("README.md")
    made = plan(env=repository.pull_request(base, head))
    assert (made.run, made.json["changed_files"], made.warnings) == (["gpu"], 2, "")


def test_a_push_is_compared_with_what_was_there(repository, plan, first):
    middle = repository.commit("gpu/a")
    last = repository.commit("cpu/a")
    assert plan(env=repository.push(middle, last)).run == ["cpu"]
    assert plan(env=repository.push(first, last)).run == ["gpu", "cpu"]
    assert plan("--event", "push", "--base", first, "--head", middle).run == ["gpu"]


def test_a_merge_queue_is_compared_with_its_base(repository, plan, first):
    group = {
        "base_sha": first,
        "head_sha": repository.commit("cpu/a"),
        "base_ref": "refs/heads/main",
    }
    made = plan(env=repository.event("merge_group", {"merge_group": group}))
    assert (made.run, made.warnings) == (["cpu"], "")


def test_deletions_and_both_sides_of_a_rename_count(repository, plan, first):
    repository.git("config", "diff.renames", "copies")
    repository.git("mv", "gpu/a", "cpu/b")
    repository.git("rm", "--quiet", "rare/a")
    assert plan(env=repository.push(first, repository.commit())).run == ["gpu", "cpu", "rare"]


def test_a_submodule_bump_counts_even_if_git_is_told_to_ignore_it(repository, plan):
    (repository.path / ".gitmodules").write_text(
        '[submodule "k"]\npath = third_party/kineto\nurl = ../k\nignore = all\n'
    )
    repository.git("add", ".gitmodules")
    commits = []
    for digit in "12":
        repository.git(
            "update-index", "--add", "--cacheinfo", f"160000,{digit * 40},third_party/kineto"
        )
        tree = repository.git("write-tree")
        commits.append(
            repository.git("commit-tree", tree, "-m", "Bump", "-p", [*commits, "HEAD"][0])
        )
    assert plan(env=repository.push(*commits)).jobs["gpu"]["file"] == "third_party/kineto"


@pytest.mark.parametrize("name", [b"gpu/a b", b'gpu/\n"\t', "gpu/é".encode(), b"gpu/\xff"])
def test_any_file_name(repository, plan, first, name):
    made = plan(env=repository.push(first, repository.commit(name)))
    assert (made.jobs["gpu"]["file"], made.run) == (name.decode(errors="replace"), ["gpu"])


def test_paths_are_from_the_top_whatever_the_folder(repository, plan, first):
    repository.git("config", "diff.relative", "true")
    event = repository.push(first, repository.commit("gpu/a"))
    made = plan("--config", "../tracevet.toml", env=event, cwd=repository.path / "cpu")
    assert made.run == ["gpu"]


def test_a_push_of_several_commits_cannot_skip_the_sampled_one(repository, plan, first):
    commit = [None, first] + [repository.commit("README.md") for _ in range(8)]
    pushes = [(2, 3), (3, 4), (3, 5), (4, 5), (4, 7), (7, 9), (1, 9)]
    plans = [plan(env=repository.push(commit[a], commit[b])) for a, b in pushes]
    assert [made.run for made in plans] == [[], FULL, FULL, [], [], FULL, FULL]
    assert "commit 4 is sampled" in plans[2].reason("gpu")
    assert plan(env=repository.pull_request(commit[3], commit[4])).run == []


def test_a_sampled_push_still_selects_a_scarce_job_by_its_paths(repository, plan, first):
    last = [repository.commit("rare/a") for _ in range(3)][-1]
    assert plan(env=repository.push(first, last)).run == [*FULL, "rare"]


def is_full_because(made, words):
    return made.run == FULL and made.json["full"] and words in made.warnings


def test_an_unknown_diff_makes_a_full_run(repository, plan, first, tmp_path):
    dropped = repository.commit("README.md")
    repository.git("reset", "--quiet", "--hard", first)
    head = repository.commit("NEWS.md")
    unrelated = repository.git("commit-tree", "HEAD^{tree}", "-m", "Root")
    assert is_full_because(plan(env=repository.push(ZERO, head)), "the branch is new")
    assert is_full_because(plan(env=repository.push(first, head, forced=True)), "force push")
    assert is_full_because(plan(env=repository.push(dropped, head)), "force push")
    assert is_full_because(plan(env=repository.push("f" * 40, head)), "no commit fffffff")
    assert is_full_because(
        plan(env=repository.pull_request(unrelated, head)), "no history in common"
    )
    assert is_full_because(plan(env=repository.event("pull_request", {})), "no commit to compare")
    event = repository.push(first, head)
    assert is_full_because(
        plan("--config", "project/tracevet.toml", env=event, cwd=tmp_path), "git"
    )
    assert is_full_because(plan(env={**event, "PATH": str(tmp_path)}), "cannot run 'git'")


def test_a_shallow_clone_makes_a_full_run(repository, plan, first):
    before, head = repository.commit("README.md"), repository.commit("README.md")
    clone = repository.clone("shallow", "--depth=2").path
    assert is_full_because(plan(env=repository.pull_request(first, head), cwd=clone), "shallow")
    # It has this diff, but cannot tell whether the commit is sampled.
    assert is_full_because(plan(env=repository.push(before, head), cwd=clone), "counted")
    assert plan(env=repository.pull_request(before, head), cwd=clone).run == []


def test_the_planning_jobs_clone_needs_nothing_more_from_its_remote(repository, plan, first):
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.git("mv", "gpu/a", "cpu/b")
    head = repository.commit("cpu/a", "cpu/b", "rare/a")
    clone = repository.clone("blobless", "--filter=blob:none")
    assert "?" in clone.git("rev-list", "--objects", "--missing=print", "HEAD")
    clone.git("remote", "set-url", "origin", "absent")
    made = plan(env=repository.push(first, head), cwd=clone.path)
    assert (made.json["changed_files"], made.warnings) == (4, "")


def test_a_deleted_branch_runs_nothing(repository, plan, first):
    made = plan(env=repository.push(first, ZERO, deleted=True))
    assert (made.selected, made.json["full"]) == ([], False)


def test_a_new_branch_that_starts_no_job_is_no_full_run(repository, plan, first):
    made = plan(env=repository.push(ZERO, first, ref="refs/heads/topic"))
    assert (made.selected, made.json["full"], made.warnings) == ([], False, "")


def test_a_revision_is_never_an_option(repository, plan, first):
    assert is_full_because(plan(env=repository.push("--output=out", first)), "no commit")
    assert not (repository.path / "out").exists()


def test_a_local_branch_is_planned_as_its_pull_request(repository, plan):
    clone = repository.clone("clone")
    repository.commit("cpu/a")
    clone.git("fetch", "--quiet")
    clone.git("checkout", "--quiet", "-b", "topic")
    clone.commit("gpu/a")
    made = plan(cwd=clone.path)
    assert (made.json["event"], made.run) == ("pull_request", ["gpu"])
    assert made.json["summary"].startswith("a pull request into 'main': 1 file changed since")
    clone.write("rare/a")
    assert plan(cwd=clone.path).run == ["gpu", "rare"]
    assert plan("--head", "HEAD", cwd=clone.path).run == ["gpu"]
    assert plan("--base", "HEAD", cwd=clone.path).run == ["rare"]


def test_the_local_default_branch_is_planned_as_its_push(repository, plan):
    clone = repository.clone("clone")
    clone.commit("cpu/a")
    for made in plan(cwd=clone.path), plan("--event", "push", cwd=clone.path):
        assert (made.json["event"], made.run) == ("push", ["cpu"])
    clone.git("checkout", "--quiet", "-b", "release/2")
    assert is_full_because(plan("--event", "push", cwd=clone.path), "the branch is new")


def test_with_no_remote_the_local_main_is_the_base(repository, plan):
    assert is_full_because(plan(), "--base")
    repository.git("checkout", "--quiet", "-b", "topic")
    repository.commit("cpu/a")
    assert plan().run == ["cpu"]


def test_a_list_replaces_the_diff_but_not_the_sampling(repository, plan, first):
    last = [repository.commit("gpu/a") for _ in range(3)][-1]
    assert plan(changed=["cpu/a"], env=repository.pull_request(first, last)).run == ["cpu"]
    assert plan(changed=[], env=repository.push(first, last)).run == FULL
    made = plan("--event", "push", changed=["README.md"])
    assert made.run == []
    assert "not sampled" in made.warnings


def test_lint_finds_what_is_dead(repository, configure, tracevet):
    repository.commit("deep/down/x.cu")
    configure("""[ci.on]
        pull_request = true
        [ci.path_sets]
        spare = ["cpu/**"]
        [ci.defaults]
        command = "true"
        [ci.jobs]
        fine = { paths = ["gpu/**"], needs = ["built"] }
        built.paths = []
        typo.paths = ["cpu/**", "gup/**", "!**.rst"]
        habits.paths = ["cpu/", "/gpu/**", "*.cu", "rare/a/**", "cpu/a"]
        excluded.paths = ["gpu/**", "!gpu/a"]
        silent.on.pull_request = false
        tagged = { scarce = true, paths = ["gpu/**"], on = { pull_request = false, tags = "v*" } }
        by-hand = { scarce = true, on.manual = true }""")
    done = tracevet("plan", "--lint", "--format", "json")
    expected = [
        (4, "no job uses the set 'spare'"),
        (10, "'gup/**' matches no tracked file"),
        (10, "'!**.rst' matches no tracked file"),
        (11, "did you mean 'cpu/**'"),
        (11, "did you mean 'gpu/**'"),
        (11, "did you mean '**/*.cu'"),
        (11, "did you mean 'rare/a'"),
        (12, "select the job 'excluded': no tracked file"),
        (13, "select the job 'silent': it has no trigger"),
        (14, "select the job 'tagged': it is scarce"),
    ]
    assert done.status == 1
    for problem, (line, words) in zip(done.json["problems"], expected, strict=True):
        assert (problem["line"], words in problem["message"]) == (line, True), problem


def test_lint_says_what_it_checked(repository, tracevet, tmp_path):
    assert tracevet("plan", "--lint").out.startswith(
        "tracevet.toml:8: 'third_party/kineto' matches"
    )
    repository.commit("third_party/kineto")
    done = tracevet("plan", "--lint")
    assert (done.status, done.out) == (0, "ok (4 patterns and 3 jobs, against 5 files)\n")
    outside = tracevet("plan", "--lint", "--config", "project/tracevet.toml", cwd=tmp_path)
    assert outside.refused("cannot list the tracked files", "--changed")
