"""Judging a run's folder again, elsewhere, with no Python."""

import gzip
import json
import os
import shutil

import pytest

from traces import healthy


@pytest.fixture
def out(project, flowless):
    """The folder of a run in which one scenario of two fails."""
    project.scenario("my-flow", f"record(rig, {flowless!r})")
    assert project.run("my-*").status == 1
    return project.folder / "tracevet-out"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rewrite(file, change):
    document = json.loads(file.read_text())
    change(document)
    file.write_text(json.dumps(document))


def test_a_zipped_folder_gives_the_same_verdicts_and_is_not_changed(project, out):
    archive = shutil.make_archive(project.folder / "sent", "zip", project.folder, out.name)
    for gone in (out, project.folder / "mine"):
        shutil.rmtree(gone)
    (project.folder / "tracevet.toml").unlink()
    shutil.unpack_archive(archive, project.folder / "in box")
    before = contents(project.folder / "in box")

    done = project.judge("in box")

    assert (done.status, done.statuses) == (1, {"my-flow": "fail", "my-pass": "pass"})
    assert done.json["facts"]["torch_version"] == "3.1.4+stand.in"
    assert (project.folder / done.results["my-flow"]["findings"][0]["path"]).is_file()
    assert contents(project.folder / "in box") == before
    assert project.judge(archive).refused("unpacked")


def test_the_traces_decide_and_not_the_saved_verdicts(project, out):
    def forge(results):
        for result in results["results"]:
            result.update(status="pass", repeat="echo forged")

    rewrite(out / "results.json", forge)
    trace = out / "cpu/my-pass/trace.json"
    renamed = trace.read_bytes().replace(b"aten::mm", b"aten::add")
    trace.with_suffix(".json.gz").write_bytes(gzip.compress(renamed))
    trace.unlink()

    done = project.judge()

    assert done.statuses == {"my-flow": "fail", "my-pass": "fail"}
    assert done.results["my-pass"]["repeat"] == "tracevet run --backend cpu my-pass"


def test_todays_settings_and_known_failures_apply(project, out):
    project.configure('[check]\nignore = ["flow-paired"]')
    assert project.judge().status == 0

    project.configure(project("known").out)
    assert project.judge().statuses["my-flow"] == "known-fail"
    assert project.judge("--no-known").statuses["my-flow"] == "fail"


def test_todays_skips_apply_and_the_senders_are_pointed_out(project, out):
    project.configure('[[known]]\ntest = "my-flow"\naction = "skip"\nreason = "hangs"')
    done = project.judge()
    assert (done.status, done.statuses["my-flow"], done.notices) == (0, "skip", [])

    project.run("my-*")
    project.configure("")
    [notice] = project.judge().notices
    assert notice.startswith("warning: the run skipped my-flow on cpu")


def test_a_run_that_was_cut_short_is_not_green(project, out):
    rewrite(out / "results.json", lambda results: results["results"].pop(0))

    done = project.judge()

    assert (done.status, done.statuses) == (1, {"my-pass": "pass"})
    assert done.notices == ["error: the run was cut short, and lacks 1 result"]
    rewrite(out / "results.json", lambda results: results["results"].pop(0))
    assert project.judge().refused("before its first result")


def test_a_damaged_folder_is_no_verdict_on_the_profiler(project, out):
    record, trace = "cpu/my-pass/record.json", "cpu/my-pass/trace.json"
    damages = [
        lambda at: (at / trace).unlink(),
        lambda at: ((at / trace).unlink(), os.mkfifo(at / trace)),
        lambda at: ((at / trace).unlink(), (at / trace).symlink_to(out / trace)),
        lambda at: (at / record).unlink(),
        lambda at: (at / record).write_text("{"),
        lambda at: rewrite(at / record, lambda saved: saved.update(traces=[])),
        lambda at: rewrite(at / record, lambda saved: saved.update(ending="known-fail")),
        lambda at: rewrite(at / record, lambda saved: saved["traces"][0].update(file="../x")),
        lambda at: rewrite(at / "results.json", lambda r: r["planned"][0].update(backend="..")),
    ]
    for index, damage in enumerate(damages):
        copy = shutil.copytree(out, project.folder / f"copies/{index}")
        damage(copy)

        assert project.judge(copy).refused("is damaged"), index

    assert project.judge("copies").refused("holds 9 runs")
    assert project.judge("mine").refused("has no results.json")
    assert project.judge("nowhere").refused("no run in")


def test_a_vendors_profile_travels_with_the_folder(project):
    trace = healthy(api="acme", deviceProperties=[])
    trace.remove(trace.all[0].start)
    project.fit("cuda")
    project.scenario("my-flow", f"record(rig, {trace.text().replace('LaunchKernel', 'Go')!r})")
    project.configure(
        """
        [backends.acme]
        signs.calls = ["acme*"]
        calls.kernel_launch = ["acmeGo"]
        torch = { device = "cuda", activity = "CUDA" }
        """
    )
    sent = project.run("my-flow", backend="acme").results["my-flow"]
    project.configure("")

    done = project.judge()

    assert done.results["my-flow"]["reason"] == sent["reason"]
    assert sent["reason"].startswith("flow-paired")
    assert done.results["my-flow"]["traces"][0]["backend"] == "acme"
    assert "the sender's profiles" in done.notices[0]


def test_an_earlier_run_does_not_pass_for_one_that_could_not_start(project):
    assert project.run("my-pass").status == 0

    assert project.run("my-pass", backend="cuda").status == 2

    assert project("report", "tracevet-out").refused("the last run in this folder stopped", "cuda")
    assert project.judge().statuses == {"my-pass": "pass"}
