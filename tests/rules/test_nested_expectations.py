"""Counts under an inner scope are reused for the outer. They must be what counting afresh gives."""

import random

import pytest

from traces import START, Trace


def tangle(seed):
    """Annotations that nest deeply, coincide and cross, around launches on three streams."""
    chance = random.Random(seed)
    trace = Trace()
    launches = [trace.launch(stream=chance.randrange(3)) for _ in range(60)]
    for launch in launches:
        launch.kernel["dur"] = chance.randrange(1, 250)
    edges = [sorted(chance.sample(range(61), 2)) for _ in range(40)]
    edges += [(index, 60 - index) for index in range(30)] + edges[:10]
    scopes = []
    for first, last in edges:
        trace.annotation("scope", START + 90 + 100 * first, 100 * (last - first))
        scopes.append([launch.kernel for launch in launches[first:last]])
    chance.shuffle(trace.events)
    return trace, scopes


def overlap(kernels):
    times = [int(one["ts"]) + step for one in kernels for step in range(one["dur"])]
    return len(times) - len(set(times))


BOUNDS = {
    "count>20": lambda kernels: len(kernels) > 20,
    "total<=3ms": lambda kernels: sum(one["dur"] for one in kernels) <= 3000,
    "dur>9us": lambda kernels: all(one["dur"] > 9 for one in kernels),
    "rows=3": lambda kernels: len({one["tid"] for one in kernels}) == 3,
    "overlap<900us": lambda kernels: overlap(kernels) < 900,
}


@pytest.mark.parametrize("seed", range(3))
def test_every_bound_under_tangled_scopes(check, seed):
    trace, scopes = tangle(seed)
    specs = {f"annotation each kernel {bound}": holds for bound, holds in BOUNDS.items()}
    report = check(trace, "--ignore", "*", *(f"--expect={spec}" for spec in specs))
    unmet = {finding["expectation"]: finding["count"] for finding in report.findings}
    for spec, holds in specs.items():
        assert unmet.get(spec, 0) == sum(not holds(kernels) for kernels in scopes), spec
    assert len(unmet) >= 4
