"""What a scenario is, what it is given, and how it is found."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tracevet import scenarios
from tracevet.worker.device import Device
from tracevet.worker.recorder import Recorder


@dataclass(frozen=True)
class Rig:
    """What one rank of a scenario works with."""

    device: Device
    recorder: Recorder
    rank: int
    world_size: int
    scratch: Path  # An empty folder that the ranks share, deleted afterwards.


@dataclass(frozen=True)
class Scenario:
    run: Callable[[Rig], None]
    ranks: int
    time_limit: int  # In seconds, including the import of PyTorch.


def scenario(
    *, ranks: int = 1, time_limit: int = 120
) -> Callable[[Callable[[Rig], None]], Scenario]:
    """Decorates the function `run` of a scenario's file."""
    return lambda run: Scenario(run, ranks, time_limit)


def scenario_names() -> list[str]:
    modules = (module.name for module in pkgutil.iter_modules(scenarios.__path__))
    return sorted(module.replace("_", "-") for module in modules if not module.startswith("_"))


def load_scenario(name: str) -> Scenario:
    module = importlib.import_module(f"{scenarios.__name__}.{name.replace('-', '_')}")
    found = getattr(module, "run", None)
    if not isinstance(found, Scenario):
        raise TypeError(f"{module.__name__} needs a function `run`, decorated with @scenario()")
    return found
