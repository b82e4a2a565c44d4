"""Builds a stand-in as tracevet does, and links a small client of its vendor's interface to it."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
VENDOR_HEADERS = ROOT / ".deps/vendor-headers"


@pytest.fixture(scope="session")
def build_client(tmp_path_factory):
    from tracevet.softdev import build

    def build_for(tracer):
        packages = sorted((VENDOR_HEADERS / tracer).glob("*/"))
        if not packages:
            pytest.skip(f"no headers for {tracer} in {VENDOR_HEADERS}; ./dev test installs them")
        flags = [f"-isystem{folder}" for folder in [HERE / "headers", *packages]]
        folder = tmp_path_factory.mktemp(tracer)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TRACEVET_CACHE", str(folder))
            [stand_in] = build.built_libraries([build.tracer_part(tracer, flags)])

        compiler = shlex.split(os.environ.get("CXX") or "c++")
        flags += ["-std=c++20", "-pthread", "-rdynamic", f"-I{ROOT / 'softdev'}"]
        source, program = HERE / f"clients/{tracer}.cpp", folder / "client"
        subprocess.run([*compiler, *flags, source, stand_in, "-o", program], check=True)

        def run(steps, **variables):
            """The lines that the client prints; see clients/script.hpp."""
            command = [program, *steps.split()]
            environment = {**os.environ, **variables}
            return subprocess.check_output(command, env=environment, text=True).splitlines()

        return run

    return build_for
