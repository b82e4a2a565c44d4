"""The cache, and the reasons for which there may be no device. Scripts stand in for compilers."""

import importlib
import multiprocessing
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from tracevet.worker.errors import UnsupportedError

WRITE_OUTPUT = 'while [ "$1" != -o ]; do shift; done; echo library > "$2"'


def build_with(script, folder):
    """Returns the build module, set up with this compiler and an empty cache."""
    compiler = folder / "compiler"
    compiler.write_text(f"#!/bin/sh\necho run >> {folder}/runs\n{script}\n")
    compiler.chmod(0o755)
    os.environ.update(CXX=str(compiler), TRACEVET_CACHE=str(folder / "the cache"))
    return importlib.import_module("tracevet.soft.build")


def test_concurrent_callers_compile_once(tmp_path):
    build = build_with(f"sleep 0.3; {WRITE_OUTPUT}", tmp_path)

    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda _: build.built_library().read_text(), range(4)))

    assert texts == ["library\n"] * 4
    assert (tmp_path / "runs").read_text() == "run\n"


def test_a_killed_build_leaves_no_library_and_the_next_tidies_up(tmp_path):
    once = f"[ -e {tmp_path}/killed ] || {{ touch {tmp_path}/killed; kill -KILL $PPID; }}"
    build = build_with(f"{WRITE_OUTPUT}; {once}", tmp_path)
    victim = multiprocessing.get_context("fork").Process(target=build.built_library)
    victim.start()
    victim.join()
    assert victim.exitcode == -signal.SIGKILL

    folder = build.built_library().parent

    assert (tmp_path / "runs").read_text() == "run\nrun\n"
    assert sorted(path.name for path in folder.iterdir()) == ["build.log", "libsoftdev.so", "lock"]


def test_the_key_follows_the_sources_compiler_and_pytorch_but_not_the_sources_place(tmp_path):
    build = build_with(WRITE_OUTPUT, tmp_path)
    libraries = [build.built_library()]
    unpacked = shutil.copytree(build.find_sources(), tmp_path / "softdev")
    build.__file__ = str(tmp_path / "tracevet/soft/build.py")
    assert (build.find_sources(), build.built_library()) == (unpacked, libraries[0])

    (unpacked / "tracer/record.hpp").write_text("// changed")
    libraries.append(build.built_library())
    os.environ["CXX"] += " -g"
    libraries.append(build.built_library())
    torch.version.git_version = "another"
    libraries.append(build.built_library())

    assert len(set(libraries)) == 4


def test_the_cache_is_under_xdg_cache_home(tmp_path):
    build = build_with(WRITE_OUTPUT, tmp_path)
    os.environ.update(TRACEVET_CACHE="", XDG_CACHE_HOME=str(tmp_path))

    assert build.built_library().is_relative_to(tmp_path / "tracevet/soft")


def test_a_failed_compile_names_its_log(tmp_path):
    build = build_with("echo 'error: no such type' >&2; exit 1", tmp_path)

    with pytest.raises(UnsupportedError, match="does not compile") as refusal:
        build.built_library()

    [log] = tmp_path.rglob("build.log")
    assert str(refusal.value).endswith(f"see {log}")
    assert "no such type" in log.read_text()


@pytest.mark.parametrize(
    ("environment", "reason"),
    [
        ({"CXX": "no-such-compiler"}, "no-such-compiler, which is not installed"),
        ({"CXX": "", "PATH": ""}, "needs a C\\+\\+20 compiler"),
        ({"TRACEVET_CACHE": __file__}, "set TRACEVET_CACHE to a writable folder"),
    ],
)
def test_a_machine_that_cannot_build_says_why(environment, reason, tmp_path):
    build = build_with(WRITE_OUTPUT, tmp_path)
    os.environ.update(environment)

    with pytest.raises(UnsupportedError, match=reason):
        build.built_library()


def test_a_pytorch_without_the_plugin_header_is_too_old(tmp_path):
    build = build_with(WRITE_OUTPUT, tmp_path)
    build.TORCH = tmp_path

    with pytest.raises(UnsupportedError, match="too old"):
        build.built_library()


def test_a_damaged_library_says_what_to_delete(tmp_path):
    damaged = build_with(WRITE_OUTPUT, tmp_path).built_library()

    with pytest.raises(UnsupportedError, match=r"libsoftdev\.so.*delete that file"):
        importlib.import_module("tracevet.soft.library").load(damaged)
