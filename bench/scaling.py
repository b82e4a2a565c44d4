"""How the time and memory of each command grow when a trace gets ten times as large."""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import INPUTS, TRACEVET, Command, Cost, cost, print_heading, print_row
from shapes import SHAPES, launches_on_one_stream, written

GROWTH = 10
EXPECTATIONS = [
    "annotation each kernel total>0 rows=1 overlap=0",
    "python each op each op dur>1s",
    "launch each kernel class=gemm flow=yes",
    "kernel under=layer op!=*",
    "op arg.'arg *'>0",
]

Costs = dict[str, tuple[Cost, Cost]]  # By command: on the smaller input, and on the larger.


def commands(trace: Path, output: Path) -> dict[str, Command]:
    expect = [f"--expect={spec}" for spec in EXPECTATIONS]
    return {
        "check": ["check", trace],
        "--expect": ["check", trace, "--ignore", "*", *expect],
        "diff": ["diff", written(launches_on_one_stream, 1), trace, "--format", "json"],
        "events": ["events", trace, "event", "--format", "json"],
        "kernels": ["kernels", trace],
        "repair": ["repair", trace, "-o", output],
        "reduce": ["reduce", trace, "-o", output],
    }


def copies(trace: Path, count: int) -> Path:
    folder = INPUTS / f"{trace.stem}-times-{count}"
    folder.mkdir(exist_ok=True)
    for path in (folder / f"{index}.json" for index in range(count)):
        if not path.exists():
            os.link(trace, path)
    return folder


def costs_of(small: Command, large: Command) -> tuple[Cost, Cost]:
    """The short runs are the noisy ones, so only they are repeated."""
    return cost([TRACEVET, *small], 3, (0, 1)), cost([TRACEVET, *large], 1, (0, 1))


def measure(count: int, output: Path) -> dict[str, Costs]:
    rows = {}
    for shape in SHAPES:
        small, large = (commands(written(shape, size), output) for size in (count // GROWTH, count))
        title = f"{count:,} {shape.__name__.replace('_', ' ')}"
        rows[title] = {name: costs_of(small[name], large[name]) for name in large}
    trace = written(launches_on_one_stream, count // 30)
    few: Command = ["check", copies(trace, 400 // GROWTH)]
    many: Command = ["check", copies(trace, 400)]
    rows[f"400 files of {count // 30:,} launches"] = {"check": costs_of(few, many)}
    return rows


def print_table(rows: dict[str, Costs], unit: str, amount: Callable[[Cost], float]) -> None:
    def cell(small: Cost, large: Cost) -> str:
        digits = 2 if unit == "s" else 0
        return f"{amount(large):,.{digits}f} {unit}, {amount(large) / amount(small):.0f}×"

    names = list(next(iter(rows.values())))
    print_heading("Input", *(f"`{name}`" for name in names))
    for title, costs in rows.items():
        print_row(title, *(cell(*costs[name]) if name in costs else "" for name in names))


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev bench scaling", description=__doc__)
    parser.add_argument("--count", type=int, default=300_000, help="the larger of the two sizes")
    count = parser.parse_args(argv).count
    if count < 30:
        parser.error("--count must be 30 or more")

    with tempfile.TemporaryDirectory() as folder:
        rows = measure(count, Path(folder) / "output.json")
    print_table(rows, "s", lambda each: each.seconds)
    print()
    print_table(rows, "MB", lambda each: each.megabytes)
