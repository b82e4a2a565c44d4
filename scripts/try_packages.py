"""Installs tracevet as a user would, and runs it: `try_packages.py TOOLCHAIN WHEEL`.

Each way gets a new environment outside the checkout, which borrows only PyTorch from this Python.
"""

import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BACKENDS = ["cpu", "soft", "cuda-sim"]
# The compile commands of ./dev's own build, so that ccache has the answers.
AS_DEV_BUILDS = ["build-dir=build/pip", "cmake.define.TRACEVET_WERROR=ON"]


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"packages: {complaint}")


class Installation:
    def __init__(self, folder: Path, *pip_arguments: str | Path) -> None:
        self.folder = folder
        self.binary = folder / "bin/tracevet"
        self.python = folder / "bin/python"
        leaks = {"PYTHONPATH", "LD_LIBRARY_PATH", "TRACEVET", "VIRTUAL_ENV"}
        self.environment = {name: value for name, value in os.environ.items() if name not in leaks}
        self.environment["TRACEVET_CACHE"] = str(folder.parent / "cache")

        folder.mkdir()
        self.run(sys.executable, "-m", "venv", folder)
        compiler = os.environ.get("CXX", "c++")  # scikit-build-core would call it g++.
        self.run(self.python, "-m", "pip", "install", "--quiet", *pip_arguments, CXX=compiler)
        self.lend_torch()

    def run(self, *command: str | Path, status: int = 0, **variables: str) -> str:
        environment = {**self.environment, **variables}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, text=True
        )
        words = " ".join(map(str, command))
        require(done.returncode == status, f"status {done.returncode} from {words}\n{done.stdout}")
        return done.stdout

    def lend_torch(self) -> None:
        """Unlike borrow.py this follows no .pth file, since one of them leads to the checkout."""
        torch = importlib.util.find_spec("torch")
        if torch is None or torch.origin is None:
            sys.exit(f"packages: {sys.executable} has no PyTorch to lend")
        (packages,) = self.folder.glob("lib/python*/site-packages")
        (packages / "torch.pth").write_text(f"{Path(torch.origin).parents[1]}\n")

    def check_suite_runs(self) -> None:
        backends = [f"--backend={name}" for name in BACKENDS]
        report = self.run(self.binary, "run", "gemm", *backends, "--format=json", "--out=out")
        statuses = {each["backend"]: each["status"] for each in json.loads(report)["results"]}
        require(statuses == dict.fromkeys(BACKENDS, "pass"), f"gemm did not pass: {statuses}")

    def check_reduces(self) -> None:
        self.run(self.binary, "run", "gemm", "--inject=kernel-no-flow", "--out=faulty", status=1)
        report = self.run(self.binary, "reduce", "faulty/soft/gemm/trace.json", "-o", "small.json")
        require("flow-paired" in report, f"reduce kept another failure:\n{report}")
        self.run(self.binary, "check", "small.json", status=1)

    def check_package_is_its_own(self) -> None:
        path = self.run(self.python, "-c", "import tracevet; print(tracevet.__file__)").strip()
        require(Path(path).is_relative_to(self.folder), f"tracevet was imported from {path}")

    def check_needs_only(self, glibc: Path) -> None:
        """Runs it with that glibc's own loader, which holds every symbol to its version."""
        (loader,) = glibc.glob("ld-linux*.so*")
        command: list[str | Path] = [loader, "--inhibit-cache", "--library-path", glibc]
        for path in re.findall(r"=> (/.*) \(0x", self.run(*command, "--list", self.binary)):
            is_known = any(Path(path).is_relative_to(folder) for folder in (glibc, self.folder))
            require(is_known, f"the wheel needs {path}, which is neither in it nor in glibc")
        traces = sorted(self.folder.glob("out/soft/gemm/*.json*"))
        traces = [path for path in traces if b"traceEvents" in path.read_bytes()]
        self.run(*command, self.binary, "check", *traces, LD_BIND_NOW="1")

    def check_passes_tests(self) -> None:
        """The wheel's compiler and libraries are years newer than those that ./dev test uses."""
        tests = [ROOT / "tests/reading", ROOT / "tests/rules"]
        pytest = [sys.executable, "-m", "pytest", "--quiet", "--numprocesses=2"]
        self.run(*pytest, *tests, TRACEVET=str(self.binary))

    def check_licences(self) -> None:
        for name in ("LICENSE", "bundled/simdjson/LICENSE", "bundled/cli11/LICENSE"):
            found = self.folder.glob(f"lib/python*/site-packages/tracevet-*/licenses/{name}")
            require(any(found), f"the wheel lacks licenses/{name}")


def try_wheel(folder: Path, wheel: Path, toolchain: Path) -> None:
    installation = Installation(folder, "--no-index", wheel)
    installation.check_package_is_its_own()
    installation.check_licences()
    installation.check_suite_runs()
    installation.check_reduces()
    installation.check_passes_tests()
    (glibc,) = toolchain.glob("*/sysroot/lib64/libc-2.28.so")
    installation.check_needs_only(glibc.parent)
    print(f"packages: {wheel.name} works, also on glibc 2.28")


def try_git(folder: Path) -> None:
    settings = [f"--config-settings={setting}" for setting in AS_DEV_BUILDS]
    installation = Installation(folder, *settings, f"git+{ROOT.as_uri()}")
    installation.check_package_is_its_own()
    installation.check_suite_runs()
    installation.check_reduces()
    print("packages: the last commit, installed from git+file://, works")


def main(toolchain: Path, wheel: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="tracevet-packages-") as name:
        scratch = Path(name).resolve()
        try_wheel(scratch / "wheel", wheel.resolve(), toolchain.resolve())
        try_git(scratch / "git")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
