"""How time and memory grow on traces whose shape would show a quadratic step."""

import argparse
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import INPUTS, TRACEVET, cost, making, print_heading, print_row

HOST = '"pid": 9, "tid": 9'
Shape = Callable[[int], Iterator[str]]


def call(name: str, index: int) -> Iterator[str]:
    place = f'{HOST}, "ts": {10 * index}'
    args = f'"args": {{"correlation": {index}}}'
    yield f'{{"ph": "X", "cat": "cuda_runtime", "name": "{name}", {place}, "dur": 2, {args}}}'
    yield f'{{"ph": "s", "cat": "ac2g", "name": "ac2g", "id": {index}, {place}}}'


def kernel(launch: int, index: int, stream: int = 7) -> Iterator[str]:
    place = f'"pid": 0, "tid": {stream}, "ts": {10 * index + 4}'
    args = f'"args": {{"correlation": {launch}, "device": 0, "stream": {stream}}}'
    yield f'{{"ph": "X", "cat": "kernel", "name": "gemm", {place}, "dur": 3, {args}}}'
    yield f'{{"ph": "f", "cat": "ac2g", "name": "ac2g", "id": {launch}, {place}, "bp": "e"}}'


def launches_on_one_stream(count: int) -> Iterator[str]:
    for index in range(1, count + 1):
        yield from call("cudaLaunchKernel", index)
        yield from kernel(index, index)


def kernels_of_one_graph(count: int) -> Iterator[str]:
    yield from call("cudaGraphLaunch", 1)
    for index in range(1, count + 1):
        yield from kernel(1, index)


def syncs_over_many_streams(count: int) -> Iterator[str]:
    for index in range(1, 2 * count, 2):
        yield from call("cudaLaunchKernel", index)
        yield from kernel(index, index, stream=index % (count // 100))
        yield from call("cudaDeviceSynchronize", index + 1)


def written(shape: Shape, count: int) -> Path:
    path = INPUTS / f"{shape.__name__}-{count}.json"
    if not path.exists():
        with making(path) as draft, draft.open("w") as file:
            events = shape(count)
            file.write(f"[{next(events)}")
            file.writelines(f",\n{event}" for event in events)
            file.write("]\n")
    return path


def copies(trace: Path, count: int) -> Path:
    folder = INPUTS / f"files-{count}"
    folder.mkdir(exist_ok=True)
    for path in (folder / f"{index}.json" for index in range(count)):
        if not path.exists():
            os.link(trace, path)
    return folder


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev bench scaling", description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000, help="the larger of two sizes")
    count = parser.parse_args(argv).count

    inputs = {
        f"{count:,} {shape.__name__.replace('_', ' ')}": [
            written(shape, size) for size in (count // 4, count)
        ]
        for shape in (launches_on_one_stream, kernels_of_one_graph, syncs_over_many_streams)
    }
    small = written(launches_on_one_stream, 10_000)
    inputs["400 files of 10,000 launches"] = [copies(small, 100), copies(small, 400)]

    print_heading("Input", "A quarter of it", "All of it", "Growth in time", "In memory")
    for title, paths in inputs.items():
        part, whole = (cost([TRACEVET, "check", path], repeats=3) for path in paths)
        growth = whole.seconds / part.seconds, whole.megabytes / part.megabytes
        print_row(title, part, whole, *(f"{ratio:.1f}×" for ratio in growth))
