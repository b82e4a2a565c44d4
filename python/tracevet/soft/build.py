"""Compiles softdev/ against the running PyTorch, once, into a cache."""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import torch

from tracevet.worker.errors import UnsupportedError

TORCH = Path(torch.__file__).parent
# Without them, PyTorch predates tracers for added devices or was packaged without headers.
NEEDED_HEADERS = [
    "torch/csrc/profiler/standalone/privateuse1_profiler.h",
    "kineto/IActivityProfiler.h",
]


def built_library() -> Path:
    """Returns the library's path. Of concurrent callers one compiles, and the others wait."""
    _require_headers()
    sources = find_sources()
    command = [*_find_compiler(), *compile_flags()]
    library = _cache_root() / "soft" / _cache_key(command, sources) / "libsoftdev.so"
    if library.exists():
        return library
    try:
        library.parent.mkdir(parents=True, exist_ok=True)
        with (library.parent / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # The system releases it if this process is killed.
            if not library.exists():
                _compile(command, sources, library)
    except OSError as error:
        raise UnsupportedError(
            f"the soft device cannot be cached ({error}); set TRACEVET_CACHE to a writable folder"
        ) from error
    return library


def find_sources() -> Path:
    """softdev/ lies beside the package once unpacked, and beside python/ in a checkout."""
    for parent in Path(__file__).resolve().parents[2:4]:
        if (parent / "softdev" / "device.cpp").is_file():
            return parent / "softdev"
    raise UnsupportedError("this installation lacks softdev/, the soft device's source")


def compile_flags() -> list[str]:
    """All but the include path of softdev/ itself."""
    # Kernels spend their time inside PyTorch, so optimising would only lengthen the first run.
    flags = ["-std=c++20", "-O0", "-fPIC", "-pthread", "-fvisibility=hidden"]
    flags += ["-DUSE_KINETO", "-DFMT_HEADER_ONLY", "-DAT_PER_OPERATOR_HEADERS"]
    flags.append(f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}")
    if torch._C._has_xpu:
        flags.append("-DUSE_XPU")  # It moves the PrivateUse1 slot of a DispatchStub.
    return [*flags, "-isystem", str(TORCH / "include"), "-isystem", str(TORCH / "include/kineto")]


def _require_headers() -> None:
    for header in NEEDED_HEADERS:
        if not (TORCH / "include" / header).is_file():
            raise UnsupportedError(
                f"PyTorch {torch.__version__} is too old for the soft device, or was installed "
                f"without its headers: it has no {header}"
            )


def _find_compiler() -> list[str]:
    if chosen := shlex.split(os.environ.get("CXX", "")):
        if program := shutil.which(chosen[0]):
            return [program, *chosen[1:]]
        raise UnsupportedError(f"CXX names the compiler {chosen[0]}, which is not installed")
    for name in ("c++", "g++", "clang++"):
        if program := shutil.which(name):
            return [program]
    raise UnsupportedError("the soft device needs a C++20 compiler: install g++ or set CXX")


def _cache_root() -> Path:
    if chosen := os.environ.get("TRACEVET_CACHE"):
        return Path(chosen).absolute()
    caches = os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
    return Path(caches, "tracevet").absolute()


def _cache_key(command: list[str], sources: Path) -> str:
    """Leaves out where the sources are: they are unpacked in a new place for every run."""
    # A PyTorch or compiler that is rebuilt in place keeps its version, but not its files' times.
    binaries = [Path(command[0]), *sorted((TORCH / "lib").glob("libtorch_cpu.*"))]
    stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in binaries]
    texts = [(str(path.relative_to(sources)), path.read_bytes()) for path in _files(sources, "*pp")]
    facts = (str(torch.__version__), torch.version.git_version, command, stamps, texts)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:20]


def _files(sources: Path, pattern: str) -> list[Path]:
    return sorted(sources.rglob(pattern))


def _compile(command: list[str], sources: Path, library: Path) -> None:
    """The library appears whole or not at all. The caller holds the lock."""
    folder, log = library.parent, library.parent / "build.log"
    for abandoned in folder.glob("build-*"):
        shutil.rmtree(abandoned, ignore_errors=True)

    with tempfile.TemporaryDirectory(prefix="build-", dir=folder) as scratch:
        # One translation unit reads PyTorch's headers once, and they take most of the time.
        unit, partial = Path(scratch, "softdev.cpp"), Path(scratch, library.name)
        parts = (path.relative_to(sources) for path in _files(sources, "*.cpp"))
        unit.write_text("".join(f'#include "{part}"\n' for part in parts))
        link = ["-shared", f"-L{TORCH / 'lib'}", "-ltorch_cpu", "-lc10"]
        command = [*command, f"-I{sources}", str(unit), "-o", str(partial), *link]

        with log.open("wb", buffering=0) as output:
            output.write(os.fsencode(shlex.join(command) + "\n"))
            compiler = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, "TMPDIR": scratch},
                check=False,
            )
        if compiler.returncode != 0 or not partial.exists():
            raise UnsupportedError(
                f"the soft device does not compile against PyTorch {torch.__version__} "
                f"with {command[0]}; see {log}"
            )
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(library)
