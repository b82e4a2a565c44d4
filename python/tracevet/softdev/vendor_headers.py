"""Finds the vendor's headers that a build of Kineto used, as layouts and ids change with them."""

import contextlib
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from tracevet.worker.errors import UnsupportedError
from tracevet.worker.overlay import loaded_file


def include_flags(kineto: Path, libraries: Mapping[str, str]) -> list[str]:
    """`libraries` maps each header that is needed to the library that it is installed with."""
    recorded = list(_folders_of_build(kineto.with_name("compile_commands.json")))
    named = [Path(each) for each in os.environ.get("CPLUS_INCLUDE_PATH", "").split(":") if each]
    found = {
        header: _first_with(header, [*recorded, *named, *_folders_beside(library)])
        for header, library in libraries.items()
    }
    if missing := [header for header, folder in found.items() if folder is None]:
        raise UnsupportedError(
            f"the stand-in needs {' and '.join(missing)}, as {kineto.name} was built with; leave "
            "that library in its build folder, beside compile_commands.json, or add the headers' "
            "folders to CPLUS_INCLUDE_PATH"
        )
    return [f"-I{folder}" for folder in dict.fromkeys(found.values())]


def _first_with(header: str, folders: list[Path]) -> Path | None:
    return next((folder.absolute() for folder in folders if (folder / header).is_file()), None)


def _folders_of_build(database: Path) -> Iterator[Path]:
    """Kineto's CMake always writes this file."""
    if not database.is_file():
        return
    try:
        for entry in json.loads(os.fsdecode(database.read_bytes())):
            words = "\0".join(entry.get("arguments") or shlex.split(entry["command"]))
            for folder in re.findall(r"\0-(?:I|isystem)\0?([^\0]+)", words):
                yield Path(entry["directory"], folder)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UnsupportedError(f"{database} is damaged; configure Kineto again") from error


def _folders_beside(library: str) -> Iterator[Path]:
    """From PREFIX/lib or PREFIX/lib/ARCHITECTURE to PREFIX/include."""
    with contextlib.suppress(UnsupportedError):
        for prefix in loaded_file(library).parents[1:3]:
            yield prefix / "include"
