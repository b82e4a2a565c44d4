"""Checks, queries and compares traces. Each function is one run of the tracevet program.

A source is a `torch.profiler.profile` that has stopped, or a trace's path. `config` names the
settings, which are otherwise in ./tracevet.toml if that exists.
"""

import warnings
from collections.abc import Iterable

from tracevet.binary import FilePath, TracevetError, ask
from tracevet.results import CheckFailure, Difference, Event, Finding, Report, TraceSummary
from tracevet.sources import Source, keep, trace_path

__all__ = [
    "CheckFailure",
    "Difference",
    "Event",
    "Finding",
    "Report",
    "TraceSummary",
    "TracevetError",
    "check",
    "diff",
    "events",
    "expect",
    "report",
    "trace_path",
]

Words = str | Iterable[str]


def check(
    source: Source,
    *expectations: str,
    strict: bool = False,
    select: Words = (),
    ignore: Words = (),
    config: FilePath | None = None,
) -> Report:
    """Asserts that the trace keeps every rule and meets the expectations.

    The source may also be a folder, whose traces are checked as the ranks of a job. `strict` fails
    on warnings too. `select` and `ignore` name rules, or globs of them.
    """
    __tracebackhide__ = True
    found = report(
        source, *expectations, strict=strict, select=select, ignore=ignore, config=config
    )
    if not found.ok:
        keep(source)
        raise CheckFailure(found)
    return found


def expect(source: Source, expectation: str, *more: str, config: FilePath | None = None) -> None:
    """Asserts expectations such as "kernel class=gemm", and applies no rule.

    A miss shows what was there instead. `tracevet explain expectation` gives the syntax.
    """
    __tracebackhide__ = True
    check(source, expectation, *more, ignore="*", config=config)


def report(
    source: Source,
    *expectations: str,
    strict: bool = False,
    select: Words = (),
    ignore: Words = (),
    config: FilePath | None = None,
) -> Report:
    """What `check` finds, without asserting anything."""
    __tracebackhide__ = True
    options = [
        *_repeated("--expect", expectations),
        *_repeated("--select", select),
        *_repeated("--ignore", ignore),
        *(["--strict"] if strict else []),
    ]
    answer = ask("check", [trace_path(source)], options, config)
    traces = answer.document["traces"]
    return Report(
        ok=answer.ok,
        traces=tuple(map(TraceSummary.from_json, traces)),
        findings=tuple(Finding.from_json(one) for trace in traces for one in trace["findings"]),
        text=answer.text.rstrip(),
    )


def events(source: Source, selection: str, *, config: FilePath | None = None) -> list[Event]:
    """The events that a selection such as "kernel op=aten::mm dur>1ms" matches, by start.

    Warns if damage to the file may have cost some.
    """
    __tracebackhide__ = True
    answer = ask("events", [trace_path(source), selection], config=config)
    if answer.complaints:
        warnings.warn(answer.complaints, RuntimeWarning, stacklevel=2)
    return [Event.from_json(event) for event in answer.document["events"]]


def diff(
    a: Source,
    b: Source,
    *,
    select: Words = (),
    ignore: Words = (),
    config: FilePath | None = None,
) -> list[Difference]:
    """How two traces, or two runs' folders, differ in structure, whatever their ids and times.

    `select` and `ignore` name aspects, such as "operators".
    """
    __tracebackhide__ = True
    options = [*_repeated("--select", select), *_repeated("--ignore", ignore)]
    answer = ask("diff", [trace_path(a), trace_path(b)], options, config)
    return [Difference.from_json(one) for one in answer.document["differences"]]


def _repeated(option: str, words: Words) -> list[str]:
    listed = [words] if isinstance(words, str) else words
    return [part for word in listed for part in (option, word)]
