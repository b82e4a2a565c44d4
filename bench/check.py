"""`tracevet check` with all rules, beside simdjson alone and other programs that read traces."""

import argparse
import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import check_inputs
from measure import INPUTS, MEGABYTE, TRACEVET, Command, Cost, cost_once, print_heading, print_row

# The peers hold the whole file in memory, several times over.
PEER_LIMIT = 1100 * MEGABYTE
PASSED_OR_FAILED = (0, 1)

# The validator needs only the standard library, so it is not charged for importing PyTorch.
VALIDATE = "import runpy, sys; runpy.run_path(sys.argv[1])['validate_trace'](sys.argv[2])"
LOAD_IN_HTA = """
import os, sys
from hta.trace_analysis import TraceAnalysis
TraceAnalysis(trace_files={0: sys.argv[1]}, trace_dir=os.path.dirname(sys.argv[1]))
"""


def find_validator() -> Path:
    torch = importlib.util.find_spec("torch")
    if torch and torch.origin:
        peer = Path(torch.origin).parent / "profiler/_trace_validator.py"
        if peer.exists():
            return peer
    sys.exit("the peer is torch.profiler._trace_validator, which this Python does not have")


def side_by_side(commands: list[Command], repeats: int) -> list[Cost]:
    """Takes turns, so that a slow minute slows all alike. The median time and the highest peak."""
    rounds = [[cost_once(one, PASSED_OR_FAILED) for one in commands] for _ in range(repeats)]
    return [
        Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))
        for costs in zip(*rounds, strict=True)
    ]


def compare_with_limit(trace: Path, validator: Path, repeats: int) -> Cost:
    parse_only = [TRACEVET.with_name("parse_only"), trace]
    cost_once(parse_only, (0,))  # It must succeed, and it brings the file into the page cache.
    ours, limit = side_by_side([[TRACEVET, "check", trace], parse_only], repeats)
    size = trace.stat().st_size
    cells = [trace.name, f"{size / MEGABYTE:,.0f} MB", ours, f"{limit.seconds:.2f} s"]
    cells.append(f"{ours.seconds / limit.seconds:.2f}×")
    unpacked = trace.with_name(trace.name.removesuffix(".gz"))
    if (unpacked.stat().st_size if unpacked.exists() else size) > PEER_LIMIT:
        print_row(*cells, "not run", "", "")
    else:
        peer = cost_once([sys.executable, "-c", VALIDATE, validator, trace], (0,))
        print_row(*cells, peer, *ratios(ours, peer))
    return ours


def ratios(ours: Cost, peer: Cost) -> list[str]:
    return [f"{peer.seconds / ours.seconds:.0f}×", f"1/{peer.megabytes / ours.megabytes:.1f}"]


def other_peers(trace: Path) -> dict[str, Command | None]:
    """A command that loads the trace, for each that is installed."""
    processor = shutil.which("trace_processor_shell") or shutil.which("trace_processor")
    query = INPUTS / "count.sql"
    INPUTS.mkdir(parents=True, exist_ok=True)
    query.write_text("select count(*) from slice")
    has_hta = importlib.util.find_spec("hta") is not None
    return {
        "Perfetto's trace processor": [processor, "-q", query, trace] if processor else None,
        "HolisticTraceAnalysis": [sys.executable, "-c", LOAD_IN_HTA, trace] if has_hta else None,
    }


def compare_with_others(trace: Path, ours: Cost) -> None:
    print_heading(f"Loading {trace.name}", "Cost", "Speed ÷ peer", "Memory ÷ peer")
    for name, command in other_peers(trace.absolute()).items():
        try:
            peer = cost_once(command, (0,)) if command else None
        except SystemExit:
            print_row(name, "failed", "", "")
        else:
            print_row(name, *([peer, *ratios(ours, peer)] if peer else ["not installed", "", ""]))


def show_stages(trace: Path, repeats: int) -> None:
    command = [TRACEVET.with_name("stages"), trace]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    stages = {stage: statistics.median(run[stage] for run in runs) for stage in runs[0]}
    shares = [f"{seconds / sum(stages.values()):.0%}" for seconds in stages.values()]

    cores = len(os.sched_getaffinity(0))
    checks: list[Command] = [[TRACEVET, "check", trace, "--threads", str(n)] for n in (1, cores)]
    alone, together = (one.seconds for one in side_by_side(checks, repeats))
    # Amdahl's law, solved for the serial share.
    serial = f"{(together / alone * cores - 1) / (cores - 1):.0%}" if cores > 1 else ""
    print_row(trace.name, *shares, f"{alone / together:.2f}× on {cores}", serial)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev bench check", description=__doc__)
    parser.add_argument("traces", nargs="*", type=Path, help="measure these, as they are")
    parser.add_argument("--megabytes", nargs="+", type=int, default=[250, 1000])
    parser.add_argument("--record", action="store_true", help="record a trace on the CPU")
    parser.add_argument("--repeats", type=int, default=7, help="the median is reported")
    options = parser.parse_args(argv)
    validator = find_validator()

    traces: list[Path] = options.traces
    if missing := [trace for trace in traces if not trace.is_file()]:
        parser.error(f"there is no file {missing[0]}")
    if not traces:
        can_tile = check_inputs.can_tile() and not options.record
        traces = check_inputs.tiled(options.megabytes) if can_tile else check_inputs.recorded()

    titles = ["tracevet", "simdjson alone", "Time ÷ simdjson", "Validator"]
    print_heading("Trace", "Size", *titles, "Speed ÷ validator", "Memory ÷ validator")
    costs = [compare_with_limit(trace, validator, options.repeats) for trace in traces]
    print()
    compare_with_others(traces[0], costs[0])
    print()
    print_heading("Trace", "Unpack", "Parse", "Store", "Link", "Rules", "Speed-up", "Serial share")
    for trace in traces:
        show_stages(trace, min(options.repeats, 3))
