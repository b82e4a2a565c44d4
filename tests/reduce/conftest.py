"""Reduces a trace, and holds every output to what `tracevet reduce` promises."""

import json
from dataclasses import dataclass

import pytest

from traces import as_bytes


@dataclass
class Reduced:
    report: dict
    content: bytes
    printed: str  # The report, in every format.

    @property
    def failure(self):
        return "{rule}/{code}".format(**self.report["finding"])

    @property
    def events(self):
        return json.loads(self.content)["traceEvents"]

    def named(self, name):
        return [event for event in self.events if event.get("name") == name]


def failures(findings, *severities):
    return {
        (f["rule"], f["code"], f["expectation"]) for f in findings if f["severity"] in severities
    }


@pytest.fixture
def reduce(tracevet, check, tmp_path):
    def reduced(trace, *options, name="trace.json"):
        (tmp_path / name).write_bytes(as_bytes(trace))
        formats = ["--format", "json=report.json", "--format", "markdown=report.md"]
        done = tracevet(
            "reduce", tmp_path / name, "-o", tmp_path / "small.json", *formats, *options
        )
        assert (done.status, done.err) == (0, "")
        stored = [(tmp_path / file).read_text() for file in ("report.json", "report.md")]
        result = Reduced(
            json.loads(stored[0]),
            (tmp_path / "small.json").read_bytes(),
            "".join([done.out, *stored]),
        )

        kept = result.report["finding"]
        spec = ["--expect", kept["expectation"]] if kept["expectation"] else []
        before, after = (check(each, *spec).findings for each in (trace, result.content))
        assert failures([kept], kept["severity"]) <= failures(after, kept["severity"])
        assert failures(after, "error") <= failures(before, "error")
        return result

    return reduced
