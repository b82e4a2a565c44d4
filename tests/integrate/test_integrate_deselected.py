"""Lists of deselected tests: as bash arrays, and one for each back end."""

import subprocess

import pytest
import tomllib

from doc_samples import blocks
from hosts import commit

SCRIPT = r"""#!/usr/bin/env bash
# What this back end's build needs (and doesn't).
CMAKE_FLAGS=(
  -DBACKEND=cuda
  "-DSAMPLING=${SAMPLING:-OFF}"
)
if [ -f /absent/vars.sh ]; then
  source /absent/vars.sh
fi
export GENERATORS=(tools/generate.py)

DESELECTED_TESTS=(test_a.py::test_replaced)
# shellcheck disable=SC2034
DESELECTED_TESTS=(
  test_a.py::TestA::test_one

  # It hangs (see https://example.com/1),
  # and that isn't ours to mend.
  test_a.py::TestA::test_two "test_a.py::test_three[shape=(1, 2) #3]" \
  'test_a.py::test_four[$x]'  # Its own reason.
  # test_a.py::test_mended
)
declare -a DESELECTED_TESTS+=( test_b.py "test_a.py::test_five[\"\n]") # At the end.
"""


@pytest.fixture
def imported(tracevet, tmp_path):
    def call(text, **how):
        (tmp_path / "config.sh").write_text(text, **how)
        return tracevet("upstream", "--import-deselected", "config.sh", "--backend", "cuda")

    return call


def entries_of(done):
    assert done.status == 0, done.err
    return tomllib.loads(done.out).get("known", [])


@pytest.mark.parametrize("how", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_an_array_holds_what_it_does_for_bash(imported, how):
    show = SCRIPT + 'printf "%s\\n" "${DESELECTED_TESTS[@]}"'
    wanted = subprocess.check_output(["bash", "-c", show], text=True).splitlines()
    entries = entries_of(imported(SCRIPT, **how))
    assert [entry["test"] for entry in entries] == wanted
    hangs = "It hangs (see https://example.com/1), and that isn't ours to mend."
    assert [entry["reason"] for entry in entries] == [
        "deselected in config.sh",
        *[hangs] * 2,
        "Its own reason.",
        *["At the end."] * 2,
    ]
    assert entries[1]["link"] == "https://example.com/1"
    assert all(entry["when"] == {"backend": "cuda"} for entry in entries)


@pytest.mark.parametrize(
    ("text", "tests"),
    [
        ("FLAGS=(-O2)\nDESELECTED_TESTS=()", []),
        ("FLAGS=(-O2)\nSKIP=(a.py::b)", ["a.py::b"]),
        ("ARGS=(--deselect a.py::b --deselect=a.py::c)", ["a.py::b", "a.py::c"]),
        ("a.py::b[1, shape=(1, 2)]", ["a.py::b[1, shape=(1, 2)]"]),
    ],
)
def test_other_ways_to_write_a_list(imported, text, tests):
    assert [entry["test"] for entry in entries_of(imported(text))] == tests


def test_the_two_lists_in_the_manual_agree(imported):
    texts = [blocks("upstream-tests.md", kind)[0] for kind in ("text", "bash")]
    plain, array = ([entry["test"] for entry in entries_of(imported(text))] for text in texts)
    assert (plain, len(plain)) == (array, 2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("DESELECTED=(\n  a.py::b\n", ["config.sh:1", "')' is missing"]),
        ('DESELECTED=(\n  "$FILE::b"\n)', ["config.sh:2", "write the id out"]),
        ("DESELECTED=(a.py::test_{b,c})", ["write the id out"]),
        ('DESELECTED=(\n  "a.py::b\n)', ["config.sh:2", "quote"]),
        ("DESELECTED=(\n  a.py::b\n  -x\n)", ["config.sh:3", "no node id"]),
        ("if true; then\n  DESELECTED+=(a.py)\nfi", ["config.sh:2", "condition"]),
        ("[[ $A == 1 ]] && DESELECTED+=(a.py)", ["config.sh:1", "condition"]),
        ("FLAGS=(-O2)", ["no array"]),
        ("RUN=(a.py)\nSKIP=(b.py)", ["several arrays", "DESELECTED_TESTS"]),
    ],
)
def test_what_only_bash_could_tell_is_refused(imported, text, words):
    done = imported(text)
    assert done.refused(*words), done.err


def test_a_back_end_has_lists_of_its_own(project):
    tests = "def test_one(): pass\ndef test_two(): pass"
    commit(project.host, {"test_shared.py": tests, "test_own.py": tests})
    for name, test in [("shared", "one"), ("cpu", "two"), ("cuda", "one")]:
        (project.root / f"{name}.sh").write_text(f"DESELECTED_TESTS=(test_own.py::test_{test})")
    tables = """
        [integrate.backends]
        cpu = { tests = "test_own.py", deselected = "cpu.sh" }
        cuda.deselected = "cuda.sh"
        rocm.tests = []"""
    project.configure(tables, tests=["test_shared.py"], deselected=["shared.sh"], scenarios="gemm")

    def planned(backend):
        steps = project.integrate("--dry-run", backend=backend).json["steps"]
        return [step["command"] for step in steps if step["name"] == "tests"]

    assert (planned("cuda"), planned("rocm")) == (["pytest test_shared.py"], [])
    assert {each["scenario"]: each["status"] for each in project.integrate().json["results"]} == {
        "test_own.py::test_one": "pass",
        "test_own.py::test_two": "skip",
        "gemm": "pass",
    }
    (project.root / "cuda.sh").unlink()
    assert "cuda.sh' is no file" in project.integrate("--dry-run").err
