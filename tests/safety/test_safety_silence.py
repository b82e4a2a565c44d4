"""What `check` and the readers of lists must not pass over without a word."""

import gzip
import json
import lzma

import pytest

from traces import as_bytes, healthy

BOM = "\ufeff"


def rank(number, world_size, **header):
    return as_bytes(healthy(distributedInfo={"rank": number, "world_size": world_size}, **header))


@pytest.fixture
def check_folder(tracevet, tmp_path):
    def run(files, *options):
        for name, content in files.items():
            (tmp_path / "traces" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "traces" / name).write_bytes(content)
        return tracevet("check", "traces", *options)

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rank1.json", bytes(4096)),
        ("rank1.json", b'{"error": "no such key"}'),
        ("rank1.json", b"<html>403</html>"),
        ("other-host.json", bytes(4096)),
        ("other-host.json.gz", bytes(4096)),
        ("other-host.json.gz", gzip.compress(bytes(4096))),
        ("other-host.json.xz", lzma.compress(rank(1, 2))),
        ("node/a.pt.trace.json", b"version https://git-lfs.github.com/spec/v1\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_left_of_a_trace_is_status_2(check_folder, name, content):
    done = check_folder({"rank0.json": rank(0, 1), name: content})
    assert done.status == 2
    assert name in done.err


def test_a_link_to_a_lost_trace_is_status_2(check_folder, tmp_path):
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces/rank1.json").symlink_to("gone")
    assert check_folder({"rank0.json": rank(0, 1)}).refused("rank1.json")


def test_other_files_are_passed_over(check_folder):
    others = {"notes.md": b"# Notes", "config.json": b'{"lr": 1}', "done": b"", "w.pt": bytes(99)}
    done = check_folder({"rank0.json": rank(0, 1), **others}, "--strict")
    assert (done.status, done.err) == (0, "")


def test_a_linked_folder_is_searched_once(check_folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/cut.json").write_bytes(as_bytes(healthy())[:-200])
    (tmp_path / "traces").mkdir()
    for name, target in {"linked": "../elsewhere", "again": "linked", "up": ".."}.items():
        (tmp_path / "traces" / name).symlink_to(target)
    done = check_folder({"a.json": rank(0, 1)}, "--format", "json")
    assert (done.status, len(done.json["traces"])) == (1, 2)


def test_one_rank_of_eight_warns_in_a_folder_but_not_alone(check_folder, tracevet):
    done = check_folder({"a.json": rank(3, 8), "cpu.json": as_bytes(healthy())}, "--strict")
    assert done.status == 1
    assert "no trace for 7 of 8 ranks: 0-2, 4-7" in done.out
    assert tracevet("check", "--strict", "traces/a.json").status == 0


def test_each_job_of_a_sweep_needs_its_ranks(check_folder):
    later = {"baseTimeNanoseconds": 86_400 * 10**9}
    files = {"two/0": rank(0, 2), "two/1": rank(1, 2), "four/0": rank(0, 4, **later)}
    traces = check_folder(files, "--format", "json").json["traces"]
    assert [trace["path"] for trace in traces if trace["findings"]] == ["traces/four/0"]


@pytest.mark.parametrize("is_bare", [False, True])
@pytest.mark.parametrize("cut_at", ['"cuda_runtime"', '"kernel"'])
def test_a_repaired_copy_says_what_it_lacks(tracevet, check, tmp_path, is_bare, cut_at):
    trace = healthy()
    text = json.dumps(trace.events) if is_bare else trace.text()
    (tmp_path / "0").write_text(text[: text.index(cut_at)])
    # The record outlives a second repair.
    for step in (0, 1):
        assert tracevet("repair", step, "-o", step + 1).status == 0
        report = check((tmp_path / str(step + 1)).read_bytes())
        assert "the file ended after" in report.only("warning", "file-complete")["message"]
    assert tracevet("check", "--strict", "2").status == 1
    assert tracevet("kernels", "2").status == 1


def test_a_copy_that_lost_nothing_is_clean(tracevet, check, tmp_path):
    trace = healthy()
    trace.op(value="@")
    tracevet("repair", "-", "-o", "out", stdin=as_bytes(trace).replace(b'"@"', b"inf"))
    assert check((tmp_path / "out").read_bytes()).is_clean("file-complete")


def test_a_byte_order_mark_is_no_part_of_a_list(tracevet, tmp_path):
    (tmp_path / "ids").write_text(f"{BOM}t/a.py::test_a\r\n{BOM}t/b.py::test_b\r\n")
    entries = tracevet("upstream", "--import-deselected", "ids").out
    assert 'test = "t/a.py::test_a"' in entries
    assert 'test = "t/b.py::test_b"' in entries

    (tmp_path / "names").write_text(f"{BOM}sgemm\n")
    shown = tracevet("kernels", "--names", "names", "--format", "json").json
    assert shown["kernels"][0]["name"] == "sgemm"

    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/marked.py").write_text(f'{BOM}"""Has a mark."""\n')
    (tmp_path / "tracevet.toml").write_text(f'{BOM}[run]\nscenarios = ["mine"]\n')
    assert "Has a mark." in tracevet("list", "scenarios").out


def test_a_comment_ends_at_a_lone_carriage_return(tracevet, tmp_path):
    (tmp_path / "ids").write_bytes(b"# Slow\rt/a.py::test_a\r")
    assert 'test = "t/a.py::test_a"' in tracevet("upstream", "--import-deselected", "ids").out


def test_utf_16_is_refused_by_name(tracevet, tmp_path):
    (tmp_path / "ids").write_text("t/a.py::test_a\n", encoding="utf-16")
    assert tracevet("upstream", "--import-deselected", "ids").refused("UTF-16")
    assert tracevet("list", "rules", "--config", "ids").refused("UTF-16")
