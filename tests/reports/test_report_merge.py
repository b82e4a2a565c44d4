"""`tracevet report`: results side by side, and what is missing from them."""

import json
import shutil
from pathlib import Path

import pytest
from made_results import finding, result, save, without_flow

from traces import healthy

FIRST_RELEASE = Path(__file__).parent / "results-0.1.0.json"
PLANNED = [
    {"backend": "cuda", "scenario": name, "shard": shard}
    for name, shard in [("gemm", 1), ("copies", 2), ("streams", 2), ("fork", 3)]
]


def save_shard(folder, index, results=None, **more):
    own = [result(case["scenario"], "cuda") for case in PLANNED if case["shard"] == index]
    return save(
        folder / f"shard{index}/results.json",
        own if results is None else results,
        shard={"index": index, "count": 3},
        planned=PLANNED,
        **more,
    )


def missing(done):
    return {(gap["backend"], gap["scenario"]): gap["reason"] for gap in done.json["missing"]}


def test_back_ends_are_columns(tracevet, tmp_path):
    save(tmp_path / "a/results.json", [result("gemm", "cuda"), result("fork", "cuda")])
    save(tmp_path / "b/results.json", [result("gemm", "rocm", "crash", reason="signal 11")])
    done = tracevet("report", "a", "b/results.json")
    assert done.status == 1
    assert "scenario  cuda  rocm\ngemm      pass  crash\nfork      pass  -\n" in done.out
    assert (
        "signal 11\n  hit:    1 result on rocm: gemm\n  repeat: tracevet run --backend rocm gemm\n"
        in done.out
    )
    assert done.out.endswith("2 pass, 1 crash\n")


def test_all_shards_below_a_folder_are_found_once(tracevet, tmp_path):
    for index in (1, 2, 3):
        save_shard(tmp_path / "artifacts", index)
    done = tracevet("report", "artifacts", "artifacts/shard2/results.json", "--format", "json")
    assert (done.status, done.json["missing"], done.json["notices"]) == (0, [], [])
    assert [each["scenario"] for each in done.json["results"]] == [c["scenario"] for c in PLANNED]


def test_a_missing_shard_is_named_with_its_scenarios(tracevet, tmp_path):
    files = [save_shard(tmp_path, 1), save_shard(tmp_path, 3)]
    done = tracevet("report", *files)
    assert done.status == 1
    assert "missing copies, streams on cuda: there is no results file for shard 2/3" in done.out
    assert done.out.endswith("2 pass, 2 missing\n")


def test_the_shard_of_one_build_does_not_stand_in_for_anothers(tracevet, tmp_path):
    for version, shards in [("12.8", [1, 2, 3]), ("13.0", [1, 2])]:
        facts = {"backends": [{"name": "cuda", "runtime_version": version}]}
        for index in shards:
            save_shard(tmp_path / version, index, facts=facts)
    reason = "there is no results file for shard 3/3 with runtime 13.0"
    done = tracevet("report", ".", "--format=json", "--format=json=merged.json")
    assert (done.status, missing(done)) == (1, {("cuda", "fork"): reason})
    assert "fork      pass/missing\n" in tracevet("report", "merged.json").out
    last = save_shard(tmp_path / "13.0", 3, facts=facts)
    assert tracevet("report", "merged.json", last).status == 0


def test_shards_are_missed_even_without_a_plan(tracevet, tmp_path):
    file = save(tmp_path / "r.json", [result("gemm")], shard={"index": 2, "count": 2})
    done = tracevet("report", file, "--format", "json")
    assert missing(done) == {("cpu", ""): "there is no results file for shard 1/2"}


def test_a_run_that_died_misses_the_rest_of_its_plan(tracevet, tmp_path):
    save_shard(tmp_path, 1)
    save_shard(tmp_path, 2, [result("copies", "cuda")], complete=False)
    save_shard(tmp_path, 3)
    done = tracevet("report", ".", "--format", "json")
    assert done.status == 1
    assert missing(done) == {("cuda", "streams"): "the run in ./shard2/results.json did not finish"}


def test_an_expected_back_end_must_have_results(tracevet, tmp_path):
    file = save(tmp_path / "r.json", [result("gemm")])
    assert tracevet("report", file, "--expect-backends", "cpu").status == 0
    done = tracevet("report", file, "--expect-backends", "cpu,rocm")
    assert done.status == 1
    assert "gemm      pass  missing\n" in done.out
    assert "missing results on rocm" in done.out


def test_no_result_is_not_green(tracevet, tmp_path):
    done = tracevet("report", save(tmp_path / "r.json", []))
    assert done.status == 1
    assert "holds no result" in done.out


def test_a_pass_does_not_hide_a_failure_of_the_same_case(tracevet, tmp_path):
    first = save(tmp_path / "a.json", [result("gemm", status="fail")])
    done = tracevet("report", first, save(tmp_path / "b.json", [result("gemm")]))
    assert done.status == 1
    assert "gemm      fail/pass\n" in done.out


@pytest.mark.parametrize("lost", ["absent.json", "empty", "cut.json"])
def test_a_lost_file_does_not_cost_the_report_on_the_others(tracevet, tmp_path, lost):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.json").write_text('{"schema": 1, "results": [')
    done = tracevet("report", save(tmp_path / "r.json", [result("gemm")]), lost)
    assert done.refused(lost)
    assert lost in done.out
    assert done.out.endswith("1 pass, 1 missing\n")


def test_shards_that_all_tested_nothing_are_no_verdict(tracevet, tmp_path):
    for index in (1, 2, 3):
        idle = [
            result(c["scenario"], "cuda", "unsupported") for c in PLANNED if c["shard"] == index
        ]
        save_shard(tmp_path, index, idle)
    assert tracevet("report", ".", "--format=json=.merged").refused("nothing was tested on cuda")
    assert tracevet("report", ".merged").refused("nothing was tested on cuda")
    save_shard(tmp_path, 3)
    assert tracevet("report", ".").status == 0


def test_a_check_that_could_not_do_its_job_is_the_same_after_merging(tracevet, tmp_path):
    (tmp_path / "t.json").write_text(healthy().text())
    assert tracevet("check", "t.json", "absent.json", "--format=json=saved.json").status == 2
    formats = ["--format=junit=r.xml", "--format=markdown=r.md", "--format=html=r.html"]
    done = tracevet("report", "saved.json", *formats, "--format=json=again.json", "--format=github")
    assert done.refused("absent.json")
    assert tracevet("report", "again.json").refused("absent.json")
    assert "::error " in done.out
    assert "<error" in (tmp_path / "r.xml").read_text()
    assert (tmp_path / "r.md").read_text().startswith("## ❌")
    assert "not tested" in (tmp_path / "r.html").read_text()


def test_no_results_in_a_folder_are_passed_over(tracevet, tmp_path):
    save(tmp_path / "out/results.json", [result("top")])
    save(tmp_path / "out/below/results.json", [result("below")])
    save(tmp_path / "elsewhere/results.json", [result("linked")])
    (tmp_path / "out/link").symlink_to("../elsewhere")
    (tmp_path / "out/loop").symlink_to(".")
    (tmp_path / "t.json").write_text(without_flow().text())
    tracevet("check", "t.json", "--format=json=out/check.json")
    for _ in range(2):
        done = tracevet("report", "out", "--format=json", "--format=json=out/merged.json")
        names = sorted(each["scenario"] for each in done.json["results"])
        assert (done.status, names) == (1, ["below", "linked", "t.json", "top"])
    (tmp_path / "out/merged.json").unlink()
    for content in (
        b"",
        bytes(99),
        b"\xef\xbb\xbf" + json.dumps({"schema": 1, "traces": [3]}).encode(),
    ):
        (tmp_path / "out/check.json").write_bytes(content)
        assert tracevet("report", "out").refused("check.json")
    assert tracevet("report", "out", "--expect-backends", "").refused("names no back end")


def test_comparisons_keep_their_verdict_however_they_are_merged(tracevet, tmp_path):
    clean = {"compared": 1, "backends": ["cuda"]}
    first, *rest = (save_shard(tmp_path, index, [], comparison=clean) for index in (1, 2, 3))
    assert tracevet("report", first, "--format=json=some.json").status == 1
    expect = ("--expect-backends", "cuda")
    assert tracevet("report", "some.json", *rest, *expect, "--format=json=all.json").status == 0
    assert tracevet("report", "all.json", *expect).status == 0


def test_merged_results_merge_again(tracevet, tmp_path):
    tracevet("report", save_shard(tmp_path, 1), "--format", "json=first.json")
    done = tracevet("report", "first.json", save_shard(tmp_path, 2), "--format", "json")
    assert list(missing(done)) == [("cuda", "fork")]
    assert len(done.json["sources"]) == 2


@pytest.mark.parametrize("kind", ["junit", "github", "markdown", "html"])
def test_saved_checks_render_as_the_check_did(tracevet, tmp_path, kind):
    (tmp_path / "t.json").write_text(without_flow().text())
    direct = tracevet("check", "t.json", "--format", kind, "--format", "json=saved.json")
    again = tracevet("report", "saved.json", "--format", kind)
    assert (again.status, again.out) == (1, direct.out)


def test_paths_follow_a_folder_that_has_moved(tracevet, tmp_path):
    trace = {"path": "out/cpu/gemm/t.json", "findings": [finding(path="out/cpu/gemm/t.json")]}
    failed = result("gemm", status="fail", folder="out/cpu/gemm", traces=[trace])
    save(tmp_path / "artifact/results.json", [failed], folder="out")
    (moved,) = tracevet("report", "artifact", "--format", "json").json["results"]
    assert moved["folder"] == "artifact/cpu/gemm"
    assert moved["findings"][0]["path"] == "artifact/cpu/gemm/t.json"


def test_results_of_the_first_release_still_open(tracevet, tmp_path):
    """The file is part of a real run. Never regenerate it: add another when the format grows."""
    shutil.copy(FIRST_RELEASE, tmp_path / "old.json")
    done = tracevet("report", "old.json", "--format", "json")
    assert done.status == 1

    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return all(holds(*pair) for pair in zip(new, old, strict=True))
        return new == old

    old = json.loads(FIRST_RELEASE.read_text())
    assert holds(done.json["results"], old["results"])
    assert holds(done.json["sources"][0]["facts"], old["facts"])


def test_keys_of_a_later_release_are_ignored(tracevet, tmp_path):
    file = save(tmp_path / "r.json", [result("gemm", mood={"very": "good"})], weather=[1])
    assert tracevet("report", file).status == 0


def results_with(**keys):
    return json.dumps({"schema": 1, "results": [{**result("gemm"), **keys}]})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"schema": 2, "results": "changed"}', ["schema 2", "upgrade tracevet"]),
        ("", ["not JSON"]),
        ("[1]", ['no "schema"']),
        ("[" * 100_000 + "]" * 100_000, ['no "schema"']),
        ('{"schema": 1, "kernels": []}', ['neither "results" nor "traces"']),
        ('{"schema": 1, "results": [], "shard": {"index": 3, "count": 2}}', ["no shard 3/2"]),
        (results_with(status="passed"), ["'passed'", "did you mean 'pass'"]),
        (results_with(scenario=None), ['"scenario" is missing']),
        (results_with(findings=3), ['"findings" has the wrong type']),
        (results_with(findings=[finding(timeline={"arrows": [{"to": 1}]})]), ["has no slice"]),
        (healthy().text(), ["is a trace", "tracevet check"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_other_files_are_refused(tracevet, tmp_path, text, words):
    (tmp_path / "r.json").write_text(text)
    done = tracevet("report", "r.json")
    assert done.refused("r.json", *words), done.err
    assert done.out.endswith("1 missing\n")


def test_a_found_input_is_never_overwritten(tracevet, tmp_path):
    file = save(tmp_path / "out/results.json", [result("gemm")])
    before = file.read_text()
    assert tracevet("report", "out", "--format", "json=out/results.json").refused("is an input")
    assert file.read_text() == before
