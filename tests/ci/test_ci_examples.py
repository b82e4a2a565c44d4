"""The examples, this repository's own workflow, and the manual."""

import csv
import re
import shlex
from pathlib import Path

import pytest

from doc_samples import blocks
from forwarders import matching_headers

ROOT = Path(__file__).parents[2]
GFX950 = ["aoti-gfx950", "voxtral-gfx950"]
ALL = [*GFX950, "voxtral-gfx1100"]


@pytest.mark.parametrize("project", [".", "examples/rocm-aoti", "examples/profiler-matrix"])
def test_committed_workflows_are_current_and_pass_actionlint(tracevet, actionlint, project):
    config = ROOT / project / "tracevet.toml"
    done = tracevet("workflow", "--check", "--config", config)
    assert done.status == 0, done.err
    actionlint(tracevet("workflow", "--config", config).out)


def test_rocm_matches_the_recorded_cases(configure, example, plan, shared):
    configure(example("rocm-aoti"))
    with (shared / "plan-cases.tsv").open() as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert cases
    for case in cases:
        made = plan("--event", case["event"], changed=case["changed"].split())
        assert made.selected == case["selected"].split(), case


@pytest.mark.parametrize(
    ("arguments", "changed", "selected", "run"),
    [
        ("", "Makefile", ["voxtral-gfx950"], ["voxtral-gfx950"]),
        ("", "extension/cuda/a.md", GFX950, GFX950),
        ("", "backends/cuda/triton/replacement_pass.py", ALL, GFX950),
        ("--fork", ".github/workflows/rocm.yml", ALL, []),
        ("--tag ciflow/rocm/1", "", GFX950, GFX950),
        ("--event workflow_dispatch", "", ALL, GFX950),
    ],
)
def test_rocm_gates(configure, example, plan, arguments, changed, selected, run):
    configure(example("rocm-aoti"))
    made = plan(*arguments.split(), changed=[changed])
    assert (made.selected, made.run) == (selected, run)


def test_rocm_runs_for_a_push_of_docs_only_if_it_is_sampled(repository, configure, example, plan):
    configure(example("rocm-aoti"))
    commits = [repository.commit("backends/cuda/README.md") for _ in range(4)]
    assert plan(env=repository.push(commits[1], commits[2])).selected == []
    assert plan(env=repository.push(commits[2], commits[3])).selected == GFX950


@pytest.mark.parametrize(
    ("arguments", "changed", "run"),
    [
        ("", "README.md", ""),
        ("", "libkineto/src/Config.cpp", "ordinary"),
        ("", "libkineto/test/ConfigTest.cpp", "ordinary"),
        ("", "libkineto/src/CuptiActivityApi.cpp", "ordinary cuda"),
        ("", "libkineto/src/RocprofLogger.cpp", "ordinary rocm-build rocm"),
        ("", "libkineto/src/plugin/xpupti/XpuptiActivityApi.cpp", "ordinary xpu"),
        ("--tag ciflow/rocm/1", "", "rocm-build rocm"),
        ("--tag ciflow/xpu/1", "", "xpu"),
        ("--event schedule", "", "ordinary cuda rocm-build rocm xpu"),
        ("--fork", "libkineto/src/RocprofLogger.cpp", "ordinary"),
    ],
)
def test_the_profiler_matrix_chooses_gpus_by_path(
    configure, example, plan, arguments, changed, run
):
    configure(example("profiler-matrix"))
    made = plan(*arguments.split(), changed=[changed])
    assert made.run == run.replace("ordinary", "simulated unit-tests cpu").split()


@pytest.mark.parametrize("name", ["rocm-aoti", "profiler-matrix"])
def test_tracevet_takes_the_commands_of_the_examples(
    repository, tracevet, configure, example, name
):
    configure(example(name))
    matching_headers(repository.path / "libkineto/include")
    repository.commit()
    repository.commit("libkineto/src/Config.cpp")
    text = tracevet("workflow").out.replace("$TRACEVET_BACKEND", "cuda")
    lines = set(re.findall(r"^ +tracevet ((?:doctor|run|integrate) .*)", text, re.MULTILINE))
    assert lines
    for words in map(shlex.split, lines):
        if words[0] == "integrate":
            done = tracevet(*words, "--dry-run")
            assert done.status == 0 or ("test" in words and done.refused("built")), done.err
        else:
            assert tracevet(*words, "--python", "absent-python").refused("absent-python"), words


def test_the_manual(repository, tracevet, configure, actionlint):
    page = "hardware-ci.md"
    configure("".join(blocks(page, "toml")))
    base = repository.commit(
        "src/core.cpp", "src/rocm/tracer.cpp", "src/README.md", "CMakeLists.txt"
    )
    repository.git("checkout", "--quiet", "-b", "topic")
    repository.write("src/rocm/tracer.cpp")
    actionlint(tracevet("workflow").out, own_labels=True)
    printed = ""
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *words = shlex.split(line, comments=True)
        done = tracevet(
            *words, cwd=repository.path.parent if words == ["init"] else repository.path
        )
        assert (program, done.status) == ("tracevet", 0), line
        printed += done.out.replace(base[:7], "3f1c2ab")
    assert [shown for shown in blocks(page, "text") if shown not in printed] == []
