"""The traces that the `check` benchmark measures. They are made once, and kept in build/bench."""

import gzip
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import INPUTS, MEGABYTE, SHARED, making
from tiles import write_tiled

# Each shape's source, and a category that is left out of it.
SHAPES = {
    "training": ("cuda/a100-2024-nccl-metadata-rank0", None),
    "python-frames": ("rocm/mi300x-resnet-rccl-rank0", None),
    "graph-replays": ("cuda/b300-2026-sglang-dsr1-decode-graph", "python_function"),
}

RECORD = """
import sys, torch
model, inputs = torch.nn.TransformerEncoderLayer(16, 2, 32), torch.randn(4, 2, 16)
with torch.profiler.profile(record_shapes=True, profile_memory=True) as profiler:
    for _ in range(500):
        model(inputs).sum().backward()
profiler.export_chrome_trace(sys.argv[1])
"""


def can_tile() -> bool:
    return (SHARED / "traces").is_dir()


def with_packed(plain: Path) -> list[Path]:
    path = INPUTS / f"{plain.name}.gz"
    if not path.exists() or path.stat().st_mtime < plain.stat().st_mtime:
        with making(path) as draft, plain.open("rb") as source, gzip.open(draft, "wb", 6) as target:
            shutil.copyfileobj(source, target)
    return [plain, path]


def tile(shape: str, megabytes: int) -> list[Path]:
    path = INPUTS / f"{shape}-{megabytes}.json"
    if not path.exists():
        source, left_out = SHAPES[shape]
        with making(path) as draft:
            write_tiled(SHARED / f"traces/{source}.json.gz", draft, megabytes * MEGABYTE, left_out)
    return with_packed(path)


def tiled(sizes: list[int]) -> list[Path]:
    """Every shape at the first size, and the first shape at the others."""
    wanted = [(shape, sizes[0]) for shape in SHAPES] + [("training", size) for size in sizes[1:]]
    # In other processes, since a child's peak of memory starts from its parent's.
    with ProcessPoolExecutor() as pool:
        jobs = [pool.submit(tile, *one) for one in reversed(wanted)]
        return [path for job in reversed(jobs) for path in job.result()]


def recorded() -> list[Path]:
    with making(INPUTS / "recorded.json") as draft:
        subprocess.run([sys.executable, "-c", RECORD, draft], check=True)
    return with_packed(INPUTS / "recorded.json")
