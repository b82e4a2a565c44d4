"""`tracevet report` on the JUnit files that ctest and pytest really write."""

import os
import shutil
import subprocess
import sys

import pytest
from made_results import result, save

CTEST = """
add_test(Config.Parses true)
add_test(Config.Rejects sh -c "echo 'expected <3> & got 4'; exit 1")
add_test(Logger.Aborts sh -c "kill -ABRT $$")
add_test(Cupti.NotBuilt /absent/program)
add_test(Cupti.NeedsGpu sh -c "exit 77")
add_test(Cupti.Disabled true)
set_tests_properties(Cupti.NeedsGpu PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(Cupti.Disabled PROPERTIES DISABLED ON)
"""
PYTEST = """
import pytest
@pytest.fixture
def broken(): raise RuntimeError("no fixture")
class TestTrace:
    def test_passes(self): pass
@pytest.mark.parametrize("text", ["<script>"])
def test_fails(text): assert text == "é"
def test_set_up_raises(broken): pass
def test_skips(): pytest.skip("no device")
@pytest.mark.xfail(reason="a bug")
def test_expected_to_fail(): assert False
def test_interrupts(): raise KeyboardInterrupt
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A folder of files by the two programs."""
    folder = tmp_path_factory.mktemp("junit")
    (folder / "CTestTestfile.cmake").write_text(CTEST)
    (folder / "test_a.py").write_text(PYTEST)
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    commands = [
        ["ctest", "--output-junit", f"{name}.xml", "-R", chosen]
        for name, chosen in [("ctest", "."), ("green", "Parses|Gpu"), ("skipped", "Gpu|Disabled")]
    ]
    commands += [
        [sys.executable, "-m", "pytest", f"--junitxml={name}.xml", "-k", chosen]
        for name, chosen in [
            ("pytest", "not interrupts"),
            ("interrupted", "passes or interrupts"),
            ("none", "nothing"),
        ]
    ]
    for command in commands:
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    return folder


@pytest.fixture
def place(written, tmp_path):
    def copy(name, path):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(written / f"{name}.xml", tmp_path / path)

    return copy


@pytest.fixture
def green_run(tmp_path):
    return save(tmp_path / "out/results.json", [result("gemm", "soft", simulated=True)])


def by_name(done, key="status"):
    return {each["scenario"]: each[key] for each in done.json["results"]}


def test_each_ending_of_a_ctest_test(tracevet, written):
    done = tracevet("report", written / "ctest.xml", "--format=json")
    assert done.status == 1
    assert by_name(done) == {
        "Config.Parses": "pass",
        "Config.Rejects": "fail",
        "Logger.Aborts": "fail",
        "Cupti.NotBuilt": "broken",  # The file says that it was skipped.
        "Cupti.NeedsGpu": "skip",
        "Cupti.Disabled": "skip",
    }
    assert by_name(done, "detail")["Config.Rejects"] == "expected <3> & got 4"


def test_each_ending_of_a_pytest_test(tracevet, written):
    done = tracevet("report", written / "pytest.xml", "--format=json")
    assert done.status == 1
    assert by_name(done) == {
        "test_a.TestTrace.test_passes": "pass",
        "test_a.test_fails[<script>]": "fail",
        "test_a.test_set_up_raises": "broken",
        "test_a.test_skips": "skip",
        "test_a.test_expected_to_fail": "known-fail",
    }
    assert by_name(done, "reason")["test_a.test_skips"] == "no device"


def test_one_verdict_and_one_page_cover_both(tracevet, tmp_path, place, green_run):
    place("green", "out/ctest.xml")
    done = tracevet("report", "out")
    assert (done.status, done.out.splitlines()[-1]) == (0, "2 pass, 1 skip")
    assert "out/ctest.xml: JUnit results" in done.out

    place("pytest", "out/pytest.xml")
    formats = ["--format=html=page.html", "--format=json=merged.json", "--format=markdown"]
    done = tracevet("report", "out", *formats)
    assert (done.status, done.out[:4]) == (1, "## ❌")
    page = (tmp_path / "page.html").read_text()
    assert all(name in page for name in ("gemm", "Config.Parses", "test_fails[&lt;script&gt;]"))
    again = tracevet("report", "merged.json", "--format=markdown")
    assert (again.status, again.out) == (1, done.out)

    save(green_run, [result("gemm", status="fail")])
    assert tracevet("report", green_run, "out/ctest.xml").status == 1


def test_each_folder_has_a_column_and_none_stands_for_a_back_end(tracevet, place):
    place("green", "results/cpu/out/cpu.xml")
    place("ctest", "results/cuda/out/cuda.xml")
    done = tracevet("report", "results", "--format=json", "--expect-backends=cpu")
    assert {each["backend"] for each in done.json["results"]} == {"junit cpu", "junit cuda"}
    assert [gap["backend"] for gap in done.json["missing"]] == ["cpu"]


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("skipped", 2, "all its tests were skipped"),
        ("none", 2, "holds no test"),
        ("interrupted", 1, "did not finish"),
    ],
)
def test_a_file_that_shows_too_little_is_not_green(tracevet, place, green_run, name, status, words):
    place(name, "out/tests.xml")
    done = tracevet("report", "out")
    assert (done.status, words in done.out) == (status, True)


def test_unit_tests_do_not_make_up_for_a_build_that_was_never_tested(tracevet, tmp_path, place):
    save(tmp_path / "out/results.json", [], steps=[{"name": "build", "status": "done"}])
    place("green", "out/tests.xml")
    done = tracevet("report", "out")
    assert (done.status, "holds no result" in done.out) == (1, True)


def test_a_file_that_is_cut_anywhere_is_not_green(tracevet, tmp_path, written, green_run):
    whole = (written / "green.xml").read_bytes().rstrip()
    ends = [0, 3, whole.index(b"<testsuite") + 5, whole.index(b"</testcase>") + 11, len(whole) - 1]
    for content in [*(whole[:end] for end in ends), bytes(99), whole[:-20] + bytes(20)]:
        (tmp_path / "out/tests.xml").write_bytes(content)
        done = tracevet("report", "out")
        assert done.refused("tests.xml", "cut short"), content
        assert done.out.endswith("1 pass, 1 missing\n")


def test_a_failure_outside_any_case_counts(tracevet):
    text = b'<testsuite errors="1"><testcase name="a"/></testsuite>'
    done = tracevet("report", "-", stdin=text)
    assert (done.status, "counts a failure" in done.out) == (1, True)


def test_other_xml_is_refused_by_name_and_passed_over_in_a_folder(tracevet, tmp_path, green_run):
    (tmp_path / "out/Test.xml").write_text('<?xml version="1.0"?>\n<Site Name="a"></Site>')
    assert tracevet("report", "out").status == 0
    assert tracevet("report", "out/Test.xml").refused("no JUnit file", "--output-junit")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(tracevet, tmp_path, written, encoding):
    text = (written / "pytest.xml").read_text()
    (tmp_path / "saved.xml").write_text(text, encoding=encoding, newline="\r\n")
    clean, saved = (tracevet("report", p, "--format=json") for p in (written / "pytest.xml", "."))
    assert by_name(saved, "detail") == by_name(clean, "detail")


@pytest.mark.parametrize("path", ["out/own.xml", "elsewhere/own.xml"])
@pytest.mark.parametrize(
    "contents",
    [
        {"results": [result("gemm"), result("copies", status="fail")]},
        {"results": [], "comparison": {"compared": 1, "backends": ["cpu"]}},
    ],
    ids=["run", "comparison"],
)
def test_tracevets_own_file_is_not_counted_twice(tracevet, tmp_path, path, contents):
    save(tmp_path / "out/results.json", **contents)
    alone = tracevet("report", "./out", f"--format=junit={path}")
    both = tracevet("report", ".")
    assert (both.status, both.out) == (alone.status, alone.out)
    assert tracevet("report", ".", f"--format=junit={path}").status == alone.status


def test_tracevets_own_file_counts_where_its_results_are_lost(tracevet, tmp_path, green_run):
    lost = save(tmp_path / "other/results.json", [result("gemm", "soft", "fail", simulated=True)])
    tracevet("report", lost, "--format=junit=other/own.xml")
    lost.unlink()
    done = tracevet("report", ".", "--format=json")
    found = [(each["backend"], each["simulated"], each["status"]) for each in done.json["results"]]
    assert (done.status, found) == (1, [("soft", True, "pass"), ("soft", True, "fail")])


def test_another_programs_file_is_never_overwritten(tracevet, place, green_run):
    file = place("green", "out/tests.xml")
    before = file.read_bytes()
    assert tracevet("report", "out", "--format=junit=out/tests.xml").refused("is an input")
    assert file.read_bytes() == before
