"""A stand-in for a checkout of Kineto, for `tracevet integrate` to overlay."""

import json

from forwarders import FORWARDER, matching_headers
from hosts import commit

BUILD = """
mkdir -p build && c++ -x c -shared -fPIC libkineto/src/*.c -o build/libkineto.so
cat libkineto/src/version.txt >> "$JOURNAL"
"""
SOURCE = "libkineto/src/init.c"
HEADER = "libkineto/include/libkineto.h"


class Kineto:
    """A checkout whose first commit has PyTorch's headers, alone or as a folder of a host."""

    def __init__(self, tracevet, folder=""):
        self.tracevet, self.top = tracevet, tracevet.folder / "checkout"
        self.root = self.top / folder
        self.journal = tracevet.folder / "journal"
        matching_headers(self.root / "libkineto/include")
        self.write({SOURCE: FORWARDER, "libkineto/src/version.txt": "old\n"})
        self.first = commit(
            self.top, {".gitignore": "tracevet-out/\n", "torch/a.py": ""}, "Release"
        )
        self.configure()

    def configure(self, **keys):
        keys = {"build_kineto": BUILD, "library": "build/libkineto.so", **keys}
        lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
        text = "\n".join(["[integrate]", 'scenarios = ["fwd-bwd"]', *lines])
        (self.top / "tracevet.toml").write_text(text)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def append(self, name, text):
        self.write({name: (self.root / name).read_text() + text})

    def move_on(self):
        """Later commits change a public header, and the source that the change will touch."""
        self.append(HEADER, "int newer();\n")
        self.write({SOURCE: "int later;\n" + FORWARDER, "libkineto/src/version.txt": "new\n"})
        self.write({"libkineto/test/new_test.cpp": ""})
        commit(self.top, {}, "Move on")

    def integrate(self, *arguments, backend=("--backend", "cpu"), env=None):
        words = ("integrate", *backend, "--format", "json", *arguments)
        return self.tracevet(
            *words, cwd=self.top, env={"JOURNAL": str(self.journal), **(env or {})}
        )

    def built(self):
        versions = self.journal.read_text().split() if self.journal.exists() else []
        self.journal.write_text("")
        return versions

    def state(self):
        files = (path for path in self.top.rglob("*") if "tracevet-out" not in path.parts)
        return {path: path.read_bytes() for path in files if path.is_file()}


def said(done):
    return "\n".join(notice["message"] for notice in done.json["notices"])


def steps(done):
    return {step["name"]: step["status"] for step in done.json["steps"]}
