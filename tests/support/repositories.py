"""Real git repositories, and the events that GitHub would send about them."""

import json
import os
import subprocess


class Repository:
    def __init__(self, path, environment):
        self.path = path
        self.environment = environment

    def git(self, *arguments):
        command = ["git", "-C", self.path, *arguments]
        return subprocess.check_output(command, env=self.environment, text=True).strip()

    def write(self, *names):
        """Adds a line to each file."""
        for name in names:
            path = self.path / os.fsdecode(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                file.write("a line\n")

    def commit(self, *names):
        self.write(*names)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def clone(self, name, *options):
        path = self.path.with_name(name)
        self.git("clone", "--quiet", *options, self.path.as_uri(), path)
        return Repository(path, self.environment)

    def event(self, name, payload):
        """The variables that announce it."""
        path = self.path.with_name("event.json")
        path.write_text(json.dumps({"repository": {"full_name": "own/project"}, **payload}))
        return {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(path)}

    def push(self, before, after, ref="refs/heads/main", **more):
        return self.event("push", {"before": before, "after": after, "ref": ref, **more})

    def pull_request(self, base, head, source="own/project", into="main", number=7, **more):
        request = {
            "number": number,
            "base": {"sha": base, "ref": into, "repo": {"full_name": "own/project"}},
            "head": {"sha": head, "repo": source and {"full_name": source, "fork": True}},
        }
        return self.event("pull_request", {"number": number, "pull_request": request, **more})
