"""The commands and settings in the pages on testing a Kineto change."""

import json
import subprocess

from doc_samples import blocks
from forwarders import FORWARDER, library, matching_headers
from hosts import commit

# There is no ROCm here, and one scenario stands for the suite.
SHORTENED = """
tracevet() {
  if [ "$1" = run ]; then set -- "$@" gemm; fi
  "$BINARY" "${@/rocm/cpu}"
}
"""


def follow(commands, tracevet):
    library(tracevet.folder / "build/libkineto.so", FORWARDER)
    matching_headers(tracevet.folder / "libkineto/include")
    done = subprocess.run(
        ["bash", "-exc", SHORTENED + "".join(commands)],
        cwd=tracevet.folder,
        env={**tracevet.environment, "BINARY": str(tracevet.path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_commands_for_a_change(project):
    project.configure(repository="the host", build="true", install="true", scenarios=["gemm"])
    printed = follow(blocks("kineto-change.md", "sh")[1:], project.tracevet)
    for news in ("broke 0 and fixed 0 of 1", "no difference", "built, and not yet tested"):
        assert news in printed
    assert printed.count(": 1 pass;") == 2


def test_the_settings_for_a_change(project):
    commit(project.candidate, {"tracevet.toml": blocks("kineto-change.md", "toml")[1]})
    for backend in ("cpu", "rocm", "xpu"):
        words = ("integrate", "--backend", backend, "--dry-run")
        done = project.tracevet(*words, cwd=project.candidate)
        assert done.status == 0, done.err


def test_the_commands_for_upstream_tests(tracevet, tmp_path):
    # They start to fail once the list has been imported, as the audit then expects.
    test = "def test_memory(self=None): assert not __import__('os').path.exists('tracevet.toml')"
    files = {
        "pytest.ini": "",
        ".github/scripts/config_cpu.sh": blocks("upstream-tests.md", "bash")[0],
        "test/profiler/test_profiler.py": f"class TestProfiler:\n    {test}",
        "test/profiler/test_execution_trace.py": test,
    }
    commit(tmp_path, files)
    assert "broke 0 and fixed 0 of 2" in follow(blocks("upstream-tests.md", "sh"), tracevet)
    audited = json.loads((tmp_path / "tracevet-out/results.json").read_text())
    assert [result["status"] for result in audited["results"]] == ["known-fail"] * 2
