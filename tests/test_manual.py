"""The commands of the README, and of the page on checking, do what those say."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from doc_samples import blocks
from traces import as_bytes, healthy

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text()
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.fixture
def files(tmp_path):
    trace = as_bytes(healthy())
    (tmp_path / "traces").mkdir()
    for name in ("trace.json", "before.json", "after.json", "traces/one.json"):
        (tmp_path / name).write_bytes(trace)
    shutil.copy(ROOT / "tests/fuzz/seeds/perfetto/graphs.pftrace", tmp_path / "trace.pftrace")
    (tmp_path / "broken.json").write_bytes(trace[:-100])
    (tmp_path / "names.txt").write_text("xe4_gemm\n")


def test_the_first_screen(tracevet):
    command, shown = re.search(r"^\$ tracevet (check .*?)\n(.*?)```", README, re.M | re.S).groups()
    done = tracevet(*command.split(), cwd=ROOT)
    assert done.status == 1
    assert re.match(".*".join(map(re.escape, shown.split("…"))), done.out, re.S)


@pytest.mark.usefixtures("files")
def test_commands_on_traces(tracevet, tmp_path):
    (tmp_path / "tracevet.toml").write_text(*blocks("checking.md", "toml"))
    lines = "".join(blocks("checking.md", "sh")).splitlines()
    lines += re.findall(r"`(tracevet (?:check|repair|diff) [^`]*)`", README)
    assert len(lines) > 5
    for line in lines:
        done = tracevet(*shlex.split(line)[1:])
        assert done.status == 0, (line, done.err)
        (tmp_path / "mended.json").unlink(missing_ok=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_that_is_named_exists(tracevet, page):
    usage = tracevet("--help").out
    for command, rest in re.findall(
        r"(?:^|`|\$ )tracevet ([a-z]+)([^`#|\n]*)[`#|\n]", samples(page)
    ):
        assert f"\n  {command} " in usage, command
        options = usage + tracevet(command, "--help").out
        for option in re.findall(r" (--[a-z-]+)", rest.partition(" -- ")[0]):
            assert re.search(rf"{option}\b(?!-)", options), (command, option)


def samples(page):
    """Its shell blocks and inline code, each of the latter in its backticks."""
    text = page.read_text()
    fenced = re.findall(r"^```(?:sh|console)\n(.*?)^```", text, re.M | re.S)
    lines = [f"$ {line.removeprefix('$ ')}\n" for block in fenced for line in block.splitlines()]
    return "".join([*lines, *re.findall(r"`tracevet [^`\n]+`", text)])
