"""Real output and real settings, held to the published JSON Schemas."""

import json
import re
import subprocess

import pytest
from jsonschema import Draft202012Validator, ValidationError
from made_results import result, save, without_flow
from published_schemas import CONFIG, RESULTS, ROOT, validate_output

from traces import healthy

PIPELINE = """
[ci.on]
pull_request = true
[ci.jobs.test]
command = "true"
paths = ["absent/**"]
matrix = { version = [1, 2] }
"""


@pytest.mark.parametrize("schema", [RESULTS, CONFIG], ids=["results", "config"])
def test_the_schemas_are_schemas(schema):
    Draft202012Validator.check_schema(schema)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("check", "check bad.json cut.json absent.json --expect kernel"),
        ("report", "report run.json absent.json --expect-backends rocm"),
        ("diff", "diff good.json bad.json"),
        ("kernels", "kernels good.json"),
        ("kernels", "kernels --names -"),
        ("events", "events good.json kernel"),
        ("repair", "repair cut.json -o mended.json"),
        ("reduce", "reduce bad.json -o small.json"),
        ("plan", "plan --event pull_request --changed -"),
        ("lint", "plan --lint"),
        *[("list", f"list {what}") for what in ("scenarios", "rules", "backends", "faults")],
        ("explain", "explain flow-paired"),
    ],
)
def test_output_fits_its_schema(tracevet, tmp_path, name, command):
    (tmp_path / "good.json").write_text(healthy().text())
    (tmp_path / "bad.json").write_text(without_flow().text())
    (tmp_path / "cut.json").write_text(healthy().text()[:-40])
    steps = [{"name": "build", "status": "done"}]
    facts = {"kineto": {"route": "source"}}
    save(tmp_path / "run.json", [result("gemm")], steps=steps, facts=facts, comparison={})
    if name in ("plan", "lint"):
        (tmp_path / "tracevet.toml").write_text(PIPELINE)
        subprocess.run("git init -q && git add .", shell=True, cwd=tmp_path, check=True)
    done = tracevet(*command.split(), "--format", "json", stdin=b"sgemm\n")
    assert done.out, done.err
    validate_output(name, done.json)


def test_the_first_releases_results_fit_the_schema():
    old = json.loads((ROOT / "tests/reports/results-0.1.0.json").read_text())
    validate_output("run", old)
    old["results"][0]["status"] = "passed"
    with pytest.raises(ValidationError):
        Draft202012Validator(RESULTS).validate(old)


def settings_of(text):
    """As JSON has them: a date is text."""
    return json.loads(json.dumps(pytest.importorskip("tomllib").loads(text), default=str))


def published_settings():
    for pattern in ("tracevet.toml", "known-failures.toml", "examples/**/tracevet.toml"):
        for path in sorted(ROOT.glob(pattern)):
            yield pytest.param(path.read_text(), id=str(path.relative_to(ROOT)))
    for path in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]):
        for index, text in enumerate(re.findall(r"```toml\n(.*?)```", path.read_text(), re.DOTALL)):
            yield pytest.param(text, id=f"{path.name}-{index}")


@pytest.mark.parametrize("text", list(published_settings()))
def test_examples_fit_the_schema(text):
    settings = settings_of(text)
    is_a_profile = settings.keys().isdisjoint(CONFIG["properties"])
    problems = Draft202012Validator(CONFIG).iter_errors(
        {"backends": {"own": settings}} if is_a_profile else settings
    )
    assert [problem.message for problem in problems] == []


def test_built_in_profiles_fit_the_schema():
    profiles = {path.stem: settings_of(path.read_text()) for path in ROOT.glob("backends/*.toml")}
    assert "cuda" in profiles
    Draft202012Validator(CONFIG).validate({"backends": profiles})


def test_the_starter_fits_the_schema(tracevet, tmp_path):
    assert tracevet("init").status == 0
    Draft202012Validator(CONFIG).validate(settings_of((tmp_path / "tracevet.toml").read_text()))


def keys_in_schema(table):
    schema = CONFIG
    for key in filter(None, table.strip("[]").split(".")):
        schema = schema.get("properties", {}).get(key) or schema["additionalProperties"]
        schema = schema.get("items", schema)
        if "$ref" in schema:
            schema = CONFIG["$defs"][schema["$ref"].split("/")[-1]]
    return set(schema["properties"])


PROFILE_TABLES = ["signs", "calls", "work", "quirks", "torch", "integration"]
PROFILE_LISTS = ["events", "kernel_names", "kernel_operators"]


@pytest.mark.parametrize(
    ("command", "table"),
    [
        *[("check -", table) for table in ("", "[check]", "[check.rules.header]", "[limits]")],
        ("check -", "[backends.own]"),
        *[("check -", f"[backends.own.{table}]") for table in PROFILE_TABLES],
        *[("check -", f"[[backends.own.{table}]]") for table in PROFILE_LISTS],
        *[("run", table) for table in ("[run]", "[[known]]")],
        *[("plan", table) for table in ("[ci]", "[ci.on]", "[ci.jobs.test]")],
        ("integrate", "[integrate]"),
    ],
)
def test_the_schema_has_the_keys_that_the_binary_takes(tracevet, tmp_path, command, table):
    (tmp_path / "tracevet.toml").write_text(f"{table}\nqqqqqqqqqqqq = 1\n")
    done = tracevet(*command.split())
    assert done.status == 2
    choices = re.search(r"choose from (.*)", done.err)
    assert choices, done.err
    assert set(re.findall(r"\w+", choices[1])) == keys_in_schema(table)
