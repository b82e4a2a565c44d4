"""`list`, `explain` and the page that is generated from the rules."""

from pathlib import Path

from traces import as_bytes, faulty, healthy


def test_the_page_is_current(tracevet):
    page = (Path(__file__).parents[2] / "docs/rules.md").read_text()
    generated = tracevet("list", "rules", "--format", "markdown").out
    assert page == generated, "run: tracevet list rules --format markdown > docs/rules.md"


def test_every_rule_is_listed_and_explained(tracevet, check):
    listed = tracevet("list", "rules").out
    for rule in check(healthy()).json["rules"]:
        assert f"{rule} " in listed
        explained = tracevet("explain", rule)
        assert (explained.status, len(explained.out.splitlines()) > 3) == (0, True)


def test_typos_get_a_suggestion(tracevet):
    assert tracevet("explain", "flow-pared").refused("'flow-paired'")
    assert tracevet("list", "rule").refused("'rules'")
    assert tracevet("chek", "x").refused("'check'")


def test_a_finding_says_where_and_what_can_be_trusted(tracevet, check):
    trace = faulty(1)
    shown = tracevet("check", "-", stdin=as_bytes(trace)).out
    for finding in check(trace).findings:
        assert f"{finding['severity']}[{finding['rule']}]: {finding['message']}" in shown
        assert finding["impact"]
        assert finding["impact"] in shown
        assert 1 <= len(finding["examples"]) <= 3
        assert all(f":{example['line']} " in shown for example in finding["examples"])
