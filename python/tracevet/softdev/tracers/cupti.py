"""The stand-in for CUPTI, for the back end `cuda-sim`."""

import importlib.util
import re
from pathlib import Path

from tracevet.softdev.tracer import StandIn
from tracevet.worker.errors import UnsupportedError
from tracevet.worker.overlay import loaded_file

OLDEST_CUDA = 12060


def _compile_flags(_kineto: Path) -> list[str]:
    """Record layouts change, so the headers are those beside the libraries that are loaded."""
    folders = [loaded_file(name).parents[1] / "include" for name in ("libcupti.", "libcudart.")]
    # NVIDIA's Python packages leave crt/ to the compiler's, and PyTorch brings Triton's instead.
    triton = importlib.util.find_spec("triton")
    if triton and triton.origin:
        folders.append(Path(triton.origin).parent / "backends/nvidia/include")

    for header in ("cupti.h", "cuda_runtime_api.h"):
        _find(header, folders[:2])
    _find("crt/host_defines.h", folders)
    version = re.search(rb"#define CUDA_VERSION (\d+)", _find("cuda.h", folders[:2]).read_bytes())
    if version is None or int(version[1]) < OLDEST_CUDA:
        raise UnsupportedError("this PyTorch's CUDA is too old for the stand-in, which needs 12.6")
    # Not -isystem, before which CPATH could put the headers of another CUDA.
    return [f"-I{folder}" for folder in dict.fromkeys(folders)]


def _find(header: str, folders: list[Path]) -> Path:
    for folder in folders:
        if (folder / header).is_file():
            return folder / header
    places = " or ".join(dict.fromkeys(map(str, folders)))
    raise UnsupportedError(
        f"the stand-in for CUPTI needs {header}, which is not in {places}; "
        "install PyTorch with its dependencies, Triton included"
    )


TRACER = StandIn(
    name="cupti",
    vendor="CUDA",
    library="CUPTI",
    sign="cuptiActivityEnable",
    prefixes=("cupti", "cuda"),
    kept=("cudaGetErrorString", "cudaRuntimeGetVersion"),  # These need no driver.
    torch_module="cuda",
    activity="CUDA",
    remedy="install a CUDA build of PyTorch, which needs no GPU for this",
    compile_flags=_compile_flags,
)
