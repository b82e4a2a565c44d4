"""Small git repositories, and a host with a submodule for `tracevet integrate` to work on."""

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
}


def git(folder, *words):
    command = ["git", "-c", "protocol.file.allow=always", "-C", folder, *words]
    done = subprocess.run(
        command, env={**os.environ, **GIT_ENVIRONMENT}, capture_output=True, text=True, check=True
    )
    return done.stdout.strip()


def commit(folder, files, message="Change"):
    """Makes the repository if need be, and returns the new commit."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", message)
    return git(folder, "rev-parse", "HEAD")


class Project:
    """A host, the library that it pins, and a candidate for that library, side by side."""

    BUILD = 'mkdir -p build && cat third_party/lib/source.txt | tee build/product >> "$JOURNAL"'

    def __init__(self, tracevet):
        self.tracevet = tracevet
        self.root = tracevet.folder
        self.host, self.candidate = self.root / "the host", self.root / "candidate"
        self.submodule = self.host / "third_party/lib"
        self.journal = self.root / "journal"
        self.environment = {"JOURNAL": str(self.journal)}

    def create(self):
        commit(self.root / "lib", {"source.txt": "pinned\n"})
        commit(self.root / "other", {"other.txt": "other\n"})
        commit(self.host, {".gitignore": "build/\n", "main.txt": "one\n", "notes.txt": "notes\n"})
        for name in ("lib", "other"):
            git(self.host, "submodule", "add", f"../{name}", f"third_party/{name}")
        commit(self.host, {})
        commit(self.candidate, {"source.txt": "changed\n"})

    def configure(self, extra="", **keys):
        usual = {"submodule": "third_party/lib", "candidate": "candidate", "build": [self.BUILD]}
        if "repository" not in keys:
            usual["checkout"] = self.host.name
        lines = [f"{key} = {json.dumps(value)}" for key, value in {**usual, **keys}.items()]
        (self.root / "tracevet.toml").write_text("\n".join(["[integrate]", *lines, extra]))

    def integrate(self, *arguments, backend="cpu", env=None):
        words = ["integrate", "--backend", backend, "--format", "json", *arguments]
        return self.tracevet(*words, env={**self.environment, **(env or {})})

    def build(self, *arguments, **options):
        return self.integrate("--only", "build", *arguments, **options)

    def noted(self):
        """What the commands have appended to $JOURNAL."""
        return self.journal.read_text().splitlines() if self.journal.exists() else []

    def state(self):
        """All of the host's checkout but git's own files and what a build leaves."""
        files = {
            str(path.relative_to(self.host)): path.read_bytes() if path.is_file() else None
            for path in self.host.rglob("*")
            if path.relative_to(self.host).parts[0] not in (".git", "build")
        }
        return files, self.submodule.is_symlink(), git(self.host, "status", "--porcelain")


HANG = 'sleep 600 & echo $! >> "$JOURNAL"; wait'


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    return False


@contextlib.contextmanager
def hanging_build(project):
    """Yields tracevet's process, and the id of a grandchild of its that hangs."""
    with subprocess.Popen(
        [project.tracevet.path, "integrate", "--backend", "cpu", "--only", "build"],
        cwd=project.root,
        env={**os.environ, **project.environment},
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            wait_until(project.noted)
            yield process, int(project.noted()[0])
        finally:
            process.kill()
