"""A copy of ./dev on a pretended machine, whose programs only write down how they were called."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
REAL = (
    "basename bash cat chmod cksum cmp cp dirname env flock git grep install ln mkdir mv realpath"
)
REAL += " rm touch true"

PYTHON = """
case "$*" in
  "-m venv "*) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && cp "$0" "$3/bin/pip" ;;
  *sysconfig*) echo "$MACHINE/include" ;;
  *sys.prefix*) dirname "$(dirname "$0")" ;;
esac
"""
CMAKE = """
case $1 in
  --version) echo "cmake version ${CMAKE_VERSION:-3.25.1}" ;;
  --fresh) mkdir -p "build/$3" && touch "build/$3/build.ninja" ;;
  --build) cp "$MACHINE/store/tracevet" "build/$3/" ;;
esac
"""
# A header is there unless the machine lacks it and the compiler is the machine's own.
COMPILER = '[[ $0 != "$MACHINE"/bin/* ]] || ! grep -qFf "$MACHINE/lacks"'
APT = '[[ $* != *" install "* ]] || : >"$MACHINE/lacks"'
CONDA = """
mkdir -p "$5/bin"
case $5 in
  */toolchain) cp "$MACHINE"/store/{c++,cmake,ninja,python3} "$5/bin" ;;
  *) cp "$MACHINE/store/$(basename "$5")" "$5/bin" ;;
esac
"""
STAND_INS = {
    "act": "",
    "actionlint": "",
    "apt-get": APT,
    "c++": COMPILER,
    "chromium": "",
    "clang-format": 'echo "version 22.1"',
    "clang-tidy": 'echo "version 22.1"',
    "cmake": CMAKE,
    "conda": CONDA,
    "ctest": "",
    "id": 'echo "$USER_ID"',
    "micromamba": CONDA,
    "ninja": "",
    "pkg-config": "",
    "python3": PYTHON,
    "shellcheck": "",
    "sudo": 'shift && exec "$@"',
    "tracevet": 'echo "ran in $PWD" && exit "${VERDICT:-0}"',
    "zstd": "",
}
PRELUDE = """#!/usr/bin/env bash
call="${0##*/} $*"
echo "$call" >>"$MACHINE/calls"
[[ -z $FAIL || $call != $FAIL ]] || exit 1
"""
NOT_INSTALLED = {"apt-get", "conda", "micromamba", "sudo", "tracevet"}


class Machine:
    """At first it has all that ./dev needs, no package manager, and a user who is not root."""

    def __init__(self, folder):
        self.folder = folder
        self.checkout = folder / "a checkout"
        self.environment = {"PATH": str(folder / "bin"), "MACHINE": str(folder), "USER_ID": "1000"}

        for name in ("bin", "store", "include"):
            (folder / name).mkdir()
        (folder / "include/Python.h").touch()
        self.lack_headers()
        for name in REAL.split():
            (folder / "bin" / name).symlink_to(shutil.which(name))
        for name, body in STAND_INS.items():
            (folder / "store" / name).write_text(PRELUDE + body)
            (folder / "store" / name).chmod(0o755)
        self.add(*STAND_INS.keys() - NOT_INSTALLED)

        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        for name in ("dev", "CMakePresets.json", "pyproject.toml", ".gitignore"):
            shutil.copy(ROOT / name, self.checkout)

    def add(self, *programs):
        for name in programs:
            shutil.copy(self.folder / "store" / name, self.folder / "bin")

    def remove(self, program):
        (self.folder / "bin" / program).unlink()

    def become_root(self):
        self.environment["USER_ID"] = "0"

    def lack_headers(self, *headers):
        (self.folder / "lacks").write_text("".join(f"{header}\n" for header in headers))

    def run(self, program, *arguments, cwd=None, **variables):
        """FAIL is a pattern for the calls that fail."""
        (self.folder / "calls").write_text("")
        return subprocess.run(
            [self.checkout / program, *arguments],
            cwd=cwd or self.checkout,
            env={**self.environment, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def dev(self, *arguments, **options):
        return self.run("dev", *arguments, **options)

    def calls(self, *words):
        """Those of the last run that have all of the words."""
        lines = (self.folder / "calls").read_text().splitlines()
        return [line for line in lines if all(word in line for word in words)]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
