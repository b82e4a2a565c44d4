"""The sources change files and print in few places, and docs/safety.md lists each of them."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/safety.md").read_text()

SYSTEM_CALLS = (
    r"\b(fs|filesystem|std)::(remove|remove_all|rename|resize_file|permissions)\("
    r"|\b(fs|filesystem)::copy\w*\("
    r"|(?<![\w.>])(unlink|rename)(at2?)?\(|(::link|\blinkat)\(|\b(rmdir|f?truncate|creat|fopen|freopen|gzopen)\("
    r"|\bo?fstream (?!>)|\bofstream\b|\bO_(TRUNC|CREAT)\b"
)
PRINTING = r"\b(std::(cout|cerr|clog)|fmt::print\w*|f?printf|f?puts|fwrite|perror)(\(| <<)"
REMOVING = r"\b(remove_file|remove_scratch|move_path|copy_over)\("
UNMASKED = r"\b(write_verbatim|print_verbatim|AtomicFile|File::(create|append_to))\b"
PYTHON_REMOVING = (
    r"\b(rmtree|rmdir|unlink|truncate|rename|copyfile)\(|\bshutil\.(move|copy\w*)\("
    r"|\bos\.(remove|replace)\(|(?<!dataclasses)\.replace\([^,()]+\)"
)


def users_of(pattern, folder="src", files="*.[ch]pp"):
    def code(path):
        return re.sub(r"^\s*(//|# |#include).*", "", path.read_text(), flags=re.M)

    paths = (ROOT / folder).rglob(files)
    return {str(path.relative_to(ROOT)) for path in paths if re.search(pattern, code(path))}


def listed_under(title):
    section = MANUAL.partition(f"### {title}\n")[2].partition("\n#")[0]
    return set(re.findall(r"^\| `([^`]+)`", section, re.M))


def outside_the_file_layer(names):
    return {name for name in names if not name.startswith("src/util/file")}


def test_one_file_changes_files():
    assert users_of(SYSTEM_CALLS) == {"src/util/file_changes.cpp"}


def test_one_file_prints():
    assert users_of(PRINTING) == {"src/util/terminal.cpp"}


def test_the_manual_lists_all_that_removes_or_renames():
    users = outside_the_file_layer(users_of(REMOVING)) | users_of(PYTHON_REMOVING, "python", "*.py")
    assert users == listed_under("What removes, renames or truncates")


def test_the_manual_lists_all_that_writes_without_masking():
    users = outside_the_file_layer(users_of(UNMASKED, files="*.cpp"))
    assert users == listed_under("What is written without masking")


@pytest.mark.parametrize(
    "line",
    [
        "fs::remove_all(folder);",
        "std::filesystem::rename(a, b);",
        "::unlink(name);",
        "std::ofstream{path};",
        "open(name, O_WRONLY | O_TRUNC);",
        "fs::copy_file(a, b);",
    ],
)
def test_the_search_would_find(line):
    assert re.search(SYSTEM_CALLS, line)
