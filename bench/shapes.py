"""Traces that are long, deep or wide, so that a quadratic step would show. Each has one fault."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import INPUTS, making

Shape = Callable[[int], Iterator[str]]


def host_slice(cat: str, name: str, start: int, end: int, args: str = "", tid: int = 9) -> str:
    place = f'"pid": 9, "tid": {tid}, "ts": {start}, "dur": {end - start}'
    return f'{{"ph": "X", "cat": "{cat}", "name": "{name}", {place}, "args": {{{args}}}}}'


def call(name: str, index: int, tid: int = 9) -> Iterator[str]:
    start = 10 * index + 2
    yield host_slice("cuda_runtime", name, start, start + 2, f'"correlation": {index}', tid)
    place = f'"pid": 9, "tid": {tid}, "ts": {start}'
    yield f'{{"ph": "s", "cat": "ac2g", "name": "ac2g", "id": {index}, {place}}}'


def kernel(launch: int, index: int, stream: int = 7, name: str = "gemm") -> Iterator[str]:
    place = f'"pid": 0, "tid": {stream}, "ts": {10 * index + 5}'
    args = f'"args": {{"correlation": {launch}, "device": 0, "stream": {stream}}}'
    yield f'{{"ph": "X", "cat": "kernel", "name": "{name}", {place}, "dur": 3, {args}}}'
    yield f'{{"ph": "f", "cat": "ac2g", "name": "ac2g", "id": {launch}, {place}, "bp": "e"}}'


def launch(index: int, tid: int = 9, name: str = "gemm") -> Iterator[str]:
    yield from call("cudaLaunchKernel", index, tid)
    yield from kernel(index, index, name=name)


def launches_on_one_stream(count: int) -> Iterator[str]:
    for index in range(1, count + 1):
        yield from launch(index)


def kernels_of_one_graph(count: int) -> Iterator[str]:
    yield from call("cudaGraphLaunch", 1)
    for index in range(1, count + 1):
        yield from kernel(1, index)


def syncs_over_many_streams(count: int) -> Iterator[str]:
    for index in range(1, 2 * count, 2):
        yield from call("cudaLaunchKernel", index)
        yield from kernel(index, index, stream=index % max(count // 100, 1))
        yield from call("cudaDeviceSynchronize", index + 1)


def nested_annotations(count: int) -> Iterator[str]:
    """Each holds a collective's launch, and the next annotation."""
    for index in range(1, count + 1):
        yield host_slice("user_annotation", "layer", 10 * index, 11 * count + 10 - index)
        yield from launch(index, name="ncclKernel")


def nested_frames_and_operators(count: int) -> Iterator[str]:
    for index in range(1, count + 1):
        end = 12 * count + 10 - 2 * index
        ids = f'"Python id": {index}, "Python parent id": {index - 1}'
        yield host_slice("python_function", "model.py(1): layer", 10 * index, end, ids)
        yield host_slice("cpu_op", "aten::mm", 10 * index + 1, end - 1)


def threads(count: int) -> Iterator[str]:
    for index in range(1, count + 1):
        yield from launch(index, tid=index)


def different_names(count: int) -> Iterator[str]:
    for index in range(1, count + 1):
        yield host_slice("cpu_op", f"op {index}", 10 * index, 10 * index + 5, f'"arg {index}": 1')
        yield from launch(index, name=f"kernel {index}")


def args_of_one_operator(count: int) -> Iterator[str]:
    args = ", ".join(f'"arg {index}": {index}' for index in range(count))
    yield host_slice("cpu_op", "aten::mm", 10, 15, args)
    yield from launch(1)


SHAPES: tuple[Shape, ...] = (
    launches_on_one_stream,
    kernels_of_one_graph,
    syncs_over_many_streams,
    nested_annotations,
    nested_frames_and_operators,
    threads,
    different_names,
    args_of_one_operator,
)


def written(shape: Shape, count: int) -> Path:
    """After the shape come a sound launch, and one that starts no flow."""
    path = INPUTS / f"scaling-{shape.__name__}-{count}.json"
    if not path.exists():
        last = list(launch(2 * count + 3))
        del last[1]
        events = itertools.chain(shape(count), launch(2 * count + 2), last)
        with making(path) as draft, draft.open("w") as file:
            file.write(f"[{next(events)}")
            file.writelines(f",\n{event}" for event in events)
            file.write("]\n")
    return path
