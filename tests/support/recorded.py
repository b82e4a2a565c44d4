"""The traces in tests/data that an H100 recorded."""

import functools
import json
import tarfile
from pathlib import Path


@functools.cache
def texts():
    with tarfile.open(Path(__file__).parents[1] / "data/h100.tar.xz") as archive:
        return {
            member.name.removeprefix("./").removesuffix(".json"): archive.extractfile(member).read()
            for member in archive
            if member.isfile() and ("ordinary/" in member.name or "/event-sync/" in member.name)
        }


def load(name):
    return json.loads(texts()[name])
