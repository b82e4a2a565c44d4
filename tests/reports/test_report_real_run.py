"""Every format of one real run, and the commands of the manual's page."""

import json
import re
import shlex
from xml.etree import ElementTree

from made_results import result, save, without_flow
from published_schemas import ROOT, validate_output

SCENARIO = '''
"""Prints, and expects what cannot be."""

from tracevet.worker.scenario import scenario


@scenario()
def run(rig):
    print("words <in> the log")
    with rig.recorder.record() as trace:
        rig.device.randn(2, 2)
    trace.expect("op name=absent")
'''


def test_one_run_writes_every_format(tracevet, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/chatty.py").write_text(SCENARIO)
    kinds = ["json", "junit", "github", "markdown", "html"]
    options = ["--backend=cpu", "--scenarios=own", *[f"--format={kind}={kind}" for kind in kinds]]
    done = tracevet("run", "gemm", "chatty", *options)
    assert done.status == 1, done.err
    written = {kind: (tmp_path / kind).read_text() for kind in kinds}

    assert written["json"] == (tmp_path / "tracevet-out/results.json").read_text()
    results = json.loads(written["json"])
    validate_output("run", results)
    (failed,) = [each for each in results["results"] if each["status"] != "pass"]
    for text in (done.out, *written.values()):
        assert failed["repeat"] in text
    assert ElementTree.fromstring(written["junit"]).find(".//*[failure]").get("name") == "chatty"
    assert "words &lt;in&gt; the log" in written["html"]

    merged = tracevet("report", "tracevet-out", "--format=junit=again", "--format=json")
    assert (merged.status, merged.json["results"]) == (1, results["results"])
    assert (tmp_path / "again").read_text() == written["junit"]


def test_the_doctor_fits_its_schema(tracevet):
    validate_output("doctor", tracevet("doctor", "--backend=cpu", "--format=json").json)


def test_the_manuals_commands_do_as_it_shows(tracevet, tmp_path):
    (tmp_path / "trace.json").write_text(without_flow().text())
    planned = [
        {"backend": "cuda", "scenario": name, "shard": index}
        for index, name in enumerate(["gemm", "copies"], 1)
    ]
    shard = {"index": 1, "count": 2}
    save(
        tmp_path / "artifacts/1/results.json",
        [result("gemm", "cuda")],
        shard=shard,
        planned=planned,
    )
    save(tmp_path / "tracevet-out/results.json", [result("gemm", "cuda")])
    (tmp_path / "build").mkdir()
    (tmp_path / "build/ctest.xml").write_text(
        '<testsuite><testcase name="ConfigTest"><failure message="no"/></testcase></testsuite>'
    )
    page = (ROOT / "docs/formats.md").read_text()
    for command in re.findall(r"```sh\ntracevet (.*)\n```", page):
        done = tracevet(*shlex.split(command))
        assert done.status == 1, done.err
        if "artifacts" in command:
            table = done.out[done.out.index("scenario") :]
    assert f"```\n{table}```" in page
    assert all((tmp_path / name).exists() for name in ("report.html", "report.xml", "summary.md"))


def test_the_manuals_settings_take_effect(tracevet, tmp_path):
    page = (ROOT / "docs/configuration.md").read_text()
    (tmp_path / "tracevet.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    checked = tracevet("check", "-", "--format=json", stdin=without_flow().text().encode()).json
    assert checked["strict"]
    assert "name-intact" not in checked["traces"][0]["rules"]
