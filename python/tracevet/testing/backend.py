"""The back end that a test session runs on, found as `tracevet run` finds it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tracevet.binary import TracevetError, ask

if TYPE_CHECKING:
    import torch

    from tracevet.worker.device import Device

CAPABILITIES = ("accelerator", "collectives", "graphs")


class Backend:
    """Lets one test run on every vendor's device."""

    def __init__(self, profile: Mapping[str, Any], devices: int, index: int = 0) -> None:
        self.name: str = profile["name"]
        self.devices = devices
        self._profile = profile
        self._index = index

    def __repr__(self) -> str:
        return f"Backend({self.name!r})"

    @property
    def device(self) -> "torch.device":
        """In a test with ranks, each has its own."""
        return self._adapter.torch_device

    @property
    def activities(self) -> "list[torch.profiler.ProfilerActivity]":
        from torch.profiler import ProfilerActivity

        return list(dict.fromkeys([ProfilerActivity.CPU, self._adapter.activity]))

    @property
    def collectives(self) -> str | None:
        """The back end for `torch.distributed`, if this PyTorch has one for the device."""
        import torch.distributed as dist

        library = self._adapter.backend.collectives
        is_built = library and dist.is_available() and dist.is_backend_available(library)
        return library if is_built else None

    @property
    def capabilities(self) -> frozenset[str]:
        import torch

        graph = self._adapter.backend.graph
        has = {
            "accelerator": self._adapter.is_accelerator,
            "collectives": self.collectives is not None,
            "graphs": graph is not None and hasattr(getattr(torch, self.device.type), graph),
        }
        return frozenset(name for name in CAPABILITIES if has[name])

    def synchronize(self) -> None:
        self._adapter.synchronize()

    def capture(self, workload: Callable[[], object]) -> Callable[[], None]:
        """Captures the workload in a graph, and returns the function that replays it."""
        return self._adapter.capture(workload)

    @contextmanager
    def profile(self, **options: Any) -> "Iterator[torch.profiler.profile]":
        """A `torch.profiler.profile` that holds all of the block's device work, and no other."""
        import torch

        self.synchronize()
        with torch.profiler.profile(**{"activities": self.activities, **options}) as profile:
            yield profile
            self.synchronize()

    @cached_property
    def _adapter(self) -> "Device":
        from tracevet.worker import backend, device

        settings = backend.Backend.from_table(table_of(self._profile))
        settings.import_module()
        adapter = device.Device(settings, self._index)
        adapter.make_current()
        return adapter


def table_of(profile: Mapping[str, Any]) -> dict[str, Any]:
    return {"name": profile["name"], **profile["torch"]}


def runnable_profiles() -> dict[str, Any]:
    """The built-in back ends and those of ./tracevet.toml, by name."""
    listed = ask("list", ["backends"]).document["backends"]
    return {profile["name"]: profile for profile in listed if "torch" in profile}


def find_backend(profiles: Mapping[str, Any], named: str | None) -> Backend:
    """The named one, or else the first accelerator that is there, or else the CPU."""
    try:
        from tracevet.worker.probe import probe
    except ModuleNotFoundError as error:
        raise TracevetError(f"the back end cannot be probed: {error}; install torch") from None

    # The software accelerator takes over the process, so it must be asked for.
    accelerators = [
        name for name, each in profiles.items() if name != "cpu" and "tracer" not in each["torch"]
    ]
    reason = ""
    for name in [named] if named else [*accelerators, "cpu"]:
        reply = probe({"backends": [table_of(profiles[name])]})
        if "error" in reply:
            raise TracevetError(reply["error"])
        (facts,) = reply["backends"]
        if facts["available"]:
            return Backend(profiles[name], facts["devices"])
        reason = facts["reason"]
    raise TracevetError(f"the {named or 'cpu'} back end is not available: {reason}")
