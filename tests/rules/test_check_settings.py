"""Choosing rules, severities and tolerances."""

import pytest

from traces import as_bytes, healthy


@pytest.fixture
def configure(tmp_path):
    return (tmp_path / "tracevet.toml").write_text


@pytest.fixture
def trace():
    """With an error of flow-paired and a warning of device-args."""
    trace = healthy()
    trace.remove(trace.all[0].start)
    del trace.all[1].kernel["args"]["grid"]
    return trace


def test_select_and_ignore(check, configure, trace):
    assert check(trace).problems == ({"flow-paired": 1}, {"device-args": 1})
    configure('[check]\nselect = ["flow-*", "header"]\nignore = ["flow-endpoints"]')
    assert list(check(trace).json["rules"]) == ["header", "flow-paired"]
    assert list(check(trace, "--ignore", "header").json["rules"]) == ["flow-paired"]
    chosen = check(trace, "--select", "flow-endpoints,device-args")
    assert list(chosen.json["rules"]) == ["flow-endpoints", "device-args"]


def test_severity(check, configure, trace):
    configure('[check.rules]\nflow-paired.severity = "note"\ndevice-args.severity = "error"')
    report = check(trace)
    report.only("error", "device-args")
    assert report.of("note") == {"flow-paired": 1}


def test_tolerance(check, configure):
    trace = healthy()
    trace.move(trace.all[1], -60)
    check(trace).only("error", "launch-before-work")
    configure('check.rules.launch-before-work.tolerance = "0.05ms"')
    check(trace).only("warning", "launch-before-work")


def test_strict(check, configure, trace):
    assert check(trace, "--ignore", "flow-paired").status == 0
    assert check(trace, "--ignore", "flow-paired", "--strict").status == 1
    configure("check.strict = true")
    assert check(trace, "--ignore", "flow-paired").status == 1
    assert check(healthy()).status == 0


def test_another_file(check, tmp_path, trace):
    (tmp_path / "lenient.toml").write_text('\ufeff[check]\r\nignore = ["flow-paired"]\r\n')
    assert check(trace, "--config", "lenient.toml").status == 0


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('ignor = ["header"]', "'ignore'"),
        ('ignore = ["flow-pared"]', "'flow-paired'"),
        ("strict = 1", "strict"),
        ('rules.header.severity = "warn"', "warning"),
        ('rules.header.tolerance = "1us"', "no tolerance"),
        ('rules.launch-before-work.tolerance = "soon"', "250us"),
        ("select = [", "tracevet.toml"),
    ],
)
def test_a_mistake_is_located(tracevet, configure, trace, line, words):
    configure(f"[check]\n{line}")
    done = tracevet("check", "-", stdin=as_bytes(trace))
    assert (done.status, done.out) == (2, "")
    assert all(part in done.err for part in ("tracevet.toml:2", line, "^", words)), done.err


def test_checking_nothing_is_refused(tracevet, trace):
    assert tracevet("check", "-", "--ignore", "*", stdin=as_bytes(trace)).refused("nothing")
    assert tracevet("check", "-", "--select", "heder").refused("'header'")
    assert tracevet("check", "-", "--config", "gone.toml").refused("gone.toml")


def test_rules_that_find_nothing_to_check_do_not_pass(tracevet):
    done = tracevet("check", "-", "--select", "ranks-*", stdin=as_bytes(healthy()))
    assert done.refused("no event to check")
