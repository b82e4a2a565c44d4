"""From a change to a verdict: choosing the route, the work tree, and the baseline."""

import json

import pytest

from forwarders import FORWARDER, NO_FLOWS
from hosts import commit, git
from kinetos import BUILD, HEADER, SOURCE, Kineto, said, steps


def test_an_edit_is_compared_with_a_baseline_that_is_kept(kineto):
    kineto.append(SOURCE, NO_FLOWS)
    kineto.write({"libkineto/src/version.txt": "edited\n"})
    before = kineto.state()
    done = kineto.integrate()
    assert done.status == 1, done.err
    assert kineto.built() == ["old", "edited"]
    assert kineto.state() == before
    assert "chose the overlay, as the candidate's public headers match" in said(done)
    assert done.json["results"][0]["reason"].startswith("broken by the change")
    assert done.json["facts"]["kineto"]["base"] == kineto.first
    assert json.loads((kineto.top / "tracevet-out/results.json").read_text()) == done.json
    assert kineto.tracevet("report", "checkout/tracevet-out").status == 1

    # A new file, and on a branch.
    git(kineto.top, "checkout", "-b", "topic")
    commit(kineto.top, {SOURCE: FORWARDER})
    kineto.write({"libkineto/src/more.c": "int more = 1;"})
    done = kineto.integrate("--out", "../elsewhere")
    assert (done.status, steps(done)["baseline"]) == (0, "reused"), done.err
    assert kineto.built() == ["edited"]
    assert [done.json["comparison"][key] for key in ("compared", "broke")] == [1, 0]
    merged = kineto.tracevet("report", "elsewhere")
    assert (merged.status, "broke 0 and fixed 0 of 1" in merged.out) == (0, True)


def test_the_baseline_is_made_again_when_what_it_depends_on_changes(tracevet):
    """Each build of the change fails, which saves the time of testing it."""
    kineto = Kineto(tracevet, "third_party/kineto")
    script = BUILD + "! grep -q edited libkineto/src/version.txt"
    kineto.configure(build_kineto='bash -e "$TRACEVET_CONFIG_DIR/my build.sh"')
    (kineto.top / "my build.sh").write_text(script)
    kineto.write({"libkineto/src/version.txt": "edited\n"})

    def rebuilds(*arguments, **options):
        assert "the build step failed" in kineto.integrate(*arguments, **options).err
        return kineto.built() == ["old", "edited"]

    assert rebuilds()
    assert not rebuilds(env={"UNRELATED": "1"})
    (kineto.top / "my build.sh").write_text("# Another flag.\n" + script)
    assert rebuilds()
    assert rebuilds(env={"CXXFLAGS": "-O1"})
    assert kineto.tracevet("report", "checkout/tracevet-out").status == 2


def test_a_change_is_applied_to_the_commit_whose_headers_match(either):
    either.move_on()
    either.append(SOURCE, NO_FLOWS)
    either.append("libkineto/test/new_test.cpp", "// The old commit has no such file.\n")
    before = either.state()
    done = either.integrate()
    assert done.status == 1, done.err
    assert either.built() == ["old", "old"]
    assert either.state() == before
    assert done.json["facts"]["kineto"]["applied_to"] == either.first
    assert "Release), whose public headers match" in said(done)
    assert "not your checkout, which differs in libkineto.h" in said(done)
    text = either.tracevet("report", "checkout/tracevet-out").out
    assert f"built from commit {either.first[:10]} with the change applied" in text


def test_a_host_may_have_fetched_the_history_of_kinetos_own_repository(tracevet):
    old = Kineto(tracevet)
    old.top.rename(tracevet.folder / "old")
    host = Kineto(tracevet, "third_party/kineto")
    host.append(HEADER, "int newer();\n")
    git(host.top, "commit", "--all", "--amend", "--message", "Move Kineto here")
    host.append(SOURCE, NO_FLOWS)
    assert "so does every commit" in host.integrate("--dry-run").err
    git(host.top, "fetch", "../old", "main:kineto-history")
    assert f"applies to {old.first[:7]}" in said(host.integrate("--dry-run"))


def alter_a_header(kineto):
    kineto.append(HEADER, "int added();\n")


def conflict(kineto):
    kineto.move_on()
    kineto.write({SOURCE: "int sooner;\n" + FORWARDER})


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (alter_a_header, "the change itself alters the public header libkineto.h"),
        (conflict, f"its change to {SOURCE} does not apply to"),
        (Kineto.move_on, "has no change to apply"),
    ],
)
def test_what_cannot_be_overlaid_is_refused_with_the_header_at_fault(either, change, reason):
    change(either)
    done = either.integrate()
    assert done.status == 2
    assert reason in done.err
    assert f"--> {either.root / HEADER}:" in done.err
    assert either.built() == []
    assert either.tracevet("report", "checkout/tracevet-out").status == 2


def test_what_cannot_be_overlaid_is_built_in_the_host(tracevet):
    host = Kineto(tracevet, "third_party/kineto")
    host.configure(build=f'tail -1 third_party/kineto/{HEADER} >> "$JOURNAL"')
    alter_a_header(host)
    assert "leave out --route overlay" in host.integrate("--route", "overlay").err
    done = host.integrate()
    assert done.status == 0, done.err
    assert "chose the source route, as the change itself alters" in said(done)
    assert host.built() == ["int", "added();"]
    assert list(steps(done)) == ["build", "suite"]


def test_a_change_to_pytorchs_own_code_is_not_overlaid_in_silence(tracevet):
    host = Kineto(tracevet, "third_party/kineto")
    (host.top / "torch/a.py").write_text("edited")
    assert "alters PyTorch's own torch/a.py" in host.integrate("--dry-run").err
    forced = host.integrate("--dry-run", "--route", "overlay")
    assert "torch/a.py is not tested" in said(forced)


def test_a_command_that_builds_the_change_both_times_hides_no_bug(kineto):
    kineto.configure(build_kineto=BUILD.replace("libkineto/", '"$TRACEVET_CANDIDATE"/libkineto/'))
    kineto.append(SOURCE, NO_FLOWS)
    done = kineto.integrate()
    assert done.status == 1, done.err
    assert "makes no difference to the library" in said(done)

    # That run had the bug, so it must not serve as the baseline of the next edit.
    kineto.append(SOURCE, "int unrelated = 1;")
    assert kineto.integrate().status == 1


def test_the_library_of_an_earlier_run_is_never_tested(kineto):
    old = kineto.tracevet.folder / "checkout.tracevet-work/overlay-cpu/kineto/build/libkineto.so"
    kineto.configure(build_kineto=BUILD + "false")
    assert (kineto.integrate().status, old.exists()) == (2, True)
    kineto.configure(build_kineto=BUILD.replace("libkineto.so", "renamed.so"))
    kineto.append(SOURCE, NO_FLOWS)
    done = kineto.integrate()
    assert (done.status, "'build_kineto' left no" in done.err) == (2, True), done.err


def test_a_change_that_mends_the_base_passes_in_every_format(kineto):
    commit(kineto.top, {SOURCE: "int nothing_of_kinetos;"})
    kineto.write({SOURCE: FORWARDER})
    done = kineto.integrate("--format", "junit=../junit.xml")
    assert (done.status, steps(done)["baseline"]) == (0, "failed"), done.err
    assert "cannot be tested without the change" in said(done)
    assert "<error" not in (kineto.tracevet.folder / "junit.xml").read_text()


def test_a_crash_of_everything_on_both_sides_is_no_pass(kineto):
    crash = NO_FLOWS.replace("{}", "{ __builtin_trap(); }")
    commit(kineto.top, {SOURCE: FORWARDER + crash})
    kineto.append(SOURCE, "int unrelated = 1;")
    done = kineto.integrate()
    assert (done.status, "nothing was tested on cpu" in done.err) == (2, True), done.err


def test_the_back_ends_are_those_that_the_library_has(kineto):
    """There is no change, so there is one run."""
    done = kineto.integrate(backend=())
    assert done.status == 0, done.err
    assert {result["backend"] for result in done.json["results"]} == {"cpu", "soft"}
    assert "there is no change to compare" in said(done)

    kineto.append(SOURCE, "int RocprofLogger;")
    commit(kineto.top, {})
    done = kineto.integrate(backend=())
    assert (done.status, "rocm-sim" in done.err) == (2, True)


def test_each_version_has_its_own_submodules_and_an_edit_in_the_work_tree_is_kept(kineto):
    library = kineto.tracevet.folder / "fmt"
    commit(library, {"fmt.txt": "fmt-1\n"})
    git(kineto.top, "submodule", "add", "../fmt", "third_party/fmt")
    commit(kineto.top, {})
    kineto.configure(build_kineto='cat third_party/fmt/fmt.txt >> "$JOURNAL"')
    kineto.write({"third_party/fmt/fmt.txt": "fmt-2\n"})
    assert kineto.integrate().refused("third_party/fmt", "commit them there")
    commit(kineto.top / "third_party/fmt", {})
    assert "'build_kineto' left no" in kineto.integrate().err
    assert kineto.built() == ["fmt-1", "fmt-2"]

    tree = kineto.tracevet.folder / "checkout.tracevet-work/overlay-cpu/kineto"
    (tree / SOURCE).write_text("edited in the wrong place")
    assert "resetting 1 changed file" in kineto.integrate().err
    [copy] = (tree / ".git/tracevet/displaced").rglob("init.c.*")
    assert copy.read_text() == "edited in the wrong place"


def test_the_base_is_where_the_candidate_left_the_main_branch(kineto):
    git(kineto.top, "update-ref", "refs/remotes/origin/main", "HEAD")
    second = commit(kineto.top, {"a.txt": ""})
    commit(kineto.top, {"b.txt": ""})
    before = sorted(kineto.tracevet.folder.rglob("*"))
    assert f"a.txt, b.txt, since {kineto.first[:10]}" in said(kineto.integrate("--dry-run"))
    assert f"to b.txt, since {second[:10]}" in said(kineto.integrate("--dry-run", "--base=HEAD~"))
    assert kineto.integrate("--dry-run", "--base", "absent").refused("no commit 'absent'")
    assert sorted(kineto.tracevet.folder.rglob("*")) == before


@pytest.mark.parametrize(
    ("keys", "arguments", "words"),
    [
        ({"library": "../lib.so"}, [], "within Kineto's folder"),
        ({"work": "inside"}, [], "inside the candidate"),
        ({}, ["--route", "source"], "needs a host"),
        ({}, ["--route", "overlay", "--only", "build"], "--only"),
        ({}, ["--route", "fast"], "overlay or source"),
    ],
)
def test_bad_settings_are_refused_before_any_build(kineto, keys, arguments, words):
    kineto.configure(**keys)
    done = kineto.integrate(*arguments)
    assert (done.status, words in done.err, kineto.built()) == (2, True, []), done.err
