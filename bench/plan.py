"""Times `tracevet plan` on 100,000 changed files against 200 patterns. The target is a second."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
TARGET_SECONDS = 1.0
JOBS = 20

# Ten for each job. Most start with a wildcard, so that no prefix rules a file out.
SHAPES = [
    "src/part{n}/**",
    "**/part{n}/**/*.cu",
    "**/test_part{n}_*.py",
    "**/*part{n}*/**/CMakeLists.txt",
    "**/v[0-9]+/part{n}/*.h?pp",
    "third_party/*/part{n}/**",
    "**.part{n}",
    "tools/part{n}/build.sh",
    "!**/docs/**",
    "!**.md",
]


def configuration() -> str:
    text = "[ci.on]\npull_request = true\n"
    for job in range(JOBS):
        patterns = json.dumps([shape.format(n=job) for shape in SHAPES])
        text += f'[ci.jobs.job{job}]\ncommand = "true"\npaths = {patterns}\n'
    return text


def changed_files(count: int) -> list[str]:
    """Near misses but for the last, which selects job0: no job is settled before the end."""
    chance = random.Random(0)
    folders = ["src", "third_party", "tools", "docs", "include", "kernels", "v2", "test"]
    files = []
    for number in range(count - 1):
        above = "/".join(chance.choices(folders, k=chance.randint(2, 4)))
        part = f"part{chance.randrange(JOBS)}x"
        ending = chance.choice(["cpp", "hpp", "cu", "py", "md"])
        files.append(f"{above}/{part}/{chance.choice(folders)}/file_{number}.{ending}")
    return [*files, "src/part0/last.cpp"]


def time_plan(tracevet: Path, folder: str, count: int) -> float:
    command = [str(tracevet), "plan", "--event", "pull_request", "--changed", "changed"]
    start = time.perf_counter()
    # With no environment, so that it leaves the outputs of a CI job around it alone.
    output = subprocess.check_output([*command, "--format", "json"], cwd=folder, env={})
    seconds = time.perf_counter() - start
    plan = json.loads(output)
    selected = [job["name"] for job in plan["jobs"] if job["selected"]]
    if plan["changed_files"] != count or selected != ["job0"]:
        raise SystemExit(f"the plan is wrong: {plan['changed_files']} files select {selected}")
    return seconds


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracevet", type=Path, default=ROOT / "build/dev/tracevet")
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--repeat", type=int, default=5)
    options = parser.parse_args(argv)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tracevet.toml").write_text(configuration())
        Path(folder, "changed").write_text("\n".join(changed_files(options.files)))
        tracevet = options.tracevet.absolute()
        times = [time_plan(tracevet, folder, options.files) for _ in range(options.repeat)]
    median = statistics.median(times)
    is_met = median < TARGET_SECONDS
    print(
        f"plan: {options.files:,} files against {JOBS * len(SHAPES)} patterns in {median:.3f} s "
        f"(median of {len(times)}, {min(times):.3f} to {max(times):.3f}); "
        f"the target of {TARGET_SECONDS:g} s is {'met' if is_met else 'missed'}"
    )
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
