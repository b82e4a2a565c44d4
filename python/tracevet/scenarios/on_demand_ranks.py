"""With no Python to tell it, Kineto learns a rank and its groups from the collectives it traces."""

from typing import cast

import torch.distributed as dist

from tracevet.scenarios._on_demand import by_iterations, start_job
from tracevet.scenarios._ranks import expect_collectives, process_group
from tracevet.worker.scenario import Rig, scenario


@scenario(ranks=2, time_limit=180)
def run(rig: Rig) -> None:
    rig.device.require_accelerator("kernels for collectives")
    job, daemon = start_job(rig)

    with process_group(rig) as library:
        subgroup = cast(dist.ProcessGroup, dist.new_group(group_desc="replicas"))
        values = rig.device.randn(4096)

        def communicate() -> None:
            for group in (subgroup, None):
                dist.all_reduce(values, group=group)
            rig.device.synchronize()

        communicate()  # The first of each also connects the ranks.
        job.step()
        daemon.send(job.request("trace", by_iterations(start=1, count=1)))
        start = job.step()
        communicate()
        trace = job.adopt("trace", start, job.step().earliest)

    expect_collectives(rig, trace, "allreduce_", f"{library}:all_reduce", 2)
    members = {"pg_size": rig.world_size, "ranks": str(list(range(rig.world_size)))}
    groups = [
        {"pg_name": "0", "pg_desc": "default_pg", **members},
        {"pg_name": subgroup.group_name, "pg_desc": "replicas", **members},
    ]
    text = rig.recorder.path_of(trace).read_text(errors="replace")
    groups.sort(key=lambda group: text.rfind(f'"{group["pg_desc"]}"'))  # Any order will do.
    info = {"rank": rig.rank, "world_size": rig.world_size, "pg_count": 2, "pg_config": groups}
    trace.expect_header(distributedInfo=info | {"backend": "nccl", "nccl_version": "unknown"})
