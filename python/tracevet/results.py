"""The program's JSON, as typed values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with one trace, however many events show it."""

    rule: str  # "expectation" for a missed one.
    severity: Literal["error", "warning", "note"]
    count: int  # Events at fault.
    message: str
    path: str
    examples: tuple[str, ...]

    @classmethod
    def from_json(cls, json: Any) -> "Finding":
        examples = tuple(example["text"] for example in json["examples"])
        return cls(
            json["rule"], json["severity"], json["count"], json["message"], json["path"], examples
        )


@dataclass(frozen=True)
class TraceSummary:
    path: str
    backend: str
    events: int
    checked: Mapping[str, int] = field(repr=False)  # How many events each rule looked at.

    @classmethod
    def from_json(cls, json: Any) -> "TraceSummary":
        checked = {rule: coverage["checked"] for rule, coverage in json["rules"].items()}
        return cls(json["path"], json["backend"], json["events"], checked)


@dataclass(frozen=True)
class Report:
    """True if nothing fails. As a string, it is what `tracevet check` prints."""

    ok: bool
    traces: tuple[TraceSummary, ...]
    findings: tuple[Finding, ...]
    text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text


class CheckFailure(AssertionError):
    """A trace broke a rule or missed an expectation."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


@dataclass(frozen=True)
class Event:
    """What does not apply to an event is empty."""

    kind: str  # "op", "kernel", "runtime-call" and so on.
    name: str
    kernel_class: str
    op: str  # The innermost operator that led to it.
    launch: str = field(repr=False)  # The call that ran it on the device.
    category: str = field(repr=False)
    pid: str = field(repr=False)
    tid: str = field(repr=False)
    start_ns: int = field(repr=False)
    duration_ns: int
    args: Mapping[str, Any] = field(repr=False, hash=False)

    @classmethod
    def from_json(cls, json: Any) -> "Event":
        alike = cls.__dataclass_fields__.keys() - {"kernel_class"}
        return cls(kernel_class=json["class"], **{key: json[key] for key in alike})


@dataclass(frozen=True)
class Difference:
    aspect: str  # "operators", "work", "flows" and so on.
    subject: str
    a: int | str
    b: int | str
    scope: str = field(repr=False)  # Between runs, the result: "gemm on soft".
    detail: str = field(repr=False)

    @classmethod
    def from_json(cls, json: Any) -> "Difference":
        return cls(**{key: json[key] for key in cls.__dataclass_fields__})
