"""With with_stack, export_stacks() and key_averages() say which function called an operator."""

from typing import Any

import torch

from tracevet.scenarios._frames import frames_of
from tracevet.scenarios._options import experimental
from tracevet.worker.errors import ProfilerError
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario


def squared(matrix: torch.Tensor) -> torch.Tensor:
    return matrix.mm(matrix)


def stackless_outputs(rig: Rig, name: str, **options: Any) -> str:
    """Names those that do not say who made the product."""
    matrix, path = torch.ones(128, 128), rig.scratch / f"{name}.stacks"
    with rig.recorder.session(with_stack=True, **options) as profiler:
        squared(matrix)
    trace = rig.recorder.export(profiler, name)
    trace.expect(f"{frames_of(squared)} count=1 each op name=aten::mm count=1")

    with blame_profiler("asking for stacks"):
        profiler.export_stacks(str(path), "self_cpu_time_total")
        rows = profiler.key_averages(group_by_stack_n=8)
    outputs = {
        "export_stacks()": path.read_text(errors="replace"),
        "key_averages()": str([row.stack for row in rows if row.key == "aten::mm"]),
    }
    return " and ".join(output for output, text in outputs.items() if squared.__name__ not in text)


@scenario()
def run(rig: Rig) -> None:
    if outputs := stackless_outputs(rig, "verbose", experimental_config=experimental(verbose=True)):
        raise ProfilerError(f"even with verbose=True, {outputs} gave no stack")
    if outputs := stackless_outputs(rig, "plain"):
        raise ProfilerError(f"with with_stack alone, {outputs} gave no stack")
