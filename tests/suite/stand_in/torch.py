"""Just enough of PyTorch for the worker, for tests whose subject is the runner. It loads at once.

STAND_IN is JSON that describes the build and the machine. The profiler exports `next_trace`.
"""

import json
import os
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

machine = json.loads(os.environ["STAND_IN"])
imported_by = os.getpid()
next_trace = machine["trace"]

__version__ = machine.get("version", "3.1.4+stand.in")
version = SimpleNamespace(git_version="c0ffee", cuda=machine.get("cuda"), hip=machine.get("hip"))
autograd = SimpleNamespace(
    kineto_available=lambda: machine.get("kineto", True),
    # The worker watches these. Nothing calls them, so it knows of no recording.
    _add_metadata_json=None,
    profiler=SimpleNamespace(
        _prepare_profiler=None,
        _enable_profiler=None,
        _toggle_collection_dynamic=None,
        _disable_profiler=None,
    ),
)
Tensor = Stream = Event = dtype = object


class device:
    def __init__(self, kind, index=0):
        self.type, self.index = kind, index


class Devices:
    def __init__(self, count):
        self.count = count

    def is_available(self):
        if self is cuda and machine.get("driver_crashes"):
            os.abort()
        return self.count > 0

    def device_count(self):
        return self.count

    def get_device_name(self, device):
        return "Stand-in"

    def get_device_properties(self, device):
        return SimpleNamespace(**machine["properties"])

    def set_device(self, device):
        pass

    def synchronize(self, device):
        pass


class Profile:
    def __init__(self, **options):
        pass

    def start(self):
        pass

    def stop(self):
        pass

    def export_chrome_trace(self, path):
        if next_trace is not None:
            Path(path).write_text(next_trace)


def submodule(name, **members):
    module = sys.modules[f"torch.{name}"] = ModuleType(f"torch.{name}")
    vars(module).update(members)
    return module


cpu = Devices(1)
cuda = Devices(machine.get("devices", 0))
distributed = submodule(
    "distributed",
    is_available=lambda: True,
    is_backend_available=lambda name: name in machine.get("collectives", ["gloo", "nccl"]),
)
profiler = submodule(
    "profiler",
    profile=Profile,
    ProfilerActivity=SimpleNamespace(CPU="CPU", CUDA="CUDA"),
    supported_activities=lambda: {"CPU", "CUDA"},
)
submodule("_dynamo")
sys.modules["triton"] = SimpleNamespace(__version__="9.9") if machine.get("triton", True) else None
