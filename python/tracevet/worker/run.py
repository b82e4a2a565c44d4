"""Runs one rank of one scenario, and reports how it ended and what it recorded."""

import importlib
import time
import traceback
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tracevet import scenarios, softdev
from tracevet.worker.backend import Backend
from tracevet.worker.device import Device
from tracevet.worker.errors import (
    ProfilerError,
    UnsupportedError,
    identify,
    missing_operator,
    one_line,
)
from tracevet.worker.recorder import Recorder
from tracevet.worker.scenario import Rig, load_scenario


def run(request: Mapping[str, Any]) -> dict[str, Any]:
    ending = {"outcome": "done"}
    rig = None
    try:
        rig = _build_rig(request)
        _run_scenario(request, rig)
    except BaseException as error:
        ending = _describe(error, Path(request.get("file") or scenarios.__file__).parent)

    traces = _list_traces(request, rig) if rig else []
    return {**ending, "traces": traces, "ended": time.time()}


def _list_traces(request: Mapping[str, Any], rig: Rig) -> list[dict[str, Any]]:
    backend, traces = rig.device.backend, rig.recorder.traces
    journal = None
    if backend.tracer is not None and traces:
        journal = {"file": f"device{_suffix_of(request)}.journal"}
        softdev.save_journal(Path(request["folder"], journal["file"]))
    return [
        {
            "file": trace.file,
            "expect": list(map(str, trace.expectations)),
            "session": trace.session and asdict(trace.session),
            "journal": journal,
            # Nobody has said what a healthy PyTorch draws in a user's own scenario.
            "warnings_fail": backend.healthy_warnings is not None and not request.get("file"),
            "allowed": [*map(str, trace.allowed), *(backend.healthy_warnings or ())],
            "forbidden": list(map(str, trace.forbidden)),
        }
        for trace in traces
    ]


def _suffix_of(request: Mapping[str, Any]) -> str:
    return f"-rank{request['rank']}" if request["world_size"] > 1 else ""


def _describe(error: BaseException, own_folder: Path) -> dict[str, str]:
    if isinstance(error, UnsupportedError):
        return {"outcome": "unsupported", "reason": str(error)}
    about = {**identify(error, str(own_folder)), "traceback": _stack_of(error)}
    if isinstance(error, ProfilerError):
        return {**about, "outcome": "failed", "reason": str(error)}
    if operator := missing_operator(error):
        about |= {"code": "missing-operator", "operator": operator}
    return {**about, "outcome": "broken", "reason": one_line(error)}


def _stack_of(error: BaseException) -> str:
    """Starts at the scenario's own code, as the frames that led there are always the same."""
    ours = (str(Path(__file__).parent), str(Path(importlib.__file__).parent), "<frozen importlib")
    entry = error.__traceback__
    while entry and entry.tb_frame.f_code.co_filename.startswith(ours):
        entry = entry.tb_next
    return "".join(traceback.format_exception(type(error), error, entry or error.__traceback__))


def _build_rig(request: Mapping[str, Any]) -> Rig:
    rank, world_size = request["rank"], request["world_size"]
    backend = Backend.from_table(request["backend"])
    backend.import_module()
    if backend.tracer is not None:
        softdev.report_crashes_to(Path(request["reply"]))
        softdev.open_journal()
    local_rank = request.get("local_rank", rank)
    local_world_size = request.get("local_world_size", world_size)
    device = Device(backend, index=local_rank)
    recorder = Recorder(device, Path(request["folder"]), _suffix_of(request))
    return Rig(
        device, recorder, rank, world_size, Path(request["scratch"]), local_rank, local_world_size
    )


def _take_own_device(rig: Rig) -> None:
    device = rig.device
    if device.is_accelerator and device.count() < rig.local_world_size:
        raise UnsupportedError(
            f"each rank needs its own {device.backend.name} device: "
            f"{rig.local_world_size} needed, {device.count()} visible"
        )
    device.make_current()


def _run_scenario(request: Mapping[str, Any], rig: Rig) -> None:
    # A lone rank leaves the driver untouched, so that its scenario decides what starts first.
    if rig.world_size > 1:
        _take_own_device(rig)
    load_scenario(request["scenario"], request.get("file", "")).run(rig)
    _check_names([trace.file for trace in rig.recorder.traces])


def _check_names(files: list[str]) -> None:
    if not files:
        raise RuntimeError("the scenario recorded no trace")
    for file in files:
        if files.count(file) > 1:
            raise RuntimeError(f"two traces are named {file}; give each its own name")
        if file == "record.json" or "/" in file:
            raise RuntimeError(f"a trace cannot be named {file}; give it another name")
