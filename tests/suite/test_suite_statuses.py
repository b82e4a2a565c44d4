"""How each ending of a scenario is told, and what a run leaves behind."""

import json
import subprocess

import pytest

from traces import healthy

ENDINGS = {
    "my-segfault": ("os.kill(os.getpid(), signal.SIGSEGV)", "crash", "Segmentation fault"),
    "my-silent-exit": ("os._exit(0)", "crash", "exited with status 0"),
    "my-crash-at-exit": ("record(rig); atexit.register(os.abort)", "crash", "while shutting down"),
    "my-raise": ("raise ValueError('\\x1b[2J oops')", "broken", "ValueError"),
    "my-long-raise": ("raise ValueError('x' * 10**6)", "broken", "x…"),
    "my-sys-exit": ("sys.exit(0)", "broken", "SystemExit"),
    "my-interrupt": ("raise KeyboardInterrupt", "broken", "KeyboardInterrupt"),
    "my-no-trace": ("pass", "broken", "recorded no trace"),
    "my-same-name": ("record(rig); record(rig)", "broken", "two traces are named trace.json"),
    "my-taken-name": ("record(rig, name='record')", "broken", "cannot be named record.json"),
    "my-bad-spec": ("record(rig).expect('kernal')", "broken", "did you mean 'kernel'"),
    "my-spec-no-text": ("record(rig).expect(7)", "broken", "'7'"),
    "my-bad-bytes": ("raise OSError(os.fsdecode(b'caf\\xe9'))", "broken", "OSError: caf"),
    "my-unsupported": ("raise UnsupportedError('no lasers')", "unsupported", "no lasers"),
    "my-profiler-error": ("raise ProfilerError('it lied')", "fail", "it lied"),
    "my-miss": ("record(rig).expect('op count=2')", "fail", "expectation: "),
    "my-empty-trace": ("record(rig, '')", "fail", "file-complete"),
    "my-unwritten": ("record(rig, None)", "fail", "left no file"),
    "my-forking": ("pid = os.fork(); pid or sys.exit(); os.wait(); record(rig)", "pass", ""),
}


@pytest.mark.parametrize("how", [["--jobs", "3"], ["--no-fork"]])
def test_each_ending_costs_only_its_scenario(project, how):
    for name, (body, _, _) in ENDINGS.items():
        project.scenario(name, body)

    done = project.run("my-*", *how)

    assert done.status == 1
    assert done.statuses == {"my-pass": "pass"} | {name: end[1] for name, end in ENDINGS.items()}
    assert list(done.statuses) == sorted(done.statuses)
    for name, (_, _, reason) in ENDINGS.items():
        assert reason in done.results[name]["reason"]
    assert "my_raise.py" in done.results["my-raise"]["detail"].splitlines()[1]
    assert "my_segfault.py" in done.results["my-segfault"]["detail"]
    assert f"[{len(ENDINGS) + 1}/{len(ENDINGS) + 1}] " in done.err
    assert "\x1b" not in done.err
    assert len(done.out) < 10**6
    assert project.judge().statuses == done.statuses


def test_a_file_that_cannot_be_imported_costs_only_itself(project):
    project.scenario("my-syntax", "pass", on_import="def")
    project.scenario("my-abort", "pass", on_import="os.abort()")
    (project.folder / "mine/my_bare.py").write_text("def run(rig): pass")

    done = project.run("my-*")

    assert done.statuses == {
        "my-abort": "crash",
        "my-bare": "broken",
        "my-pass": "pass",
        "my-syntax": "broken",
    }
    assert "decorated with @scenario()" in done.results["my-bare"]["reason"]


def test_a_scenario_has_helpers_may_spawn_and_hides_no_module(project):
    spawn = """
        child = multiprocessing.get_context("spawn").Process(target=tries)
        child.start()
        child.join()
        record(rig)
        """
    project.scenario("my-spawn", spawn, on_import="import multiprocessing, _helper")
    project.scenario("colorsys", "import colorsys; colorsys.rgb_to_hsv; record(rig)")
    (project.folder / "mine/_helper.py").touch()

    done = project.run("my-spawn", "colorsys")

    assert (done.status, len(done.results), project.tries("my-spawn")) == (0, 2, 1)


def test_a_file_whose_import_hangs_times_out(project):
    project.scenario("my-stuck", "pass", on_import="time.sleep(600)")

    assert project.run("my-stuck", "--timeout", "1").statuses == {"my-stuck": "timeout"}


def test_every_rule_is_applied_to_every_trace(project, flowless):
    project.scenario("my-second", f"record(rig); record(rig, {flowless!r}, 'second')")
    project.scenario("my-also-raises", f"record(rig, {flowless!r}); raise ProfilerError('no')")

    done = project.run("my-second", "my-also-raises")

    for result in done.results.values():
        assert result["status"] == "fail"
        assert [finding["rule"] for finding in result["findings"]] == ["flow-paired"]
    rules = project("list", "rules", "--format", "json").json["rules"]
    per_trace = {rule["name"] for rule in rules} - {"ranks-complete", "ranks-agree", "expectation"}
    assert set(done.results["my-second"]["traces"][1]["rules"]) >= per_trace


def test_the_out_folder_keeps_traces_logs_and_results(project):
    project.scenario("my-talker", "print('hello'); record(rig)")
    out = project.folder / 'a "b" $c \udce9'

    done = project.run("my-talker", "--out", out)

    assert done.status == 0
    assert json.loads((out / "results.json").read_text()) == done.json
    assert (out / "cpu/my-talker/worker.log").read_text() == "hello\n"
    assert project("check", out / "cpu/my-talker/trace.json").status == 0


def test_the_out_folder_loses_nothing_of_the_users(project):
    for name in ("a/results.json", "b/cpu/my-pass/notes.txt"):
        file = project.folder / name
        file.parent.mkdir(parents=True)
        file.write_text("mine")

        assert project.run("my-pass", "--out", name[0]).refused("in the way", "--out")
        assert file.read_text() == "mine"


def test_two_runs_cannot_share_a_folder(project):
    project.scenario("my-waiter", "leave_pid('worker'); time.sleep(600)")
    with project.start("my-waiter") as first:
        try:
            project.pid("worker")
            assert project.run("my-pass").refused("another run is using")
        finally:
            first.terminate()


def test_the_printed_command_repeats_the_failure(project):
    project.scenario("my-miss", "record(rig).expect('op count=2')")
    (project.folder / "mine").rename(project.folder / "it's mine")
    (project.folder / "tracevet.toml").unlink()

    text = project(*project.command("my-*", "--scenarios", "it's mine")).out
    [command] = [line.partition("repeat:")[2] for line in text.splitlines() if "repeat:" in line]
    again = subprocess.run(
        command + " --format json",
        shell=True,
        cwd=project.folder,
        env=project.binary.environment | project.variables(),
        capture_output=True,
        check=False,
    )

    [result] = json.loads(again.stdout)["results"]
    assert (again.returncode, result["scenario"], result["status"]) == (1, "my-miss", "fail")


def test_a_run_that_tests_nothing_is_green_only_if_its_scenarios_were_named(project):
    project.scenario("my-laser", "raise UnsupportedError('no lasers')")

    named, strict = project.run("my-laser"), project.run("my-laser", "--strict")
    project.configure('[[known]]\ntest = "*"\naction = "skip"\nreason = "later"')
    whole = project.run()

    assert (named.status, named.statuses) == (0, {"my-laser": "unsupported"})
    assert named.notices[-1].startswith("warning: nothing was tested")
    for done in (strict, whole):
        assert done.status == 2
        assert done.notices[-1].startswith("error: nothing was tested")
        assert "nothing was tested" in done.err.splitlines()[-1]


def test_a_profile_that_misses_its_own_traces_is_pointed_out(project):
    project.fit("rocm")
    project.scenario("my-foreign", f"record(rig, {healthy().text()!r})")

    notices = project.run("my-foreign", backend="rocm").notices

    assert any("traces of rocm were read with the cuda profile" in each for each in notices)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gem"], ["unknown scenario", "did you mean 'gemm'"]),
        (["nothing-*"], ["unknown scenario", "tracevet list scenarios", "--scenarios"]),
        (["--backend", "rcom"], ["did you mean 'rocm'"]),
        (["--backend", "cuda"], ["cuda back end is not available", "built without", "--python"]),
        (["--backend", "mtia"], ["cannot be run", "tracevet check"]),
        (["--python", "/no/such/python"], ["/no/such/python", "--python"]),
        (["--python", "true"], ["without an answer", "--python"]),
        (["--python", "cat"], ["without an answer", "…", "--python"]),
        (["--inject", "lost-kernel"], ["did you mean 'lost-kernels'"]),
        (["--inject", "lost-kernels", "--backend", "cpu"], ["no fault", "--backend soft"]),
        (["--shard", "0/2"], ["I/N"]),
        (["--shard", "3/2"], ["I/N"]),
        (["--shard", "half"], ["I/N"]),
        (["my-pass", "--backend", "cpu", "--shard", "2/2"], ["would run nothing"]),
        (["--jobs", "0"], ["--jobs"]),
        (["--scenarios", "caf\udce9"], ["not UTF-8", "rename"]),
        (["--scenarios", "nowhere"], ["nowhere", "folder of .py files"]),
        (["my-pass", "--backend", "cpu", "--out", "tracevet.toml"], ["tracevet.toml"]),
    ],
)
def test_bad_input_is_refused_in_one_line(project, arguments, words):
    done = project("run", *arguments)

    assert done.refused(*words), done.err
    assert done.out == ""
    assert not (project.folder / "tracevet-out").exists()


def test_a_python_without_pytorch_or_kineto_is_refused(project):
    bare = project.folder / "bare"
    bare.write_text('#!/bin/sh\nexec python3 -I -S "$@"\n')
    bare.chmod(0o755)
    project.machine["kineto"] = False

    assert project("run", "--python", bare).refused("PyTorch is not installed", "--python")
    assert project("doctor", "--python", bare).refused("PyTorch is not installed", "--python")
    assert project.run().refused("without Kineto")
