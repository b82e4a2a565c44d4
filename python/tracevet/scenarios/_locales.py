"""Gives the process a locale that writes one half as 0,5."""

import locale
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tracevet.worker.errors import UnsupportedError

_INSTALLED = ("de_DE.UTF-8", "fr_FR.UTF-8")
_OWN = "decimal-comma"
_DEFINITION = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'


@contextmanager
def decimal_comma(scratch: Path) -> Iterator[None]:
    previous = locale.setlocale(locale.LC_NUMERIC)
    if not any(map(_try_locale, _INSTALLED)):
        _compile_own(scratch)
        if not _try_locale(_OWN):
            raise UnsupportedError(
                f"it needs the locale {_INSTALLED[0]}, or localedef and its character maps"
            )
    try:
        yield
    finally:
        locale.setlocale(locale.LC_NUMERIC, previous)


def _try_locale(name: str) -> bool:
    with suppress(locale.Error):
        locale.setlocale(locale.LC_NUMERIC, name)
    return locale.localeconv()["decimal_point"] == ","


def _compile_own(folder: Path) -> None:
    """Containers seldom have locales installed."""
    if localedef := shutil.which("localedef"):
        # Its status is not 0, as the definition leaves out every other category.
        command = [localedef, "--force", str(folder / _OWN)]
        subprocess.run(command, input=_DEFINITION, text=True, capture_output=True, check=False)
        os.environ["LOCPATH"] = str(folder)
