"""A stand-in is compiled against the headers that its Kineto was built with, or says what lacks."""

import json

import pytest

from tracevet.softdev.vendor_headers import include_flags
from tracevet.worker.errors import UnsupportedError

NEEDED = {"sdk/api.h": "libsdk.", "runtime/api.h": "libruntime."}


@pytest.fixture
def kineto(tmp_path, monkeypatch):
    monkeypatch.delenv("CPLUS_INCLUDE_PATH", raising=False)
    for header in ("used one/sdk", "other/sdk", "other/runtime"):
        (tmp_path / header).mkdir(parents=True)
        (tmp_path / header / "api.h").touch()
    return tmp_path / "libkineto.so"


def record_build(kineto, **entry):
    entries = [{"directory": str(kineto.parent), **entry}]
    kineto.with_name("compile_commands.json").write_text(json.dumps(entries))


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "c++ -Iabsent -isystem 'used one' -c a.cpp"},
        {"arguments": ["c++", "-Iused one", "-c", "a.cpp"]},
    ],
)
def test_the_folders_of_the_build_come_before_those_that_are_named(kineto, monkeypatch, entry):
    record_build(kineto, **entry)
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(kineto.parent / "other"))

    flags = include_flags(kineto, NEEDED)

    assert flags == [f"-I{kineto.parent / folder}" for folder in ("used one", "other")]


def test_it_names_only_the_headers_that_are_missing(kineto):
    record_build(kineto, command="c++ '-Iused one' -c a.cpp")

    with pytest.raises(UnsupportedError, match=r"needs runtime/api\.h, as .*CPLUS_INCLUDE_PATH"):
        include_flags(kineto, NEEDED)


def test_a_damaged_record_of_the_build_is_named(kineto):
    record_build(kineto)

    with pytest.raises(UnsupportedError, match=r"compile_commands\.json is damaged"):
        include_flags(kineto, NEEDED)


@pytest.mark.parametrize(("backend", "vendor"), [("rocm-sim", "ROCm"), ("xpu-sim", "XPU")])
def test_a_kineto_for_another_vendor_is_refused_with_the_remedy(tracevet, backend, vendor):
    done = tracevet("run", "gemm", "--backend", backend)

    assert done.refused(f"build Kineto for {vendor}", "--kineto")
