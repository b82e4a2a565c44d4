"""The suite without `compile`, forked from one import of PyTorch, against a fresh one each time."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from typing import Any

from measure import TRACEVET, print_heading, print_row

TARGET = 0.25
BACKENDS = ("cpu", "soft", "cuda-sim")


@dataclass(frozen=True)
class Run:
    seconds: float
    statuses: dict[tuple[str, str], str]


def ask(*arguments: str) -> Any:
    done = subprocess.run(
        [TRACEVET, *arguments, "--format", "json"], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{done.stderr}`tracevet {arguments[0]}` failed, so its time means nothing")
    return json.loads(done.stdout)


def timed_run(*arguments: str) -> Run:
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        results = ask("run", *arguments, "--out", out)["results"]
        seconds = time.perf_counter() - started
    return Run(seconds, {(each["backend"], each["scenario"]): each["status"] for each in results})


def all_but_compile() -> list[str]:
    names = [each["name"] for each in ask("list", "scenarios")["scenarios"]]
    return [name for name in names if name != "compile"]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev bench suite", description=__doc__)
    parser.add_argument("scenarios", nargs="*", help="in place of the whole suite")
    parser.add_argument("--python", default=sys.executable, help="the Python under test")
    options = parser.parse_args(argv)
    machine = ["--python", options.python, *(f"--backend={name}" for name in BACKENDS)]
    scenarios = options.scenarios or all_but_compile()

    # This compiles the software accelerator, and brings PyTorch's files into memory.
    facts = ask("doctor", *machine)["facts"]
    forked = timed_run(*scenarios, *machine)
    fresh = timed_run(*scenarios, *machine, "--no-fork")
    if differences := sorted(forked.statuses.items() ^ fresh.statuses.items()):
        sys.exit(f"forking changed a verdict, so its time means nothing: {differences}")

    cases = len(forked.statuses)
    print(f"{cases} cases on {', '.join(BACKENDS)}, one at a time")
    print(f"PyTorch {facts['torch_version']}\n")
    print_heading("Workers", "In all", "A case")
    for name, run in {"forked": forked, "fresh": fresh}.items():
        print_row(name, f"{run.seconds:.1f} s", f"{run.seconds / cases:.2f} s")
    share = forked.seconds / fresh.seconds
    verdict = "met" if share <= TARGET else "missed"
    print(f"\nForking takes {share:.0%} of the time; the target of {TARGET:.0%} is {verdict}.")
    return 0
