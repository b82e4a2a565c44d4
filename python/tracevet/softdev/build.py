"""Compiles the parts of softdev/ against the running PyTorch, each once, into a cache."""

import fcntl
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch

from tracevet.softdev import collectives
from tracevet.worker.backend import DeviceError
from tracevet.worker.errors import UnsupportedError

TORCH = Path(torch.__file__).parent
OLDEST_TORCH = (2, 11)
# Kernels spend their time inside PyTorch, so optimising would only lengthen the first run.
COMMON_FLAGS = ["-std=c++20", "-O0", "-fPIC", "-pthread", "-fvisibility=hidden"]


@dataclass(frozen=True)
class Part:
    """One shared library.

    Each of its units is some .cpp files that are compiled as one, since reading PyTorch's headers
    takes most of the time. A unit is compiled again only if a file that it includes has changed.
    """

    name: str
    units: dict[str, list[Path]]  # Within softdev/.
    flags: list[str]

    @property
    def link_flags(self) -> list[str]:
        return [flag for flag in self.flags if flag.startswith(("-L", "-l"))]

    @property
    def compile_flags(self) -> list[str]:
        return [flag for flag in self.flags if flag not in self.link_flags]


@dataclass(frozen=True)
class _Target:
    """A file in the cache, and how the compiler makes it."""

    path: Path
    command: list[str]
    source: str = ""  # Empty for a library.


def device_part() -> Part:
    """The runtime and the operators, which all tracers share."""
    units = {
        "ops": _files("*.cpp", "ops/*.cpp"),
        "collectives": _files("collectives/*.cpp") if collectives.is_possible() else [],
        "runtime": _files("runtime/*.cpp", "stand_in/*.cpp"),
    }
    return Part("softdev", {name: files for name, files in units.items() if files}, torch_flags())


def tracer_part(name: str, flags: list[str]) -> Part:
    return Part(name, {name: _files("tracers/*.cpp", f"tracers/{name}/*.cpp")}, flags)


def built_libraries(parts: Sequence[Part]) -> list[Path]:
    """Of concurrent callers one compiles, and the others wait."""
    compiler = _find_compiler()
    libraries, due = [], []
    for part in parts:
        objects = [_object(compiler, part, name) for name in part.units]
        libraries.append(_library(compiler, part, objects))
        due += [] if libraries[-1].path.exists() else objects
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(_make, due))
    return [_make(library) for library in libraries]


def unit_source(files: Sequence[Path]) -> str:
    return "".join(f'#include "{path}"  // NOLINT(*-suspicious-include)\n' for path in files)


def find_sources() -> Path:
    """softdev/ lies beside the package once unpacked, and beside python/ in a checkout."""
    for parent in Path(__file__).resolve().parents[2:4]:
        if (parent / "softdev" / "device.cpp").is_file():
            return parent / "softdev"
    raise DeviceError("this installation lacks softdev/, its source")


def require_torch_headers() -> None:
    version = tuple(map(int, re.findall(r"\d+", str(torch.__version__))[:2]))
    if version < OLDEST_TORCH:
        raise UnsupportedError(f"PyTorch {torch.__version__} is too old for the soft device")
    if not (TORCH / "include/torch/library.h").is_file():
        raise UnsupportedError(
            f"PyTorch {torch.__version__} lacks the C++ headers that the soft device needs"
        )


def torch_flags() -> list[str]:
    flags = ["-DUSE_KINETO", "-DFMT_HEADER_ONLY", "-DAT_PER_OPERATOR_HEADERS"]
    flags.append(f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}")
    if torch._C._has_xpu:
        flags.append("-DUSE_XPU")  # It moves the PrivateUse1 slot of a DispatchStub.
    flags += [f"-isystem{TORCH / 'include'}", f"-isystem{TORCH / 'include/kineto'}"]
    return [*flags, f"-L{TORCH / 'lib'}", "-ltorch_cpu", "-lc10"]


def _files(*patterns: str) -> list[Path]:
    sources = find_sources()
    return sorted(path.relative_to(sources) for each in patterns for path in sources.glob(each))


def _object(compiler: list[str], part: Part, unit: str) -> _Target:
    """Its key leaves out where the sources are: they are unpacked in a new place for every run."""
    command = [*compiler, *COMMON_FLAGS, *part.compile_flags]
    source = unit_source(part.units[unit])
    # A PyTorch, compiler or folder of headers that is replaced keeps its name, but not its time.
    headers = (re.fullmatch("-(?:I|isystem|idirafter)(.+)", flag) for flag in part.flags)
    inputs = [Path(compiler[0]), *sorted((TORCH / "lib").glob("libtorch_cpu.*"))]
    inputs += [Path(match[1]) for match in headers if match]
    stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in inputs if path.exists()]
    facts = (str(torch.__version__), torch.version.git_version, command, stamps, _included(source))
    path = _folder_for(facts) / f"{unit}.o"
    return _Target(path, [*command, f"-iquote{find_sources()}", "-c"], source)


def _library(compiler: list[str], part: Part, objects: list[_Target]) -> _Target:
    command = [*compiler, "-shared", "-pthread", "-Wl,-Bsymbolic"]
    command += [*(str(each.path) for each in objects), *part.link_flags]
    keys = [each.path.parent.name for each in objects]
    return _Target(_folder_for((keys, part.link_flags)) / f"lib{part.name}.so", command)


def _included(source: str) -> dict[str, str]:
    """The text of every file of softdev/ that it includes, directly or not."""
    sources, unread = find_sources(), [source]
    texts: dict[str, str] = {}
    while unread:
        for name in re.findall(r'^#include "(.+?)"', unread.pop(), re.MULTILINE):
            if name not in texts and (sources / name).is_file():
                texts[name] = (sources / name).read_text(encoding="utf-8", errors="replace")
                unread.append(texts[name])
    return texts


def _folder_for(facts: object) -> Path:
    return _cache_root() / "soft" / hashlib.sha256(repr(facts).encode()).hexdigest()[:20]


def _make(target: _Target) -> Path:
    if target.path.exists():
        return target.path
    try:
        target.path.parent.mkdir(parents=True, exist_ok=True)
        with target.path.with_name("lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # The system releases it if this process is killed.
            if not target.path.exists():
                _compile(target)
    except OSError as error:
        raise DeviceError(
            f"it cannot be cached ({error}); set TRACEVET_CACHE to a writable folder"
        ) from error
    return target.path


def _find_compiler() -> list[str]:
    if chosen := shlex.split(os.environ.get("CXX", "")):
        if program := shutil.which(chosen[0]):
            return [program, *chosen[1:]]
        raise DeviceError(f"CXX names the compiler {chosen[0]}, which is not installed")
    for name in ("c++", "g++", "clang++"):
        if program := shutil.which(name):
            return [program]
    raise DeviceError("it needs a C++20 compiler: install g++ or set CXX")


def _cache_root() -> Path:
    if chosen := os.environ.get("TRACEVET_CACHE"):
        return Path(chosen).absolute()
    caches = os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
    return Path(caches, "tracevet").absolute()


def _compile(target: _Target) -> None:
    """The file appears whole or not at all. The caller holds the lock."""
    folder, log = target.path.parent, target.path.with_name("build.log")
    for abandoned in folder.glob("build-*"):
        shutil.rmtree(abandoned, ignore_errors=True)

    with tempfile.TemporaryDirectory(prefix="build-", dir=folder) as scratch:
        partial = Path(scratch, target.path.name)
        command = [*target.command, "-o", str(partial)]
        if target.source:
            partial.with_suffix(".cpp").write_text(target.source)
            command.append(str(partial.with_suffix(".cpp")))
        # An overlay is for PyTorch. It may lack symbols that only PyTorch's process has.
        environment = {**os.environ, "TMPDIR": scratch, "LD_PRELOAD": "", "LC_ALL": "C"}

        with log.open("wb", buffering=0) as output:
            output.write(os.fsencode(shlex.join(command) + "\n"))
            status = subprocess.call(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment
            )
        if status != 0 or not partial.exists():
            raise DeviceError(
                f"it does not compile against PyTorch {torch.__version__} with {command[0]} "
                f"({_first_error(log) or f'exit status {status}'}); see {log}"
            )
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(target.path)


def _first_error(log: Path) -> str:
    """Or else the compiler's first words. The log's own first line is the command."""
    lines = log.read_text(errors="replace").splitlines()[1:]
    errors = [line for line in lines if re.search("error:|undefined reference|cannot find", line)]
    return next(iter(errors or lines), "").replace(f"{find_sources().parent}/", "")[:300]
