"""Installs the C++ package from the build under test, and builds examples/cpp against it."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from doc_samples import blocks
from product_traces import products, without_flow_starts, write

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def build_project(tmp_path_factory):
    """Returns the build folder of a CMake project."""
    build = Path(os.environ.get("TRACEVET", ROOT / "build/dev/tracevet")).absolute().parent
    if not (build / "CMakeCache.txt").exists():
        pytest.skip("TRACEVET is not in a build folder, so there is no library to install")
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M))
    folder = tmp_path_factory.mktemp("package")

    def cmake(*arguments):
        subprocess.run([cache["CMAKE_COMMAND"], *arguments], cwd=folder, check=True)

    cmake("--install", build, "--component", "development", "--prefix", folder / "installed")
    (folder / "installed").rename(folder / "moved")
    toolchain = ["CMAKE_GENERATOR", "CMAKE_MAKE_PROGRAM", "CMAKE_CXX_COMPILER", "CMAKE_CXX_FLAGS"]
    settings = [f"-D{name}={cache[name]}" for name in toolchain]
    settings += [f"-DCMAKE_PREFIX_PATH={folder / 'moved'}", "-DCMAKE_CXX_STANDARD=17"]

    def build_against_it(source):
        cmake("-S", source, "-B", source.name, *settings)
        cmake("--build", source.name)
        return folder / source.name

    return build_against_it


@pytest.fixture(scope="module")
def program(build_project):
    return build_project(ROOT / "examples/cpp") / "vet_products"


@pytest.fixture
def vet(program, tmp_path):
    def run(*traces):
        paths = [write(tmp_path / f"{index}.json", trace) for index, trace in enumerate(traces)]
        done = subprocess.run([program, *paths], capture_output=True, text=True, check=False)
        return done.returncode, done.stdout

    return run


def test_a_healthy_trace_is_queried_and_passes(vet):
    assert vet(products(1, api="hip"), products(1, seed=2)) == (
        0,
        "rocm: aten::mm ran Cijk_Ailk_Bljk_SB_MT64x64x16 for 10000 ns\n",
    )


@pytest.mark.parametrize(
    ("traces", "words"),
    [
        ([without_flow_starts(products())], "error[flow-paired]"),
        ([products(kernel="elementwise_kernel")], "elementwise_kernel (elementwise)"),
        ([products(2), products(3)], "gemm kernels under aten::mm"),
    ],
    ids=["rule", "expectation", "comparison"],
)
def test_a_failure_explains_itself(vet, traces, words):
    status, text = vet(*traces)
    assert (status, words in text) == (1, True), text


def test_a_job_that_cannot_be_done_throws_the_public_error(program):
    done = subprocess.run([program, "gone.json"], capture_output=True, text=True, check=False)
    assert (done.returncode, "gone.json" in done.stderr) == (2, True)


def test_the_manuals_project(build_project, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(*blocks("cpp.md", "cmake"))
    (tmp_path / "vet.cpp").write_text(*blocks("cpp.md", "cpp"))
    program = build_project(tmp_path) / "vet"
    for kernel, status in [("sgemm", 0), ("elementwise_kernel", 1)]:
        write(tmp_path / "trace.json", products(kernel=kernel))
        assert subprocess.run([program], cwd=tmp_path, check=False).returncode == status


def test_the_public_headers_include_only_the_standard_library():
    text = "".join(path.read_text() for path in (ROOT / "include").rglob("*.hpp"))
    included = re.findall(r"#include (\S+)", text)
    assert included
    assert all(re.fullmatch(r"<\w+>", name) for name in included)
