"""The Python API, on real profiles and on built traces."""

import gc
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import torch

import tracevet as api
from product_traces import products, without_flow_starts, write
from tracevet.binary import find_binary


def recorded(count=1, profiler=torch.profiler.profile, **options):
    matrix = torch.ones(4, 4)
    with profiler(**options) as profile:
        for _ in range(count):
            torch.mm(matrix, matrix)
    return profile


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_one_profile_can_be_checked_queried_and_compared():
    profile = recorded(2, record_shapes=True)
    (summary,) = api.check(profile, "op name=aten::mm count=2").traces
    assert (summary.backend, summary.checked["slice-nesting"] > 0) == ("cpu", True)
    assert api.events(profile, "op name=aten::mm")[1].args["Input Dims"] == [[4, 4], [4, 4]]
    assert api.events(profile, "kernel") == []
    assert api.diff(profile, recorded(2, record_shapes=True)) == []
    changed = api.diff(profile, recorded(3), select="operators")
    assert ("aten::mm", 2, 3) in [(one.subject, one.a, one.b) for one in changed]


def test_the_autograd_profiler_is_a_source_too():
    profile = recorded(profiler=torch.autograd.profiler.profile, use_kineto=True)
    assert len(api.events(profile, "op name=aten::mm")) == 1


def test_each_cycle_of_a_schedule_is_its_own_trace():
    seen = []
    with torch.profiler.profile(
        schedule=torch.profiler.schedule(wait=0, warmup=1, active=1, repeat=2),
        on_trace_ready=lambda done: seen.extend(api.events(done, "annotation")),
    ) as profile:
        for _ in range(4):
            profile.step()
    assert [event.name for event in seen] == ["ProfilerStep#1", "ProfilerStep#3"]


def test_an_export_goes_with_its_profile_unless_a_failure_points_at_it():
    passed, failed = recorded(), recorded()
    with pytest.raises(api.CheckFailure) as failure:
        api.expect(failed, "kernel")
    gone, kept = api.trace_path(passed), api.trace_path(failed)
    assert str(kept) in str(failure.value)
    del passed, failed, failure
    gc.collect()
    assert (gone.exists(), kept.exists()) == (False, True)


@pytest.mark.parametrize("name", ["saved.json", "saved.json.gz"])
def test_a_profile_that_was_checked_can_still_be_exported_and_summed_up(name):
    profile = recorded()
    api.check(profile)
    profile.export_chrome_trace(name)
    assert api.events(name, "op") == api.events(profile, "op") != []
    assert "aten::mm" in profile.key_averages().table()


def test_a_profile_that_cannot_be_exported_says_why():
    with torch.profiler.profile() as profile, pytest.raises(api.TracevetError, match="after its"):
        api.check(profile)
    profile.export_chrome_trace("saved.json")
    with pytest.raises(api.TracevetError, match="pass that file's path"):
        api.check(profile)
    with pytest.raises(TypeError, match="not int"):
        api.check(7)


@pytest.mark.parametrize("vendor", ["cuda", "hip"])
def test_one_line_serves_every_vendor_and_a_miss_shows_the_kernels(vendor):
    path = write(Path("-odd name.json"), products(api=vendor))
    api.expect(path, "op name=aten::mm each kernel class=gemm")
    kernel = api.events(path, "kernel")[0]
    assert (kernel.kernel_class, kernel.op, kernel.duration_ns) == ("gemm", "aten::mm", 10_000)
    with pytest.raises(AssertionError, match=rf"2 × {kernel.name} \(gemm\)"):
        api.expect(str(path), "kernel class=gemm", "kernel class=conv")


def test_check_applies_the_rules_and_expect_does_not():
    path = write(Path("trace.json"), without_flow_starts(products()))
    api.expect(path, "kernel")
    with pytest.raises(api.CheckFailure, match="flow-paired") as failure:
        api.check(path)
    report = api.report(path)
    assert report == failure.value.report
    assert not report
    assert [(one.rule, one.count) for one in report.findings] == [("flow-paired", 2)]

    assert api.report(path, ignore=["flow-*"])
    assert api.report(path, select="json-syntax")
    Path("lenient.toml").write_text('[check.rules.flow-paired]\nseverity = "warning"\n')
    assert api.report(path, config="lenient.toml")
    assert not api.report(path, config="lenient.toml", strict=True)


def test_a_job_that_cannot_be_done_is_no_assertion():
    path = write(Path("trace.json"), products())
    with pytest.raises(api.TracevetError, match="did you mean 'gemm'"):
        api.expect(path, "kernel class=gem")
    with pytest.raises(api.TracevetError, match=r"gone\.json"):
        api.report("gone.json")


def test_a_query_of_a_cut_file_warns():
    path = write(Path("trace.json"), products())
    path.write_text(path.read_text()[:-700])
    with pytest.warns(RuntimeWarning, match="lost events"):
        assert api.events(path, "kernel")


def test_where_the_program_is_looked_for(tracevet, tmp_path, monkeypatch):
    beside, on_path = tmp_path / "venv/tracevet", tmp_path / "bin/tracevet"
    for link in (beside, on_path):
        link.parent.mkdir()
        link.symlink_to(tracevet.path)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "venv/python"))
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(beside.parent))
    monkeypatch.setenv("PATH", str(on_path.parent))
    assert find_binary() == os.environ["TRACEVET"]
    monkeypatch.setenv("TRACEVET", "/no/such/program")
    with pytest.raises(api.TracevetError, match="TRACEVET is"):
        find_binary()
    monkeypatch.delenv("TRACEVET")
    assert find_binary() == str(beside)
    shutil.rmtree(beside.parent)
    assert find_binary() == str(on_path)
    on_path.unlink()
    with pytest.raises(api.TracevetError, match="set TRACEVET"):
        find_binary()


def test_importing_is_cheap_and_never_brings_torch():
    program = """
import sys, tracevet
assert [name for name in sys.modules if name.startswith("tracevet.")] == []
import tracevet.api, tracevet.testing.plugin
assert tracevet.__all__ == tracevet.api.__all__
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
