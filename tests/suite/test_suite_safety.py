"""A run removes only its own files, gives no secret away, and leaves no rank waiting."""

import json
from xml.etree import ElementTree

import pytest

import planted
from traces import as_bytes, healthy

JOB = {"TORCHELASTIC_RUN_ID": "7", "WORLD_SIZE": "2", "LOCAL_RANK": "0", "LOCAL_WORLD_SIZE": "1"}


def names_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name[0] != ".")
    return sorted(str(path.relative_to(folder)) for path in files)


def as_the_first_release_left_it(out):
    for hidden in list(out.rglob(".tracevet-files")):
        hidden.unlink()
    (out / ".tracevet-lock").write_text("")


@pytest.mark.parametrize("is_old", [False, True], ids=["listed", "first-release"])
def test_only_an_earlier_runs_own_files_are_removed(project, is_old):
    project.scenario("my-pass", "record(rig, name=f'try{tries()}')")
    assert project.run("my-pass").status == 0
    folder = project.folder / "tracevet-out/cpu/my-pass"
    if is_old:
        as_the_first_release_left_it(project.folder / "tracevet-out")
    mine = ["before.json", "more/notes.md", "worker-notes.log"]
    for name in mine:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes((folder / "try1.json").read_bytes())

    for number in (2, 3):
        assert project.run("my-pass").status == 0
        assert names_in(folder) == sorted([*mine, "record.json", f"try{number}.json", "worker.log"])
    assert project.judge().status == 0


def test_an_edited_file_is_neither_removed_nor_overwritten(project):
    project.run("my-pass")
    trace = project.folder / "tracevet-out/cpu/my-pass/trace.json"
    trace.write_text("annotated")
    assert "has changed since tracevet wrote it" in project.run("my-pass").err
    assert trace.read_text() == "annotated"
    trace.rename(trace.with_name("annotated.json"))
    assert project.run("my-pass").status == 0


def test_a_users_file_with_the_name_of_a_new_trace_is_not_overwritten(project):
    project.run("my-pass")
    mine = project.folder / "tracevet-out/cpu/my-pass/second.json"
    mine.write_text("mine")
    project.scenario("my-pass", "record(rig, name='second')")
    done = project.run("my-pass")
    assert done.status != 0
    assert "in the way" in done.out + done.err
    assert mine.read_text() == "mine"


def test_a_users_file_with_the_name_of_the_profiles_is_refused(project):
    project.run("my-pass")
    mine = project.folder / "tracevet-out/tracevet-profiles.toml"
    mine.write_text("# mine")
    assert "in the way" in project.run("my-pass").err
    assert mine.read_text() == "# mine"


def test_after_a_kill_the_runs_files_go_and_later_ones_stay(project):
    body = "record(rig, name='first'); time.sleep(0.2); leave_pid('worker')\nwhile True: print('x')"
    project.scenario("my-pass", body)
    with project.start("my-pass", TMPDIR=str(project.folder)) as process:
        project.pid("worker")
        process.kill()
    project.assert_gone("worker")
    folder = project.folder / "tracevet-out/cpu/my-pass"
    (folder / "later.json").write_text("mine")
    project.scenario("my-pass", "record(rig)")
    assert project.run("my-pass").status == 0
    assert names_in(folder) == ["later.json", "record.json", "trace.json", "worker.log"]


def test_a_scenarios_source_or_trace_is_no_output(project):
    for name in ("mine/my_pass.py", "tracevet-out/cpu/my-pass/trace.json"):
        assert "is an input" in project.run("my-pass", "--format", f"html={name}").err
        assert "<html" not in (project.folder / name).read_text()


def test_no_secret_leaves_a_run_or_what_is_made_of_it(project):
    project.environment |= {"HF_TOKEN": planted.TOKEN, "DB_PASSWORD": planted.AWKWARD}
    project.environment |= {"HTTPS_PROXY": "http://me:plantedProxy9@example.invalid"}
    project.environment |= {"MAX_NEW_TOKENS": "131072", "TOKENIZERS_PARALLELISM": "sometimes"}
    project.configure("""
        [backends.cpu.torch]
        device = "cpu"
        activity = "CPU"
        fork = true
        environment = { API_KEY = "plantedInProfile" }
    """)
    show = "values = [os.environ[n] for n in ('HF_TOKEN', 'DB_PASSWORD', 'HTTPS_PROXY', 'API_KEY')]"
    project.scenario("my-crash", f"{show}; print(os.environ, *values, flush=True); os.abort()")
    project.scenario("my-raise", f"{show}; raise ProfilerError(' '.join(values * 99))", fresh=True)
    halves = "[(print(half, end='', flush=True), time.sleep(0.05)) for half in (v[:9], v[9:])]"
    project.scenario("my-pass", f"v = os.environ['HF_TOKEN']; {halves}; record(rig)")

    out = project.folder / "tracevet-out"
    done = project(*project.command("my-*", *planted.into(out)))
    assert done.status == 1, done.err
    assert planted.leaks(done, out) == []
    assert len(json.loads((out / "report.json").read_text())["results"]) == 3
    assert len(ElementTree.parse(out / "report.junit").findall(".//testcase")) >= 3
    log = (out / "cpu/my-crash/worker.log").read_text()
    assert "'MAX_NEW_TOKENS': '131072'" in log
    assert "'TOKENIZERS_PARALLELISM': 'sometimes'" in log
    assert "@example.invalid" in log

    # These run where the secrets are unknown.
    for command in ("judge", "report", "known"):
        again = project.binary(command, out)
        assert again.out
        assert planted.leaks(again) == []


def test_a_jobs_secret_is_masked_under_any_name(project):
    project.environment["BUCKET"] = planted.TOKEN
    project.configure('[ci.jobs.upload]\ncommand = "true"\nsecrets = ["BUCKET"]')
    project.scenario("my-pass", "raise ProfilerError(os.environ['BUCKET'])")
    done = project.run("my-pass")
    assert done.results["my-pass"]["reason"].endswith("***")
    assert planted.leaks(done, project.folder / "tracevet-out") == []


def test_an_error_that_quotes_the_settings_masks_them(project):
    for line in ('url = "https://me:plantedA1@example.invalid" x', 'API_TOKEN = "plantedA1" x'):
        project.configure(line)
        done = project.run()
        assert done.status == 2
        assert planted.leaks(done) == []


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_rank_leaves_when_the_first_is_gone(project, stop):
    project.scenario("my-job", "leave_pid(f'rank{rig.rank}'); time.sleep(600)", ranks=2)
    first, second = (
        project.start("my-job", **JOB, RANK=rank, TMPDIR=str(project.folder)) for rank in "01"
    )
    with first, second:
        try:
            project.pid("rank0"), project.pid("rank1")
            getattr(first, stop)()
            assert b"rank 0 was stopped or killed" in second.communicate(timeout=120)[1]
        finally:
            first.kill(), second.kill()
    assert second.returncode == 2
    project.assert_gone("rank0", "rank1")


def test_a_masked_expectation_keeps_its_verdict_and_drafts_no_entry(project):
    project.environment["DB_PASSWORD"] = "planted"
    project.scenario("my-fail", "record(rig).expect('op name=planted count=1')")
    project.scenario("my-pass", "record(rig).expect('op name=planted count=0')")
    done = project.run("my-*")
    assert planted.leaks(done, project.folder / "tracevet-out") == []
    judged = project.judge()
    assert judged.statuses == done.statuses == {"my-fail": "fail", "my-pass": "pass"}
    assert judged.results["my-fail"]["outcome"] == done.results["my-fail"]["outcome"]
    assert project.binary("known").refused("masked")

    results = project.folder / "tracevet-out/results.json"
    results.write_text(results.read_text().replace('"expectations"', '"lost"'))
    assert project.judge().refused("masked")


def test_an_expectation_is_not_taken_for_a_secret(project):
    project.scenario("my-fail", "record(rig).expect('op name=\"lookup?key=row7\" count=1')")
    assert project.run("my-fail").status == project.judge().status == 1
    assert "key=row7" in project.binary("known").out


def test_common_forms_are_masked_in_a_log_and_ordinary_text_is_not(project):
    forms = {
        "password=@": "password=***",
        '{"access_token": "@", "n": 1}': '{"access_token": "***", "n": 1}',
        r"{\"access_token\": \"@\"}": r"{\"access_token\": \"***\"}",
        "API_KEY: @": "API_KEY: ***",
        "API_KEY = @": "API_KEY = ***",
        "api_key = '@'": "api_key = '***'",
        "get --token @ now": "get --token *** now",
        "['--token', '@']": "['--token', '***']",
        "{'Authorization': 'Bearer @'}": "{'Authorization': 'Bearer ***'}",
        "AWS_SECRET_ACCESS_KEY=/@": "AWS_SECRET_ACCESS_KEY=***",
        "DB_PASSWORD=!@": "DB_PASSWORD=***",
        "DB_PASSWORD='ab& @'": "DB_PASSWORD='***'",
        "/get?sig=@&page=2": "/get?sig=***&page=2",
    }
    ordinary = [
        "key=3",
        "tokens: 512",
        "sorted(rows, key=len)",
        "    token = load(path)",
        "    API_KEY = os.environ['API_KEY']",
        "    login(token=token, password=args.password)",
        "    if token == 'x':",
        "unexpected token: comma",
        "PASS: test_add",
        "--token is needed",
    ]
    lines = [form.replace("@", planted.TOKEN) for form in forms] + ordinary
    project.scenario("my-pass", f"print(*{lines}, sep='\\n'); record(rig)")
    done = project.run("my-pass")
    log = (project.folder / "tracevet-out/cpu/my-pass/worker.log").read_text()
    assert log.splitlines() == [*forms.values(), *ordinary]
    assert planted.leaks(done) == []


@pytest.mark.parametrize("word", ["failure", "notice", "allreduce", "script", "expectation"])
def test_a_plain_word_as_a_secret_leaves_the_formats_whole(project, word):
    project.environment["DB_PASSWORD"] = word
    project.scenario("allreduce", f"print('is {word}'); record(rig).expect('op count=9')")
    out = project.folder / "tracevet-out"
    assert project(*project.command("allreduce", *planted.into(out))).status == 1
    assert ElementTree.parse(out / "report.junit").find(".//failure") is not None
    assert "</script>" in (out / "report.html").read_text()
    assert "::notice title=" in (out / "report.github").read_text()
    (result,) = json.loads((out / "report.json").read_text())["results"]
    assert (result["log"], result["findings"][0]["rule"]) == ("is ***", "expectation")
    assert project("report", out).status == project("judge").status == 1
    assert 'test = "allreduce"' in project("known").out


def test_a_secret_that_is_a_severity_leaves_results_readable(tracevet, tmp_path):
    (tmp_path / "traces").mkdir()
    lone_rank = healthy(distributedInfo={"rank": 0, "world_size": 2})
    (tmp_path / "traces/a.json").write_bytes(as_bytes(lone_rank))
    tracevet("check", "traces", "--format", "json=out.json", env={"DB_PASSWORD": "warning"})
    assert '"severity": "warning"' in (tmp_path / "out.json").read_text()
    assert tracevet("report", "out.json").status == 0


def test_a_module_that_a_scenario_imports_is_no_output(project):
    (project.folder / "helper.py").write_text("N = 1\n")
    project.scenario("my-pass", "import helper; record(rig)")
    assert project.run("my-pass", "--format", "html=helper.py").refused("is an input")
    assert (project.folder / "helper.py").read_text() == "N = 1\n"
