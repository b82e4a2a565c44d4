"""What a scenario is, what it is given, and how it is found."""

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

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
    local_rank: int = 0  # Among the ranks on this machine.
    local_world_size: int = 1


@dataclass(frozen=True)
class Scenario:
    run: Callable[[Rig], None]
    ranks: int
    time_limit: int  # In seconds, including any import of PyTorch.
    fresh: bool  # It needs an interpreter of its own, as start-up order is what it tests.


def scenario(
    *, ranks: int = 1, time_limit: int = 120, fresh: bool = False
) -> Callable[[Callable[[Rig], None]], Scenario]:
    """Decorates the function `run` of a scenario's file."""
    for name, number in {"ranks": ranks, "time_limit": time_limit}.items():
        if type(number) is not int or not 1 <= number <= 1_000_000:
            raise ValueError(f"{name} must be a whole number from 1 up, not {number!r}")
    return lambda run: Scenario(run, ranks, time_limit, bool(fresh))


def scenario_names() -> list[str]:
    modules = (module.name for module in pkgutil.iter_modules(scenarios.__path__))
    return sorted(module.replace("_", "-") for module in modules if not module.startswith("_"))


def load_scenario(name: str, file: str = "") -> Scenario:
    """A user's scenario has a file; a built-in one has none."""
    if file:
        module = _import_file(Path(file))
    else:
        module = importlib.import_module(f"{scenarios.__name__}.{name.replace('-', '_')}")
    found = getattr(module, "run", None)
    if not isinstance(found, Scenario):
        raise TypeError(f"{module.__file__} needs a function `run`, decorated with @scenario()")
    return found


def _import_file(file: Path) -> ModuleType:
    # For its helpers; and last, so that a scenario named `copy` hides nothing of Python's.
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    # A process that the scenario spawns finds its functions by the module's own name.
    namesake = importlib.util.find_spec(file.stem)
    if namesake and namesake.origin == str(file):
        return importlib.import_module(file.stem)

    name = f"user_scenario_{file.stem}"
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise ImportError(f"{file} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
