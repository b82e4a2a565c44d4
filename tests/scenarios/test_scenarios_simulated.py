"""A simulated back end is taken for no hardware, and its own failures for no verdict on Kineto."""

import os
import shlex
import subprocess
from pathlib import Path

PRELUDE = '''"""A test's own."""
import ctypes
import torch
import torch.distributed as dist
from tracevet import softdev
from tracevet.scenarios._ranks import process_group
from tracevet.worker.scenario import scenario
'''
SCENARIOS = {
    # The stand-in reads the count through a bad pointer.
    "my_crash": """
@scenario()
def run(rig):
    softdev._tracer_library.cudaGetDeviceCount(ctypes.c_void_p(8))
""",
    "my_other_crash": """
@scenario()
def run(rig):
    ctypes.string_at(8)
""",
    "my_sums": """
@scenario(ranks=2)
def run(rig):
    def own(*values):
        return torch.tensor(values, device=rig.device.torch_device) + 10.0 * rig.rank

    with process_group(rig), rig.recorder.record() as trace:
        total, sent, swapped, whole, part = own(1), own(1), own(0, 0), own(0, 0), own(0)
        dist.all_reduce(total)
        dist.broadcast(sent, 1)
        dist.all_to_all_single(swapped, own(1, 2))
        dist.all_gather_into_tensor(whole, own(3))
        dist.reduce_scatter_tensor(part, own(1, 2))
        found = [each.tolist() for each in (total, sent, swapped, whole, part)]

    assert found == [[12], [11], [1 + rig.rank, 11 + rig.rank], [3, 13], [12 + 2 * rig.rank]], found
    trace.expect("kernel class=collective count=5 rows=1 arg.'Group size'=2")
    trace.expect("kernel rows=2")
""",
}


def test_a_crash_is_blamed_on_its_owner_and_collectives_give_right_values(tracevet):
    for name, source in SCENARIOS.items():
        (tracevet.folder / f"{name}.py").write_text(PRELUDE + source)

    done = tracevet("run", "my-*", "--scenarios", ".", "--backend", "cuda-sim", "--format", "json")

    own, other, sums = done.json["results"]
    assert (own["status"], other["status"], sums["status"]) == ("broken", "crash", "pass"), sums
    assert "no verdict on Kineto" in own["reason"]
    [facts] = done.json["facts"]["backends"]
    assert (facts["device_name"], facts["architecture"]) == ("tracevet software accelerator", "")
    trace = tracevet.folder / "tracevet-out/cuda-sim/my-sums/trace-rank0.json"
    assert tracevet("check", trace, "--format", "json").json["traces"][0]["backend"] == "cuda-sim"


def test_it_is_neither_the_vendors_back_end_nor_its_architecture(tracevet):
    no_gpu = {"CUDA_VISIBLE_DEVICES": ""}
    assert tracevet("run", "gemm", "--backend=cuda", env=no_gpu).refused("cuda back end is not")
    assert tracevet("run", "gemm", "--backend=cuda-sim", "--expect-arch=sm_*", env=no_gpu).refused(
        "wrong machine", "no accelerator"
    )


def test_a_known_failure_of_the_vendor_does_not_excuse_it(tracevet):
    entry = """
        [[known]]
        test = "exact-count"
        failure = ["launch-has-work", "expectation", "device-records"]
        reason = "a test's own"
        when.backend = "{}"
    """
    assert tracevet("run", "exact-count", "--backend=cuda-sim", "--inject=lost-kernels").status == 1

    for backend, status in {"cuda": 1, "cuda-sim": 0}.items():
        (tracevet.folder / "tracevet.toml").write_text(entry.format(backend))
        assert tracevet("judge").status == status


def test_a_device_that_does_not_compile_stops_a_run_with_no_gpu(tracevet):
    compiler = tracevet.folder / "compiler"
    compiler.write_text("#!/bin/sh\necho 'In a.cpp:\na.cpp:1: error: no such type' >&2; exit 1\n")
    compiler.chmod(0o755)
    broken = {"CXX": str(compiler), "TRACEVET_CACHE": "cache", "CUDA_VISIBLE_DEVICES": ""}

    done = tracevet("run", "gemm", env=broken)

    assert done.refused("is broken", "(a.cpp:1: error: no such type)", "use --backend cpu\n")
    assert not (tracevet.folder / "tracevet-out/results.json").exists()


def test_the_stand_in_reads_no_header_of_a_cuda_toolkit():
    """Whatever is installed here, all that is not the compiler's own came with PyTorch."""
    from tracevet.softdev import build, find_tracer

    flags = find_tracer("cupti").flags()
    header = build.find_sources() / "tracers/cupti/interface.hpp"
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    rule = subprocess.check_output([*compiler, "-M", *flags, header], text=True)

    headers = [Path(word) for word in shlex.split(rule.replace("\\\n", ""))[1:]]
    vendors = [each for each in headers if each.name.startswith("cu") or each.parent.name == "crt"]
    assert len(vendors) > 10
    assert all(each.is_relative_to(build.TORCH.parent) for each in vendors)
