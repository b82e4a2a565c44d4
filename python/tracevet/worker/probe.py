"""Finds out which back ends this PyTorch can profile here, and what each scenario needs."""

import contextlib
import importlib
import multiprocessing
import platform
import traceback
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from tracevet.worker.backend import Backend, DeviceError
from tracevet.worker.device import Device
from tracevet.worker.errors import UnsupportedError, one_line
from tracevet.worker.scenario import load_scenario


def probe(request: Mapping[str, Any]) -> dict[str, Any]:
    """Of the back ends under "builds" it says only whether PyTorch has them: no driver is used."""
    if not torch.autograd.kineto_available():  # type: ignore[attr-defined]
        return {"error": f"PyTorch {torch.__version__} was built without Kineto (USE_KINETO=0)"}
    return {
        "python": platform.python_version(),
        "torch": str(torch.__version__),
        "torch_commit": str(torch.version.git_version),
        "triton": _triton_version(),
        "builds": [_describe_build(Backend.from_table(each)) for each in request.get("builds", ())],
        "backends": [_describe_backend(Backend.from_table(each)) for each in request["backends"]],
        "scenarios": [
            _describe_apart(each, request["time_to_load"])
            if each["file"]
            else _describe_scenario(**each)
            for each in request.get("scenarios", ())
        ],
    }


def _triton_version() -> str:
    """Each vendor's Triton is a package of another name, so the module is asked."""
    try:
        return str(importlib.import_module("triton").__version__)
    except Exception:
        return ""


def _describe_apart(scenario: Mapping[str, str], time_limit: int) -> dict[str, Any]:
    """Importing a user's file may crash or hang, which must cost no other scenario."""
    answers, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sender.send(_describe_scenario(**scenario))
    )
    child.start()
    sender.close()
    needs: dict[str, Any] = {"name": scenario["name"]}
    with answers, contextlib.suppress(EOFError):
        if answers.poll(time_limit):
            needs = answers.recv()
    child.kill()
    child.join()
    return needs


def _describe_scenario(name: str, file: str) -> dict[str, Any]:
    try:
        scenario = load_scenario(name, file)
    except (Exception, SystemExit):  # Running it will raise again, and show it as broken.
        return {"name": name}
    return {
        "name": name,
        "ranks": scenario.ranks,
        "time_limit": scenario.time_limit,
        "fresh": scenario.fresh,
    }


def _describe_build(backend: Backend) -> dict[str, Any]:
    version = getattr(torch.version, backend.version, None) if backend.version else ""
    if version is not None and hasattr(torch, backend.device):
        return {"name": backend.name, "built": True, "runtime_version": str(version)}
    reason = (
        f"importing {backend.module} left no torch.{backend.device}; have it call "
        "torch._register_device_module, or correct `device` in the profile"
        if backend.module and version is not None
        else f"PyTorch {torch.__version__} was built without {backend.name}; "
        "use --python to name a build with it"
    )
    return {"name": backend.name, "built": False, "reason": reason}


def _describe_backend(backend: Backend) -> dict[str, Any]:
    facts: dict[str, Any] = {"name": backend.name, "reason": ""}
    try:
        backend.import_module()
        facts |= _describe_build(backend)
        if facts["built"]:
            facts |= _describe_device(_traceable_device(backend))
    except UnsupportedError as error:
        facts["reason"] = str(error)
    except DeviceError as error:
        facts |= {"built": True, "reason": str(error)}
    except Exception as error:  # One vendor's broken driver must not hide the other back ends.
        traceback.print_exc()
        facts.setdefault("built", backend.tracer is not None)
        facts["reason"] = (
            f"probing it raised {one_line(error)}{_place_of(error)}; "
            "check its driver and its profile"
        )
    return {**facts, "available": not facts["reason"]}


def _place_of(error: Exception) -> str:
    """The probe's log is not kept, so a vendor has only this to go by."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith(("<", str(Path(__file__).parent))):
            return f" (at {frame.filename}:{frame.lineno})"
    return ""


def _describe_device(device: Device) -> dict[str, Any]:
    backend = device.backend
    facts: dict[str, Any] = {"devices": device.count(), "device_name": device.name()}
    library = backend.collectives
    if library and dist.is_available() and dist.is_backend_available(library):
        facts["collectives"] = library
    if not device.is_accelerator:
        facts["architecture"] = platform.machine()
    elif backend.architecture or backend.warp_size:
        facts |= _describe_hardware(backend, device.torch_device)
    return facts


def _describe_hardware(backend: Backend, device: torch.device) -> dict[str, Any]:
    """Leaves out what an older PyTorch does not tell."""
    properties = getattr(torch, backend.device).get_device_properties(device)
    facts: dict[str, Any] = {}
    with contextlib.suppress(AttributeError):
        # Features follow a colon, as in gfx90a:sramecc+:xnack-.
        facts["architecture"] = backend.architecture.format(device=properties).partition(":")[0]
    sizes = getattr(properties, backend.warp_size, 0)
    facts["warp_size"] = max(sizes, default=0) if isinstance(sizes, list) else int(sizes)
    return facts


def _traceable_device(backend: Backend) -> Device:
    pytorch = f"PyTorch {torch.__version__}"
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

    if not hasattr(torch.profiler.ProfilerActivity, backend.activity):
        raise UnsupportedError(
            f"{pytorch} has no ProfilerActivity.{backend.activity}; "
            "correct `activity` in the profile, or use a newer PyTorch"
        )
    if device.activity not in torch.profiler.supported_activities():  # type: ignore[no-untyped-call]
        raise UnsupportedError(
            f"{pytorch} cannot trace {backend.name} devices; "
            "use a build whose Kineto has the vendor's tracing library"
        )
    return device
