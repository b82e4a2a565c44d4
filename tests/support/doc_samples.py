"""The samples on a page under docs/."""

import re
import shlex
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)
    assert found, f"{page} has no {language} sample"
    return found


def run_commands(page, tracevet, folder):
    """Each must end with the exit status in its comment, or 0, and print what the page shows."""
    printed = ""
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        done = tracevet(*arguments, cwd=folder)
        status = int(line.partition("# exit status")[2] or 0)
        assert (program, done.status) == ("tracevet", status), (line, done.err)
        printed += done.out
    for shown in blocks(page, "text"):
        assert shown in printed, printed
