"""What the benchmarks share: where things are, and what a command costs."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
TRACEVET = Path(os.environ.get("TRACEVET", ROOT / "build/dev/tracevet"))
SHARED = Path(os.environ.get("TRACEVET_SHARED", ROOT.parent / "shared"))
INPUTS = ROOT / "build/bench"
MEGABYTE = 1_000_000

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # The peak of resident memory.

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def cost_once(command: Command, statuses: Sequence[int]) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if os.waitstatus_to_exitcode(status) not in statuses:
        sys.exit(f"this failed, so its time means nothing: {' '.join(map(str, command))}")
    return Cost(seconds, usage.ru_maxrss * 1024 / MEGABYTE)


def cost(command: Command, repeats: int, statuses: Sequence[int] = (0,)) -> Cost:
    """The median time and the highest peak."""
    costs = [cost_once(command, statuses) for _ in range(repeats)]
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))


@contextmanager
def making(path: Path) -> Iterator[Path]:
    """Gives a draft to fill, so that an input that was interrupted is not taken for whole."""
    print(f"making {path}", file=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"draft-{path.name}")
    yield draft
    draft.replace(path)


def print_heading(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
