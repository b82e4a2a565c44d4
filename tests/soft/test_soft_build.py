"""The cache, and the reasons for which there may be no device. Scripts stand in for compilers."""

import multiprocessing
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from tracevet.softdev import build, find_tracer, library
from tracevet.worker.backend import DeviceError
from tracevet.worker.errors import UnsupportedError

WRITE_OUTPUT = 'while [ "$1" != -o ]; do shift; done; echo library > "$2"'
EVERYTHING = ["collectives.o", "libplugin.so", "libsoftdev.so", "ops.o", "plugin.o", "runtime.o"]


def compile_with(script, folder):
    """Sets up this compiler and an empty cache. It notes the name of each file that it makes."""
    compiler = folder / "compiler"
    note = f'(while [ "$1" != -o ]; do shift; done; basename "$2" >> {folder}/runs)'
    compiler.write_text(f"#!/bin/sh\n{note}\n{script}\n")
    compiler.chmod(0o755)
    os.environ.update(CXX=str(compiler), TRACEVET_CACHE=str(folder / "the cache"))


def built(tracer="plugin"):
    """The libraries of the device and of the tracer."""
    return build.built_libraries([build.device_part(), build.tracer_part(tracer, [])])


def take_runs(folder):
    runs = sorted((folder / "runs").read_text().split())
    (folder / "runs").write_text("")
    return runs


def test_concurrent_callers_compile_once(tmp_path):
    compile_with(f"sleep 0.1; {WRITE_OUTPUT}", tmp_path)

    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda _: built()[0].read_text(), range(4)))

    assert texts == ["library\n"] * 4
    assert take_runs(tmp_path) == EVERYTHING


def test_a_killed_build_leaves_no_library_and_the_next_tidies_up(tmp_path):
    kill = f"[ -e {tmp_path}/killed ] || {{ touch {tmp_path}/killed; kill -KILL $PPID; }}"
    compile_with(f'{WRITE_OUTPUT}; case "$2" in */libplugin.so) {kill};; esac', tmp_path)
    victim = multiprocessing.get_context("fork").Process(target=built)
    victim.start()
    victim.join()
    assert (victim.exitcode, take_runs(tmp_path)) == (-signal.SIGKILL, EVERYTHING)

    folder = built()[1].parent

    assert take_runs(tmp_path) == ["libplugin.so"]
    assert sorted(path.name for path in folder.iterdir()) == ["build.log", "libplugin.so", "lock"]


def test_a_change_compiles_only_what_includes_it_wherever_the_sources_are(tmp_path):
    compile_with(WRITE_OUTPUT, tmp_path)
    built()
    take_runs(tmp_path)
    unpacked = shutil.copytree(build.find_sources(), tmp_path / "softdev")
    build.__file__ = str(tmp_path / "tracevet/softdev/build.py")
    assert build.find_sources() == unpacked

    for changed, runs in {
        "tracers/cupti/state.hpp": [],
        "tracers/faults.cpp": ["libplugin.so", "plugin.o"],
        "ops/kernel.hpp": ["collectives.o", "libsoftdev.so", "ops.o"],
        "tracing/record.hpp": EVERYTHING,
    }.items():
        with (unpacked / changed).open("a") as file:
            file.write("// changed")
        built()
        assert take_runs(tmp_path) == runs, changed


def test_tracers_share_the_device_but_compilers_and_pytorchs_do_not(tmp_path):
    compile_with(WRITE_OUTPUT, tmp_path)
    devices = [built()[0], built("cupti")[0]]
    os.environ["CXX"] += " -g"
    devices.append(built()[0])
    torch.version.git_version = "another"
    devices.append(built()[0])

    assert devices[0] == devices[1]
    assert len(set(devices)) == 3


def test_the_cache_is_under_xdg_cache_home(tmp_path):
    compile_with(WRITE_OUTPUT, tmp_path)
    os.environ.update(TRACEVET_CACHE="", XDG_CACHE_HOME=str(tmp_path))

    assert built()[0].is_relative_to(tmp_path / "tracevet/soft")


def test_a_failed_compile_gives_its_first_error_and_its_log(tmp_path):
    compile_with(
        "printf 'In file a:\\na:1: error: no such type\\nerror: more' >&2; exit 1", tmp_path
    )

    with pytest.raises(DeviceError, match=r"compile .*\(a:1: error: no such type\)") as refusal:
        built()

    assert "error: more" in Path(str(refusal.value).partition("; see ")[2]).read_text()


@pytest.mark.parametrize(
    ("environment", "reason"),
    [
        ({"CXX": "no-such-compiler"}, "no-such-compiler, which is not installed"),
        ({"CXX": "", "PATH": ""}, "needs a C\\+\\+20 compiler"),
        ({"TRACEVET_CACHE": __file__}, "set TRACEVET_CACHE to a writable folder"),
    ],
)
def test_a_machine_that_cannot_build_says_why(environment, reason, tmp_path):
    compile_with(WRITE_OUTPUT, tmp_path)
    os.environ.update(environment)

    with pytest.raises(DeviceError, match=reason):
        built()


def test_a_pytorch_without_the_plugin_header_is_too_old(tmp_path):
    build.TORCH = tmp_path

    with pytest.raises(UnsupportedError, match="too old"):
        find_tracer("plugin").flags()


def test_a_damaged_library_says_what_to_delete(tmp_path):
    compile_with(WRITE_OUTPUT, tmp_path)

    with pytest.raises(DeviceError, match=r"libsoftdev\.so.*delete that file"):
        library.load(built()[0])
