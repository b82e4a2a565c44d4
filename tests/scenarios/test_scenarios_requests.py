"""The scenarios on requests and settings fail if Kineto does other than it was told.

A change to the text on its way to Kineto has the effect of a Kineto that misreads it.
"""

import re

UNDER_CHANGE = '''"""{scenario}, with a setting changed."""
import re
from tracevet.scenarios import _daemon, _kineto
from tracevet.worker.scenario import load_scenario, scenario

def change(text):
    return re.sub({before!r}, {after!r}, text)

@scenario()
def run(rig):
    send, configure = _daemon.Daemon.send_unasked, _kineto.configure
    _daemon.Daemon.send_unasked = lambda daemon, text: send(daemon, change(text))
    _kineto.configure = lambda rig, text: configure(rig, change(text))
    load_scenario("{scenario}").run(rig)
'''
# Each scenario: what is changed, to what, and the failure that must follow.
CHANGES = {
    "on-demand": ("MSECS=800", "MSECS=50", "name=inside"),
    "on-demand-start-time": ("PERIOD_SECS=1", "PERIOD_SECS=9", "still idle"),
    "on-demand-steps": ("SHAPES=true", "SHAPES=false", "Input Dims"),
    "on-demand-warm-up": ("WARMUP_ITERATIONS=3", "WARMUP_ITERATIONS=2", "wrong in iteration 2"),
    "on-demand-memory": ("MSECS=200", "MSECS=1", "was saved after"),
    "kineto-config": ("run-8", "run-7", "trace_id"),
    "kineto-log": ("LEVEL=2", "LEVEL=1", "does not show each operator"),
    "kineto-log-modules": ("VERBOSE_LOG_MODULES.*", "", "a module outside"),
}


def test_each_notices_a_setting_that_is_misread(tracevet):
    for name, (before, after, _) in CHANGES.items():
        source = UNDER_CHANGE.format(scenario=name, before=before, after=after)
        (tracevet.folder / f"my_{name.replace('-', '_')}.py").write_text(source)

    done = tracevet("run", "my-*", "--scenarios=.", "--backend=cpu", "--jobs=4", "--format=json")

    results = {each["scenario"].removeprefix("my-"): each for each in done.json["results"]}
    assert {name: each["status"] for name, each in results.items()} == dict.fromkeys(
        CHANGES, "fail"
    )
    for name, (*_, failure) in CHANGES.items():
        said = [results[name]["reason"], *(each["message"] for each in results[name]["findings"])]
        assert re.search(failure, "\n".join(said)), said


def test_a_machines_own_daemon_is_left_alone(tracevet):
    # The folder has no socket, so the Kineto that starts with PyTorch reaches no daemon.
    fleet = {"KINETO_USE_DAEMON": "1", "KINETO_IPC_SOCKET_DIR": "."}

    done = tracevet("run", "on-demand", "--backend=cpu", "--format=json", env=fleet)

    [result] = done.json["results"]
    assert result["status"] == "unsupported"
    assert "unset KINETO_USE_DAEMON" in result["reason"]
