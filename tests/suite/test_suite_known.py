"""Known failures, and the command that writes them."""

import re

import pytest
import tomllib

MISS = "record(rig).expect('op count=2')"


def entry(test, failure='"expectation"', **keys):
    keys = {"test": f'"{test}"', "failure": failure, "reason": '"a bug"', **keys}
    return "[[known]]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items() if value)


def failing_on(*tries):
    return f"record(rig).expect(f'op count={{1 + (tries() in {tries})}}')"


def test_what_an_entry_allows_is_green(project):
    project.scenario("my-fails", failing_on(1, 2, 3))
    project.scenario("my-crashes", "os.abort()")
    project.scenario("my-hangs", "tries(); time.sleep(600)")
    project.scenario("my-flakes", failing_on(1, 2))
    project.scenario("my-always-flakes", failing_on(1, 2, 3))
    project.configure(
        entry("my-fails", link='"https://example.com/1"', expires="2999-01-01")
        + entry("my-crashes", '"crash: *Aborted*"')
        + entry("my-hangs", None, action='"skip"')
        + entry("my-*flakes", action='"flaky"')
        + entry("my-pass", action='"flaky"')
        + entry("test_profiler.py::test_other")
    )

    done = project.run("my-*")

    assert done.status == 0
    assert {name: (status, project.tries(name)) for name, status in done.statuses.items()} == {
        "my-always-flakes": ("known-fail", 3),
        "my-crashes": ("known-fail", 0),
        "my-fails": ("known-fail", 1),
        "my-flakes": ("flaky", 3),
        "my-hangs": ("skip", 0),
        "my-pass": ("pass", 0),
    }
    assert done.results["my-fails"]["known"]["link"] == "https://example.com/1"
    assert done.results["my-fails"]["findings"]
    assert project.judge().statuses == done.statuses
    assert project.run("my-crashes", "--no-known").statuses == {"my-crashes": "crash"}


@pytest.mark.parametrize(
    ("body", "known", "status"),
    [
        ("record(rig)", entry("my-test"), "unexpected-pass"),
        (failing_on(2), entry("my-test"), "flaky"),
        (failing_on(1), "", "flaky"),
        (f"tries() > 1 or os.abort(); {MISS}", entry("my-test"), "flaky"),
        ("os.abort()", entry("my-test"), "crash"),
        (MISS, entry("my-test", '"expectation: *count=3*"'), "fail"),
        (MISS + "; record(rig, '', 'other')", entry("my-test"), "fail"),
        (MISS + "; raise ProfilerError('no')", entry("my-test", '"fail: no"'), "fail"),
        ("record(rig, '')", entry("my-test", action='"flaky"'), "fail"),
        (MISS, entry("my-test") + entry("my-test", '"flow-paired"'), "known-fail"),
    ],
    ids=range(10),
)
def test_a_surprise_is_red(project, body, known, status):
    project.scenario("my-test", body)
    project.configure(known)

    done = project.run("my-test")

    assert (done.status, done.statuses) == (1, {"my-test": status})
    is_retried = (project.folder / "tracevet-out/cpu/my-test/retry-1/record.json").exists()
    assert is_retried == (status != "known-fail")


def test_conditions_are_over_the_probed_facts(project):
    conditions = {
        'backend = "rocm"': True,
        'backend = ["cpu", "cuda"]': False,
        'architecture = "gfx9*", warp_size = 64, device = "Stand*"': True,
        'backend = "rocm", architecture = "gfx90a"': False,
        'torch = "3.1"': True,
        'torch = "3.1.*"': True,
        'torch = "3.1.40"': False,
        'torch = ">=2.9, <3.10"': True,
        'torch = ">3.1"': False,
        'torch = ["2.9", "!=3.1.3"]': True,
        'runtime = "7.1", python = ">=3.10", fault = ""': True,
        'fault = "lost-kernels"': False,
    }
    project.fit("rocm")
    names = [f"my-{index:02}" for index in range(len(conditions))]
    for name in names:
        project.scenario(name, "raise UnsupportedError('it ran')")
    project.configure(
        "".join(
            entry(name, None, action='"skip"', when=f"{{ {when} }}")
            for name, when in zip(names, conditions, strict=True)
        )
    )

    done = project.run(*names, backend="rocm")

    skipped = [status == "skip" for status in done.statuses.values()]
    assert dict(zip(conditions, skipped, strict=True)) == conditions


@pytest.mark.parametrize(
    ("known", "complaint"),
    [
        (entry("gemm", expires="2020-01-01"), "expired on 2020-01-01"),
        (entry("my-pass", None, action='"skip"', expires='"2020-01-01"'), "expired"),
        (entry("gem"), "did you mean 'gemm'"),
        (entry("gemm", when='{ architectur = "x" }'), "did you mean 'architecture'"),
        (entry("gemm", when='{ backend = "rcom" }'), "did you mean 'rocm'"),
        (entry("gemm", when='{ fault = "lost-kernel" }'), "did you mean 'lost-kernels'"),
    ],
    ids=range(6),
)
def test_a_stale_entry_fails_a_run_of_any_scenario(project, known, complaint):
    project.configure(known)

    done = project(*project.command("my-pass"))

    assert done.status == 1
    assert complaint in done.out
    assert re.search(r"^pass +cpu +my-pass", done.out, re.MULTILINE)
    assert complaint in project("known").err


@pytest.mark.parametrize(
    ("known", "complaint"),
    [
        (entry("gemm", None), "needs the 'code' or 'failure'"),
        (entry("gemm", reason=None), "needs a 'reason'"),
        (entry("gemm", action='"skipp"'), "did you mean 'skip'"),
        (entry("gemm", expires='"soon"'), "must be a date"),
        (entry("gemm", when='{ torch = "~2" }'), "is no version"),
        (entry("gemm", when="{ torch = 2.10 }"), "in quotes"),
        (entry("gemm", expire="2999-01-01"), "did you mean 'expires'"),
    ],
    ids=range(7),
)
def test_a_malformed_entry_is_located(project, known, complaint):
    project.configure(known)

    done = project.run("my-pass")

    assert done.status == 2
    assert re.search(rf"tracevet.toml:\d+:\d+: .*{complaint}", done.err)


def test_a_shipped_entry_that_passes_is_a_notice(project):
    project.machine["version"] = "2.14.1+cpu"
    project.scenario("odd-names", "record(rig)")

    done = project.run("odd-names")

    assert (done.status, done.statuses) == (0, {"odd-names": "pass"})
    [notice] = done.notices
    assert notice.startswith("note: odd-names on cpu passes")


def test_the_written_entries_make_the_next_run_green(project, flowless):
    project.scenario("my-miss", "record(rig).expect(f'op pid={os.getpid() + 10000}')")
    project.scenario("my-time", "record(rig).expect(f'op total>=9.{tries()}s')")
    project.scenario(
        "my-unit", "raise ProfilerError('900 ms, alas' if tries() < 3 else '1 s, alas')"
    )
    project.scenario("my-rule", f"record(rig, {flowless!r}).expect('op count=9')")
    project.scenario("my-crash", "os.abort()")
    project.scenario("my-raise", r"""raise OSError(f'"\\ \x1b\x7f \'\'\' é {rig.scratch}')""")
    project.scenario("my-flake", failing_on(1, 3))
    project.scenario("my-hang", "time.sleep(600)", time_limit=1)
    config = project.folder / "tracevet.toml"
    before = config.read_text().rstrip()
    config.write_text(before)
    assert project.run("my-*").status == 1

    written = project("known")

    assert (written.status, config.read_text()) == (0, before)
    entries = tomllib.loads(written.out)["known"]
    assert [each["when"] for each in entries] == [{"backend": "cpu", "torch": "3.1.4"}] * 8
    config.write_text(before + written.out)
    assert project("known").out == ""
    again = project.run("my-*")
    assert again.status == 0
    assert again.statuses == {
        **dict.fromkeys(["my-crash", "my-miss", "my-raise", "my-rule"], "known-fail"),
        **dict.fromkeys(["my-time", "my-unit"], "known-fail"),
        **{"my-flake": "flaky", "my-hang": "skip", "my-pass": "pass"},
    }

    project.scenario("my-crash", "os.kill(os.getpid(), signal.SIGSEGV)")
    project.scenario("my-rule", f"record(rig, {flowless!r}).expect('op count=8')")
    assert project.run("my-crash", "my-rule").statuses == {"my-crash": "crash", "my-rule": "fail"}


def test_known_needs_a_run_and_overwrites_nothing(project):
    assert project("known").refused("no run in 'tracevet-out'", "tracevet run")
    project.scenario("my-miss", MISS)
    project.run("my-miss", "--out", "there")

    assert project("known", "there", "-o", "tracevet.toml").refused("never changed", ">>")
    assert project("known", "there/results.json", "-o", "new.toml").status == 0
    [written] = tomllib.loads((project.folder / "new.toml").read_text())["known"]
    assert written["test"] == "my-miss"


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("flow-paired/no-start", "known-fail"),
        ("flow-paired", "known-fail"),
        ("flow-paired/no-*", "known-fail"),
        ("flow-paired/no-finish", "fail"),
    ],
)
def test_an_entry_can_name_a_code(project, flowless, code, status):
    project.scenario("my-rule", f"record(rig, {flowless!r})")
    project.configure(entry("my-rule", None, code=f'"{code}"'))

    assert project.run("my-rule").statuses == {"my-rule": status}


def test_drafts_name_codes_that_explain_lists(project, flowless):
    project.scenario("my-rule", f"record(rig, {flowless!r}).expect(f'op pid={{os.getpid()}}')")
    project.run("my-rule")

    [draft] = tomllib.loads(project("known").out)["known"]

    assert draft["code"] == ["flow-paired/no-start", "expectation/too-few op pid=*"]
    assert "failure" not in draft
    for rule, code in [("flow-paired", "no-start"), ("expectation", "too-few")]:
        assert re.search(rf"^  {code} +error", project("explain", rule).out, re.M)


def test_excusing_a_failure_leaves_its_outcome_as_it_was(project):
    project.scenario("my-crash", "os.abort()")
    project.configure(entry("my-crash", None, code='"crash/aborted"'))

    excused = project.run("my-crash").results["my-crash"]
    plain = project.judge("--no-known").results["my-crash"]

    assert (excused["status"], excused["reason"], excused["unexcused"]) == (
        "known-fail",
        "a bug",
        [],
    )
    assert (plain["status"], plain["unexcused"]) == ("crash", plain["outcome"]["failures"])
    assert excused["outcome"] == plain["outcome"]
    assert [each["code"] for each in excused["outcome"]["failures"]] == ["aborted"]


def test_a_crash_at_exit_does_not_excuse_one_midway(project):
    project.scenario("my-crash", "atexit.register(os.abort); record(rig)", fresh=True)
    project.run("my-crash")
    project.configure(project("known").out)
    assert project.run("my-crash").statuses == {"my-crash": "known-fail"}

    project.scenario("my-crash", "os.abort()", fresh=True)
    assert project.run("my-crash").statuses == {"my-crash": "crash"}
