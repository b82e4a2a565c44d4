"""Kineto's configuration file. Kineto reads its variables once, at the first recording."""

import mmap
import os
from collections.abc import Mapping

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.overlay import kineto_library
from tracevet.worker.recorder import Trace
from tracevet.worker.scenario import Rig

NEGATIONS = 4


def has_setting(name: str) -> bool:
    """Settings come and go, and Kineto ignores one that it lacks. Its library spells the rest."""
    with (
        kineto_library().open("rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as text,
    ):
        return text.find(name.encode()) >= 0


def require_setting(name: str) -> None:
    if not has_setting(name):
        raise UnsupportedError(f"this Kineto has no {name}")


def require_host(rig: Rig) -> None:
    """For what takes seconds of waiting, and involves no device."""
    if rig.device.is_accelerator:
        raise UnsupportedError("it is the same on every back end, so it runs only on cpu")


def as_lines(settings: Mapping[str, object]) -> str:
    return "".join(f"{name}={value}\n" for name, value in settings.items())


def configure(rig: Rig, text: str) -> None:
    """Writes the file that KINETO_CONFIG names. Kineto reads it again for each recording."""
    if "KINETO_USE_DAEMON" in os.environ:
        raise UnsupportedError("Kineto has started, and read its settings; unset KINETO_USE_DAEMON")
    path = rig.scratch / f"kineto-{rig.rank}.conf"
    path.write_text(text)
    os.environ["KINETO_CONFIG"] = str(path)


def record_negations(rig: Rig, name: str) -> Trace:
    vector = warmed_up_vector(rig.device)
    with rig.recorder.record(name) as trace:
        negate(vector, NEGATIONS)
    expect_negations(trace, NEGATIONS)
    return trace
