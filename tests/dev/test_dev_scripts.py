"""The Python scripts that ./dev calls."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"
# It reads one header, and objects to the word "bad" there.
CLANG_TIDY = """#!/bin/sh
[ "$1" = --version ] && exit
echo ". $PWD/a.hpp" >&2
! grep bad a.hpp
"""


def make_venv(folder, **modules):
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    for name, text in modules.items():
        (packages / f"{name}.py").write_text(text)
    return folder / "bin/python"


def test_a_borrower_sees_the_lenders_packages_after_its_own(tmp_path):
    lender = make_venv(tmp_path / "lender", lent="", both="owner = 'lender'")
    borrower = make_venv(tmp_path / "borrower", both="owner = 'borrower'")
    subprocess.run([borrower, SCRIPTS / "borrow.py", lender], check=True)
    program = "import both, lent; print(both.owner)"
    assert subprocess.check_output([borrower, "-c", program], text=True) == "borrower\n"


@pytest.fixture
def tidy(tmp_path):
    (tmp_path / "build/lint").mkdir(parents=True)
    commands = [{"file": str(tmp_path / "a.cpp"), "command": "c++ a.cpp"}]
    (tmp_path / "build/lint/compile_commands.json").write_text(json.dumps(commands))
    (tmp_path / "a.cpp").touch()
    (tmp_path / "a.hpp").touch()
    (tmp_path / "clang-tidy").write_text(CLANG_TIDY)
    (tmp_path / "clang-tidy").chmod(0o755)

    def run():
        command = [sys.executable, SCRIPTS / "tidy.py", "./clang-tidy", "a.cpp"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout.splitlines()[-1].removeprefix("clang-tidy: ")

    return run


@pytest.mark.parametrize("changed", ["a.cpp", "a.hpp", ".clang-tidy"])
def test_tidy_skips_a_file_until_something_that_it_read_changes(tidy, tmp_path, changed):
    assert tidy() == (0, "1 checked, 0 with findings, 0 unchanged")
    assert tidy() == (0, "0 checked, 0 with findings, 1 unchanged")
    (tmp_path / changed).write_text("changed")
    assert tidy() == (0, "1 checked, 0 with findings, 0 unchanged")


def test_tidy_never_skips_a_file_with_findings(tidy, tmp_path):
    (tmp_path / "a.hpp").write_text("bad")
    assert tidy() == tidy() == (1, "1 checked, 1 with findings, 0 unchanged")
