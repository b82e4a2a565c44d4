"""torch.compile with Inductor, where its tools are installed, leaving nothing behind."""

import os
import shlex
import sysconfig
from collections.abc import Callable
from pathlib import Path

import torch

from tracevet.worker.backend import Backend
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.scenario import Rig

TensorFunction = Callable[[torch.Tensor], torch.Tensor]


def compile_with_inductor(rig: Rig, function: TensorFunction) -> TensorFunction:
    _use_private_cache(rig.scratch / "inductor")
    _require_toolchain(rig.device.backend)
    return torch.compile(
        function,
        backend="inductor",
        fullgraph=True,
        # For one small kernel, a pool of compilers, a precompiled header and trial builds for
        # each vector instruction set all cost far more than they save.
        options={
            "compile_threads": 1,
            "cpp_cache_precompile_headers": False,
            "cpp.vec_isa_ok": False,
        },
    )


def _use_private_cache(folder: Path) -> None:
    """Keeps a worker that is killed in mid-build from leaving half a library in a shared cache."""
    # Inductor does not quote paths in its compiler commands.
    if shlex.quote(str(folder)) == str(folder):
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(folder)
        os.environ["TRITON_CACHE_DIR"] = str(folder / "triton")


def _require_toolchain(backend: Backend) -> None:
    from torch._inductor.cpp_builder import get_cpp_compiler
    from torch._inductor.exc import InvalidCxxCompiler
    from torch.utils._triton import has_triton

    if backend.compiler is None:
        raise UnsupportedError(f"Inductor generates no code for the {backend.name} back end")
    if backend.compiler == "triton" and not has_triton():
        raise UnsupportedError(f"Inductor needs a Triton that supports this {backend.name} device")

    # Triton needs these too: it builds a Python extension to reach the driver.
    try:
        get_cpp_compiler()
    except InvalidCxxCompiler as error:
        raise UnsupportedError("Inductor needs a C++ compiler: install g++ or set CXX") from error
    header = Path(sysconfig.get_path("include", "posix_prefix"), "Python.h")
    if not header.exists():
        raise UnsupportedError(f"Inductor needs {header}: install Python's development files")
