"""Stand-ins for a machine with GPUs, held to the signatures of the installed PyTorch."""

import inspect
import os
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import tomllib
import torch
import torch._inductor.compile_fx  # Imported before the stand-ins, which it would take for real.
import torch.distributed as dist

from tracevet.scenarios import ddp
from tracevet.worker.run import run

PROFILES = Path(__file__).parents[2] / "backends"
DEVICE_CALLS = ["is_available", "device_count", "get_device_name", "set_device", "synchronize"]
STREAM_CALLS = ["Stream", "Event", "stream", "graph", "_sleep"]
GROUP_CALLS = ["FileStore", "init_process_group", "new_group", "barrier", "destroy_process_group"]
COLLECTIVES = ["all_reduce", "broadcast", "all_gather", "reduce", "all_to_all_single"]
MESSAGES = ["send", "recv", "P2POp", "batch_isend_irecv"]
PROPERTIES = {
    "cuda": {"major": 8, "minor": 6, "warp_size": 32},
    "rocm": {"major": 9, "minor": 5, "gcnArchName": "gfx950:sramecc+:xnack-", "warp_size": 64},
    "xpu": {"architecture": 0x30F000700, "sub_group_sizes": [16, 32]},
}
# What PyTorch's Python exporter reads besides.
EXPORTED_PROPERTIES = [
    "name",
    "total_memory",
    "max_threads_per_block",
    "multi_processor_count",
    "regs_per_multiprocessor",
]


def device_properties(backend):
    """A build lacks other vendors' classes, but its type stubs declare them all."""
    name = "_XpuDeviceProperties" if backend == "xpu" else "_CudaDeviceProperties"
    stubs = Path(torch.__file__).with_name("_C").joinpath("__init__.pyi").read_text()
    declaration = stubs.split(f"class {name}:\n")[1].split("\n\n")[0]
    assert all(f"    {field}: " in declaration for field in PROPERTIES[backend])
    return SimpleNamespace(**{**dict.fromkeys(EXPORTED_PROPERTIES, 1), **PROPERTIES[backend]})


def on_host(factory, devices):
    """Makes its tensors on the CPU, and notes the devices that were asked for."""

    def make(*args, device=None, pin_memory=False, **kwargs):
        if device is not None:
            devices.add(str(device))
        return factory(*args, **kwargs)

    return make


def stay_eager(function, *, options, **_):
    torch._inductor.config.patch(options)(lambda: None)()  # Refuses an option that it lacks.
    return function


def check_new(cls):
    """An autospec checks only `__init__`, but streams, events and graphs use `__new__`."""

    def check(*args, **kwargs):
        inspect.signature(cls.__new__).bind(cls, *args, **kwargs)
        return mock.DEFAULT

    return check


@pytest.fixture
def backends():
    """The [torch] tables of the shipped profiles, as the binary sends them."""
    return {
        name: {"name": name, **tomllib.loads((PROFILES / f"{name}.toml").read_text())["torch"]}
        for name in ("cpu", "cuda", "rocm", "xpu")
    }


@pytest.fixture
def run_request(tmp_path):
    def build(scenario, backend, rank=0, world_size=1, folder=tmp_path):
        return {
            "action": "run",
            "scenario": scenario,
            "backend": backend,
            "folder": str(folder),
            "scratch": str(folder),
            "rank": rank,
            "world_size": world_size,
        }

    return build


@pytest.fixture
def stand_in(monkeypatch):
    """Replaces an attribute that PyTorch has with a mock that takes the same arguments."""

    def replace(owner, name, **behaviour):
        original = getattr(owner, name)
        if inspect.isclass(original) and inspect.isfunction(original.__new__):
            behaviour.setdefault("side_effect", check_new(original))
        replacement = mock.create_autospec(original, **behaviour)
        monkeypatch.setattr(owner, name, replacement)
        return replacement

    return replace


@pytest.fixture(params=["cuda", "rocm", "xpu"])
def gpu(request, backends, run_request, stand_in, monkeypatch):
    """A build for one back end, on a machine with two of its devices."""
    backend = backends[request.param]
    module = getattr(torch, backend["device"])
    activity = getattr(torch.profiler.ProfilerActivity, backend["activity"])

    for version in ("cuda", "hip", "xpu"):
        monkeypatch.setattr(torch.version, version, "1" if version == backend["version"] else None)
    for name in [*DEVICE_CALLS, *STREAM_CALLS, backend["graph"]]:
        stand_in(module, name)
    module.is_available.return_value = True
    module.device_count.return_value = 2
    module.get_device_name.return_value = "Stand-in"
    module.Event.return_value.elapsed_time.return_value = 1.0
    stand_in(module, "get_device_properties", return_value=device_properties(request.param))
    for name in [*GROUP_CALLS, *COLLECTIVES, *MESSAGES]:
        stand_in(dist, name)
    stand_in(dist, "is_backend_available", return_value=True)
    stand_in(torch.profiler, "supported_activities", return_value={activity})
    stand_in(torch.utils._triton, "has_triton", return_value=True)
    stand_in(torch, "compile", side_effect=stay_eager)
    stand_in(ddp, "DistributedDataParallel", side_effect=lambda module: module)
    profile = stand_in(torch.profiler, "profile")
    devices = set()
    for name in ("empty", "zeros", "randn"):
        monkeypatch.setattr(torch, name, on_host(getattr(torch, name), devices))

    def run_scenario(scenario, **options):
        with mock.patch.dict(os.environ):
            return run(run_request(scenario, backend, **options))

    return SimpleNamespace(
        backend=backend,
        module=module,
        activity=activity,
        profile=profile,
        devices=devices,
        run=run_scenario,
    )
