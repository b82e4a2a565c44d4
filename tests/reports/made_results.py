"""Results files as `tracevet run` writes them, with only the keys that a test needs."""

import json

from traces import healthy

# Markup, terminal escapes and workflow commands, as they might come in a kernel's name.
ODD = (
    "<script>document.title='ran'</script><img src=x>&amp;]]>\"'`` ``` |**b**[l](u)@me "
    "\x1b[2J\x9b\u202e\x00\uffff %0A ##[error]x\r\n::error::x\n\u00a0::warning::x"
)


def finding(rule="flow-paired", severity="error", **more):
    return {"rule": rule, "severity": severity, "count": 1, "message": "it went wrong", **more}


def result(scenario, backend="cpu", status="pass", **more):
    repeat = f"tracevet run --backend {backend} {scenario}"
    return {"backend": backend, "scenario": scenario, "status": status, "repeat": repeat, **more}


def save(path, results, **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"schema": 1, "results": results, **more}))
    return path


def without_flow(**options):
    """A trace whose second launch has no arrow to its kernel."""
    trace = healthy(**options)
    trace.remove(trace.all[1].start)
    return trace
