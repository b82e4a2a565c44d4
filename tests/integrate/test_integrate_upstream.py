"""`tracevet upstream`, on small pytest files."""

import json

import pytest
import tomllib

EVERY_ENDING = """
import ctypes, os, pathlib, signal, unittest, pytest

@pytest.fixture
def broken(): raise RuntimeError("no fixture")

def test_passes(): pass
def test_segfaults(): ctypes.string_at(0)
def test_hangs():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    ctypes.PyDLL(None).sleep(600)
def test_exits(): os._exit(0)
def test_fails(): assert 1 == 2
def test_set_up_raises(broken): pass
def test_skips(): pytest.skip("no device")
@pytest.mark.xfail(reason="a bug")
def test_expected_to_fail(): assert False
@pytest.mark.xfail(strict=True)
def test_strictly_expected_to_fail(): pass
def test_flakes():
    first = not os.path.exists("tried")
    pathlib.Path("tried").touch()
    assert not first
@pytest.mark.parametrize("text", ["a::b #1"])
def test_odd_id(text): pass

class TestLast(unittest.TestCase):
    def test_subtests(self):
        for number in (1, 2):
            with self.subTest(number):
                self.assertEqual(number, 2)
    def test_still_runs(self): pass
"""

LISTED = """
import pytest
class TestProfilerCPU:
    def test_off(self): pass
    def test_off_not_really(self): pass
    def test_typed_cpu_float32(self): assert False
    def test_rocm_only(self): pass
    def test_no_such_platform(self): assert False
@pytest.mark.parametrize("number", [1, 2])
def test_deselected(number): assert number == 1
def test_deselected_not_really(): pass
def test_mended(): pass
def test_known(): raise ValueError("a known bug")
"""
DISABLED = {
    "test_off (__main__.TestProfiler)": ["https://example.com/1", []],
    "test_typed (__main__.TestProfiler)": ["2", "https://example.com/2", ["linux"]],
    "test_rocm_only (__main__.TestProfiler)": ["https://example.com/3", ["rocm", "cuda"]],
    "test_no_such_platform (__main__.TestProfiler)": ["https://example.com/4", ["cuda"]],
    "test_renamed (__main__.TestProfiler)": ["https://example.com/5", []],
    "test_elsewhere (__main__.TestAutograd)": ["https://example.com/6", []],
}
DESELECTED = """
# It hangs
# on some machines.
--deselect "test_listed.py::test_deselected" \\

test_listed.py::test_mended  # An old bug.
test_listed.py::test_gone
test_deleted.py::test_a
"""
KNOWN = """
[[known]]
test = "test_listed.py::test_known"
failure = "fail: ValueError*"
reason = "It is being fixed"
"""


@pytest.fixture
def upstream(tracevet):
    def run(files, *arguments, **options):
        for name, text in files.items():
            (tracevet.folder / name).parent.mkdir(exist_ok=True)
            (tracevet.folder / name).write_text(text)
        return tracevet("upstream", "--backend", "cpu", "--format", "json", *arguments, **options)

    return run


def by_name(done, key="status"):
    assert done.out, done.err
    return {result["scenario"].split("::test_")[-1]: result[key] for result in done.json["results"]}


def test_each_ending_is_charged_to_its_own_test(upstream):
    files = {
        "pytest.ini": "[pytest]\naddopts = -x -n 2",
        "suite/test_endings.py": EVERY_ENDING,
        "suite/test_crash_on_import.py": "import ctypes; ctypes.string_at(0)",
        "suite/test_raise_on_import.py": "import absent_module",
        "suite/test_crash_at_exit.py": "import atexit, os\ndef test_a(): atexit.register(os.abort)",
    }
    done = upstream(files, "suite", "--timeout", "5")
    assert done.status == 1
    assert by_name(done) == {
        "passes": "pass",
        "segfaults": "crash",
        "hangs": "timeout",
        "exits": "crash",
        "fails": "fail",
        "set_up_raises": "broken",
        "skips": "skip",
        "expected_to_fail": "known-fail",
        "strictly_expected_to_fail": "unexpected-pass",
        "flakes": "flaky",
        "odd_id[a::b #1]": "pass",
        "subtests": "fail",
        "still_runs": "pass",
        "a": "pass",
        "suite/test_crash_at_exit.py": "crash",
        "suite/test_crash_on_import.py": "crash",
        "suite/test_raise_on_import.py": "broken",
    }
    assert "in test_segfaults" in by_name(done, "detail")["segfaults"]
    assert "absent_module" in by_name(done, "reason")["suite/test_raise_on_import.py"]
    assert by_name(done, "reason")["skips"] == "no device"
    assert by_name(done, "repeat")["fails"].endswith(" suite/test_endings.py::test_fails")


LISTS = {
    "test_listed.py": LISTED,
    "disabled.json": json.dumps(DISABLED),
    "deselected.txt": DESELECTED,
    "tracevet.toml": KNOWN,
}


def test_disabled_deselected_and_known_tests(upstream):
    arguments = ("test_listed.py", "--deselected", "deselected.txt")
    done = upstream(LISTS, *arguments, env={"DISABLED_TESTS_FILE": "disabled.json"})
    assert done.status == 0, done.err
    assert by_name(done) == {
        "off": "skip",
        "off_not_really": "pass",
        "typed_cpu_float32": "skip",
        "rocm_only": "pass",
        "no_such_platform": "skip",
        "deselected[1]": "skip",
        "deselected[2]": "skip",
        "deselected_not_really": "pass",
        "mended": "skip",
        "known": "known-fail",
    }
    assert by_name(done, "known")["off"]["link"] == "https://example.com/1"
    assert by_name(done, "reason")["deselected[1]"] == "It hangs on some machines."


def test_an_audit_lists_the_entries_that_pass_or_match_nothing(upstream, tracevet):
    imported = upstream(LISTS, "--import-deselected", "deselected.txt").out
    entries = tomllib.loads(imported)["known"]
    assert entries[1]["reason"] == "An old bug."
    assert all(entry["expires"] and entry["when"] == {"backend": "cpu"} for entry in entries)

    arguments = ("test_listed.py", "--audit", "--disabled-tests", "disabled.json")
    done = upstream({"tracevet.toml": KNOWN + imported}, *arguments)
    assert done.status == 1
    statuses = by_name(done)
    assert statuses["deselected[1]"] == statuses["off"] == "unexpected-pass"
    assert statuses["deselected[2]"] == statuses["typed_cpu_float32"] == "known-fail"
    errors = [each["message"] for each in done.json["notices"] if each["severity"] == "error"]
    assert errors == [
        "the entry 'test_listed.py::test_mended' now passes; remove it",
        "the entry 'test_listed.py::test_gone' matches no test; remove it",
        "the entry 'test_deleted.py::test_a' matches no test; remove it",
        "the entry 'test_off (__main__.TestProfiler)' now passes; remove it",
        "the entry 'test_renamed (__main__.TestProfiler)' matches no test; remove it",
    ]
    assert "test_elsewhere" in done.json["notices"][-1]["message"]


def test_a_shard_runs_its_part_and_knows_the_rest(upstream, tracevet):
    files = {"test_a.py": "def test_one(): pass\ndef test_two(): pass"}
    done = upstream(files, "test_a.py", "--shard", "2/2")
    assert by_name(done) == {"two": "pass"}
    assert "missing test_a.py::test_one" in tracevet("report", "tracevet-out").out


def test_fail_fast_stops_once_a_failure_is_certain(upstream, tracevet):
    first = """
import pathlib
def test_known(): raise ValueError("a known bug")
def test_passes(): pass
def test_fails():
    with pathlib.Path("tries").open("a") as tries: tries.write("x")
    assert False
def test_next(): pass
"""
    later = "import pathlib\ndef test_later(): pathlib.Path('ran').touch()"
    files = {"test_listed.py": first, "test_z.py": later, "tracevet.toml": KNOWN}
    done = upstream(files, "test_listed.py", "test_z.py", "--fail-fast")
    assert (done.status, done.json["complete"]) == (1, False)
    assert by_name(done) == {"known": "known-fail", "passes": "pass", "fails": "fail"}
    assert (tracevet.folder / "tries").read_text() == "xx"
    assert not (tracevet.folder / "ran").exists()
    missing = tracevet("report", "tracevet-out", "--format", "json").json["missing"]
    unrun = ["test_listed.py::test_next", "test_z.py::test_later"]
    assert [gap["scenario"] for gap in missing] == unrun


def test_fail_fast_stops_at_a_file_that_does_not_import(upstream):
    files = {"test_a.py": "def test_a(): pass", "test_b.py": "import absent_module"}
    done = upstream(files, *files, "--fail-fast")
    assert (done.status, done.json["complete"]) == (1, False)
    assert by_name(done) == {"test_b.py": "broken"}


def test_fail_fast_goes_on_after_a_test_that_may_flake(upstream):
    text = """
import os, pathlib
def test_flakes():
    first = not os.path.exists("tried")
    pathlib.Path("tried").touch()
    assert not first
def test_next(): pass
"""
    known = """
[[known]]
test = "test_a.py::test_flakes"
action = "flaky"
code = "fail"
reason = "a race"
"""
    done = upstream({"test_a.py": text, "tracevet.toml": known}, "test_a.py", "--fail-fast")
    assert (done.status, done.json["complete"], by_name(done)["next"]) == (0, True, "pass")


@pytest.fixture
def rocm_build(tmp_path):
    """The environment in which PyTorch says that it was built for ROCm."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(
        "import sys, types\n"
        "version = sys.modules['torch.version'] = types.ModuleType('torch.version')\n"
        "vars(version).update(__version__='2.14.1', git_version='', debug=False)\n"
        "vars(version).update(cuda=None, xpu=None, hip='7.2', rocm='7.2')\n"
        "def attach(event, arguments):\n"
        "    if event == 'import' and 'torch' in sys.modules:\n"
        "        sys.modules['torch'].version = version\n"
        "sys.addaudithook(attach)\n"
    )
    return {"PYTHONPATH": str(tmp_path / "site")}


def test_a_rocm_build_gets_its_variable_and_its_platform(upstream, rocm_build):
    test = "import os\ndef test_told(): assert os.environ['PYTORCH_TEST_WITH_ROCM'] == '1'"
    arguments = ("test_told.py", "test_listed.py::TestProfilerCPU::test_rocm_only")
    files = {**LISTS, "test_told.py": test}
    done = upstream(files, *arguments, "--disabled-tests", "disabled.json", env=rocm_build)
    assert by_name(done) == {"told": "pass", "rocm_only": "skip"}


def test_a_variable_that_contradicts_the_build_is_refused(upstream, rocm_build):
    files = {"test_a.py": "def test_a(): pass"}
    denied = upstream(files, "test_a.py", env={**rocm_build, "PYTORCH_TEST_WITH_ROCM": "0"})
    assert denied.refused("PYTORCH_TEST_WITH_ROCM=0 contradicts a rocm build")
    claimed = upstream(files, "test_a.py", env={"PYTORCH_TEST_WITH_ROCM": "1"})
    assert claimed.refused("PYTORCH_TEST_WITH_ROCM=1", "no rocm build")


@pytest.mark.parametrize(
    ("text", "argument", "cause"),
    [
        ("", "test_a.py", "found none"),
        ("import expected_helper", "test_a.py", "expected_helper"),
        ("def test_a(): pass", "test_a.py::test_b", "not found"),
    ],
)
def test_no_tests_collected_is_an_error(upstream, text, argument, cause):
    assert upstream({"test_a.py": text}, argument).refused("no tests were collected", cause)


def test_bad_input_is_refused_before_any_test(upstream):
    files = {"test_a.py": "", "list.json": '{"test_a": 1}', "list.txt": "\nnot an id"}
    assert upstream(files).refused("name the tests")
    assert upstream(files, "absent.py").refused("absent.py", "does not exist")
    assert upstream(files, "test_a.py", "--disabled-tests", "list.json").refused("'test_a'")
    assert upstream(files, "test_a.py", "--deselected", "list.txt").refused("list.txt:2")
