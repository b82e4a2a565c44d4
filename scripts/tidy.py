"""Runs clang-tidy on all cores: `tidy.py CLANG_TIDY FILE...`, from the top of the checkout.

A file is skipped if it passed before, and nothing that was read then has changed since.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path.cwd()
BUILD = ROOT / "build/lint"
RECORDS = ROOT / "build/tidy"
SOFTDEV = ROOT / "softdev"
CLIENTS = ROOT / "tests/tracers/clients"
# What the compiler's -H writes for each header that it opens.
HEADER_LINE = re.compile(r"^\.+ (.*)\n", re.MULTILINE)


@functools.cache
def digest(path: str) -> str:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:
        return "unreadable"


@dataclass
class Unit:
    source: Path
    arguments: list[str]
    settings: str  # Whatever else the verdict depends on.

    @property
    def record(self) -> Path:
        return RECORDS / f"{self.source.relative_to(ROOT)}.json"

    def state(self, inputs: list[str]) -> dict[str, object]:
        digests = {path: digest(path) for path in inputs}
        return {"settings": [*self.arguments, self.settings], "inputs": digests}

    def passed_before(self) -> bool:
        try:
            recorded = json.loads(self.record.read_text())
        except (OSError, ValueError):
            return False
        return bool(recorded == self.state(list(recorded["inputs"])))

    def check(self, clang_tidy: str, started: float) -> bool:
        command = [clang_tidy, "--quiet", "--extra-arg=-H", str(self.source), *self.arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            print(done.stdout + HEADER_LINE.sub("", done.stderr), end="", flush=True)
            return False
        # A configuration counts even where there is none, in case one is added.
        configurations = [str(folder / ".clang-tidy") for folder in self.source.parents]
        headers = {str(BUILD / path) for path in HEADER_LINE.findall(done.stderr)}
        inputs = [str(self.source), *configurations, *sorted(headers)]
        # A file that was saved meanwhile may not be the one that passed.
        if all(path.stat().st_mtime < started for path in map(Path, inputs) if path.exists()):
            self.record.parent.mkdir(parents=True, exist_ok=True)
            self.record.write_text(json.dumps(self.state(inputs)))
        return True


def packaged_headers(tracer: str) -> list[str]:
    """The flags for a tracer whose vendor's headers ./dev has installed."""
    packages = sorted((ROOT / ".deps/vendor-headers" / tracer).glob("*/"))
    folders = [CLIENTS.with_name("headers"), *packages] if packages else []
    return [f"-isystem{folder}" for folder in folders]


def softdev_units(version: str) -> list[Unit]:
    """softdev/ in the units in which it is compiled, less tracers whose headers are not here."""
    sys.path.insert(0, str(ROOT / "python"))
    try:
        from tracevet.softdev import build, find_tracer
        from tracevet.worker.errors import UnsupportedError
    except ModuleNotFoundError:
        sys.exit("softdev/ cannot be linted without PyTorch's headers")

    parts = [build.device_part()]
    for folder in sorted(path for path in (SOFTDEV / "tracers").iterdir() if path.is_dir()):
        try:
            flags = packaged_headers(folder.name) or find_tracer(folder.name).flags()
            parts.append(build.tracer_part(folder.name, flags))
        except UnsupportedError as error:
            print(f"clang-tidy: softdev/tracers/{folder.name} is left out: {error}")

    units = []
    for part in parts:
        # As system headers, the vendors' are not linted.
        flags = [re.sub("^-I", "-isystem", flag) for flag in part.compile_flags]
        for name, files in part.units.items():
            source, text = RECORDS / f"softdev-{name}.cpp", build.unit_source(files)
            if not source.exists() or source.read_text() != text:
                RECORDS.mkdir(parents=True, exist_ok=True)
                source.write_text(text)
            units.append(Unit(source, ["--", "-std=c++20", f"-I{SOFTDEV}", *flags], version))
    return units


def find_units(files: list[Path], version: str) -> list[Unit]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in entries}
    # For a file that is not in the build, clang-tidy borrows the command of a similar one.
    any_command = hashlib.sha256(repr(commands).encode()).hexdigest()
    # With the build's -Werror, .clang-tidy could not turn a diagnostic off.
    arguments = ["-p", str(BUILD), f"--extra-arg=-I{ROOT / 'include'}", "--extra-arg=-Wno-error"]

    units = softdev_units(version) if any(SOFTDEV in file.parents for file in files) else []
    for file in files:
        if file.parent == CLIENTS:
            if flags := packaged_headers(file.stem):
                units.append(Unit(file, ["--", "-std=c++20", f"-I{SOFTDEV}", *flags], version))
        elif SOFTDEV not in file.parents:
            units.append(Unit(file, arguments, version + commands.get(file, any_command)))
    return units


def main(clang_tidy: str, *names: str) -> int:
    version = subprocess.check_output([clang_tidy, "--version"], text=True)
    units = find_units([ROOT / name for name in names], version)
    started = time.time()
    due = [unit for unit in units if not unit.passed_before()]
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))
    with ThreadPoolExecutor(jobs) as pool:
        failed = list(pool.map(lambda unit: unit.check(clang_tidy, started), due)).count(False)
    unchanged = len(units) - len(due)
    print(f"clang-tidy: {len(due)} checked, {failed} with findings, {unchanged} unchanged")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
