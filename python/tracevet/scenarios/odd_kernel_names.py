"""Kernels keep names that are mangled or long, or hold quotes, backslashes or other letters."""

import shlex

import torch

from tracevet.worker.errors import UnsupportedError
from tracevet.worker.scenario import Rig, scenario

# A tracer may demangle a name, or add a suffix to it.
NAMES = {
    "usual": {
        'fill<"zeros">': 'fill<"zeros">*',
        "{lambda(int)#1}::operator() [with T = float]": "{lambda(int)#1}::operator() [with*",
        "_ZN2at6native5scaleIfLi4EEEvPT_i": "*at*native*scale*",
        "fused" + "_mul_add" * 1200: "fused_mul_add*_mul_add*",
    },
    "unusual": {"back\\slash": "back\\slash*", "größe": "größe*"},
}


@scenario()
def run(rig: Rig) -> None:
    if rig.device.backend.tracer is None:
        raise UnsupportedError("only a simulated device can give a kernel any name")

    for group, names in NAMES.items():
        with rig.recorder.record(group) as trace:
            for name in names:
                torch.get_device_module("soft")._sleep(1000, name)

        trace.expect(f"kernel count={len(names)} flow=yes")
        for pattern in names.values():
            trace.expect(f"kernel name={shlex.quote(pattern)} count=1")
    # The expectations say which name was altered, so a known failure need excuse no other.
    trace.allow("device-records/wrong-field kernel name", "name-intact/placeholder")
