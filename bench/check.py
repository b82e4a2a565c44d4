"""`tracevet check` with all rules, beside PyTorch's validator and simdjson alone."""

import argparse
import gzip
import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

from measure import INPUTS, MEGABYTE, SHARED, TRACEVET, cost, making, print_heading, print_row

SOURCE = SHARED / "traces/cuda/a100-2024-nccl-metadata-rank0.json.gz"
TILE = SHARED / "tools/tile-trace"
# The peer holds the whole file as Python objects.
PEER_LIMIT = 1100 * MEGABYTE

# The validator needs only the standard library, so it is not charged for importing PyTorch.
RUN_PEER = "import runpy, sys; runpy.run_path(sys.argv[1])['validate_trace'](sys.argv[2])"

RECORD = """
import sys, torch
model, inputs = torch.nn.TransformerEncoderLayer(16, 2, 32), torch.randn(4, 2, 16)
with torch.profiler.profile(record_shapes=True, profile_memory=True) as profiler:
    for _ in range(500):
        model(inputs).sum().backward()
profiler.export_chrome_trace(sys.argv[1])
"""


def find_peer() -> Path:
    torch = importlib.util.find_spec("torch")
    if torch and torch.origin:
        peer = Path(torch.origin).parent / "profiler/_trace_validator.py"
        if peer.exists():
            return peer
    sys.exit("the peer is torch.profiler._trace_validator, which this Python does not have")


def tiled(megabytes: int) -> Path:
    path = INPUTS / f"tiled-{megabytes}.json"
    if not path.exists():
        with making(path) as draft:
            subprocess.run([sys.executable, TILE, SOURCE, draft, str(megabytes)], check=True)
    return path


def recorded() -> Path:
    with making(INPUTS / "recorded.json") as draft:
        subprocess.run([sys.executable, "-c", RECORD, draft], check=True)
    return INPUTS / "recorded.json"


def packed(plain: Path) -> Path:
    path = INPUTS / f"{plain.name}.gz"
    if not path.exists() or path.stat().st_mtime < plain.stat().st_mtime:
        with making(path) as draft, plain.open("rb") as source, gzip.open(draft, "wb", 6) as target:
            shutil.copyfileobj(source, target)
    return path


def compare(trace: Path, peer: Path, repeats: int) -> None:
    size = trace.stat().st_size
    # This goes first because it also brings the file into the page cache.
    limit = cost([TRACEVET.with_name("parse_only"), trace], repeats)
    ours = cost([TRACEVET, "check", trace], repeats, statuses=(0, 1))
    cells = [trace.name, f"{size / MEGABYTE:,.0f} MB", ours, f"{limit.seconds:.2f} s"]
    if size > PEER_LIMIT:
        return print_row(*cells, "not run", "", "", "")
    theirs = cost([sys.executable, "-c", RUN_PEER, peer, trace], repeats)
    speeds = [f"{theirs.seconds / each.seconds:.1f}×" for each in (ours, limit)]
    return print_row(*cells, theirs, *speeds, f"1/{theirs.megabytes / ours.megabytes:.1f}")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev bench check", description=__doc__)
    parser.add_argument("traces", nargs="*", type=Path, help="measure these, as they are")
    parser.add_argument("--megabytes", nargs="+", type=int, default=[250, 1000, 5000])
    parser.add_argument("--record", action="store_true", help="record a trace on the CPU")
    parser.add_argument("--repeats", type=int, default=3, help="the median is reported")
    options = parser.parse_args(argv)
    peer = find_peer()

    traces = options.traces
    if missing := [trace for trace in traces if not trace.is_file()]:
        parser.error(f"there is no file {missing[0]}")
    if not traces:
        can_tile = TILE.exists() and not options.record
        traces = [tiled(size) for size in options.megabytes] if can_tile else [recorded()]
        traces += [packed(trace) for trace in traces if trace.stat().st_size <= PEER_LIMIT]

    costs = ["tracevet", "simdjson alone", "Peer"]
    print_heading("Trace", "Size", *costs, "Speed ÷ peer", "Limit ÷ peer", "Memory ÷ peer")
    for trace in traces:
        compare(trace, peer, options.repeats)
