"""The commands of the manual, and the listing of a user's scenarios.

Here each scenario only records, and `soft` is the stand-in's GPU. The samples that need the real
PyTorch are in test_suite_pytorch.py.
"""

import subprocess

import pytest

from doc_samples import blocks

SOFT = """
[backends.soft]
torch = { device = "cuda", activity = "CUDA", fork = true, simulated = true }
faults.lost-kernels = "Kernels are missing"
"""
BODY = "record(rig, '' if os.environ['TRACEVET_FAULT'] else torch.next_trace)"


def shell(project, line):
    environment = project.binary.environment | project.variables()
    environment["PATH"] = f"{project.binary.path.parent}:{environment['PATH']}"
    return subprocess.run(
        line, shell=True, cwd=project.folder, env=environment, capture_output=True, check=False
    )


def test_the_commands_of_running_the_suite(project):
    project.machine["devices"] = 1
    project.configure(SOFT)
    for each in project("list", "scenarios", "--format", "json").json["scenarios"]:
        project.scenario(each["name"], BODY)

    for line in "".join(blocks("running.md", "sh")).splitlines():
        if line.startswith("torchrun"):
            continue
        done = shell(project, line)
        assert done.returncode == int(line.partition("exit status")[2] or 0), (line, done.stderr)


def test_the_settings_of_running_the_suite(project):
    project.fit("rocm")
    (project.folder / "tracevet.toml").write_text(blocks("running.md", "toml")[0])
    assert project.run("my-pass").status == 0

    project.fit("cuda")
    del project.machine["hip"]
    assert project.run("my-pass").refused("gfx950 and warp size 64")


def test_the_entry_and_the_command_of_known_failures(project):
    project.configure(blocks("known-failures.md", "toml")[0])
    project.scenario("my-crash", "os.abort()")
    assert project.run("my-crash").status == 1

    assert shell(project, blocks("known-failures.md", "sh")[0]).returncode == 0

    done = project.run("my-crash")
    assert (done.status, done.statuses, done.notices) == (0, {"my-crash": "known-fail"}, [])


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        ('"""Short."""\nimport torch', "Short."),
        ("#!/bin/env python\n\n# Licence\n'''Single.\n\nMore.'''", "Single."),
        ('r"""\r\n  Below.\r\n"""\r\n', "Below."),
        ('import torch\n"""No docstring."""', ""),
        ("# Only a comment", ""),
    ],
    ids=range(5),
)
def test_a_users_scenario_is_listed_with_its_docstrings_first_line(tracevet, source, summary):
    (tracevet.folder / "my_own.py").write_text(source)

    listed = tracevet("list", "scenarios", "--scenarios", ".", "--format", "json").json["scenarios"]

    assert [each["summary"] for each in listed if each["name"] == "my-own"] == [summary]
