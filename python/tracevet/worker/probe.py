"""Finds out which back ends this PyTorch can profile here, and what each scenario needs."""

import platform
import traceback
import warnings
from collections.abc import Mapping
from typing import Any

import torch

from tracevet.worker.backend import Backend
from tracevet.worker.device import Device
from tracevet.worker.errors import UnsupportedError, one_line
from tracevet.worker.scenario import load_scenario, scenario_names


def probe(request: Mapping[str, Any]) -> dict[str, Any]:
    if not torch.autograd.kineto_available():  # type: ignore[attr-defined]
        return {"error": f"PyTorch {torch.__version__} was built without Kineto (USE_KINETO=0)"}
    return {
        "python": platform.python_version(),
        "torch": str(torch.__version__),
        "backends": [_describe_backend(Backend.from_table(table)) for table in request["backends"]],
        "scenarios": [_describe_scenario(name) for name in scenario_names()],
    }


def _describe_scenario(name: str) -> dict[str, Any]:
    scenario = load_scenario(name)
    return {"name": name, "ranks": scenario.ranks, "time_limit": scenario.time_limit}


def _describe_backend(backend: Backend) -> dict[str, Any]:
    reason, count, device_name = "", 0, ""
    try:
        device = _traceable_device(backend)
        count, device_name = device.count(), device.name()
    except UnsupportedError as error:
        reason = str(error)
    except Exception as error:  # One vendor's broken driver must not hide the other back ends.
        traceback.print_exc()
        reason = f"probing it raised {one_line(error)}; check its driver and its profile"
    return {
        "name": backend.name,
        "available": not reason,
        "reason": reason,
        "devices": count,
        "device_name": device_name,
    }


def _traceable_device(backend: Backend) -> Device:
    backend.import_module()
    pytorch = f"PyTorch {torch.__version__}"
    built = backend.version is None or getattr(torch.version, backend.version, None)
    if not built or not hasattr(torch, backend.device):
        raise UnsupportedError(
            f"{pytorch} was built without {backend.name}; use --python to name a build with it"
        )

    device = Device(backend)
    # PyTorch gives the reason for finding no device, such as an old driver, only as a warning.
    with warnings.catch_warnings(record=True) as hints:
        warnings.simplefilter("always")
        count = device.count()
    if count == 0:
        hint = f" ({' '.join(str(hints[0].message).split())})" if hints else ""
        raise UnsupportedError(
            f"{pytorch} sees no {backend.name} device{hint}; "
            "check the driver, and that a device is visible to this process"
        )

    if device.activity not in torch.profiler.supported_activities():  # type: ignore[no-untyped-call]
        raise UnsupportedError(
            f"{pytorch} cannot trace {backend.name} devices; "
            "use a build whose Kineto has the vendor's tracing library"
        )
    return device
