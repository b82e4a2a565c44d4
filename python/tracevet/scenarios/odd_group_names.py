"""A process group whose description holds punctuation or a quote is traced under that."""

import shlex
from typing import cast

import torch.distributed as dist

from tracevet.scenarios._ranks import process_group
from tracevet.worker.scenario import Rig, scenario

# The header lists every group that there is by then, so the hardest comes last.
DESCRIPTIONS = {"punctuation": "mesh {dp: [0], tp}", "quote": 'the "fast" ring'}


@scenario()
def run(rig: Rig) -> None:
    with process_group(rig):
        values = rig.device.randn(64)
        for name, description in DESCRIPTIONS.items():
            group = cast(dist.ProcessGroup, dist.new_group(group_desc=description))
            dist.all_reduce(values, group=group)
            with rig.recorder.record(name) as trace:
                dist.all_reduce(values, group=group)

            trace.expect("op name=c10d::allreduce_ count=1")
            wrong = f"arg.'Process Group Description'!={shlex.quote(description)}"
            trace.expect_on_device(f"event {wrong} count=0")
