"""What the probe makes of each build and machine."""

import warnings

import torch

from tracevet.worker.probe import probe


def probe_backend(gpu):
    [found] = probe({"backends": [gpu.backend]})["backends"]
    return found


def test_a_build_has_the_cpu_and_its_own_back_end_only(gpu, backends):
    torch.profiler.supported_activities.return_value.add(torch.profiler.ProfilerActivity.CPU)

    found = probe({"backends": backends.values()})["backends"]

    assert [each["name"] for each in found if each["available"]] == ["cpu", gpu.backend["name"]]
    assert all("built without" in each["reason"] for each in found if not each["available"])
    assert probe_backend(gpu).items() >= {"devices": 2, "device_name": "Stand-in"}.items()


def test_a_device_tells_its_architecture_and_warp_size(gpu):
    expected = {"cuda": ("sm_86", 32), "rocm": ("gfx950", 64), "xpu": ("0x30f000700", 32)}

    found = probe_backend(gpu)

    assert (found["architecture"], found["warp_size"]) == expected[gpu.backend["name"]]
    assert (found["collectives"], found["runtime_version"]) == (gpu.backend["collectives"], "1")


def test_properties_that_an_older_pytorch_lacks_are_left_out(gpu):
    gpu.module.get_device_properties.return_value = object()

    found = probe_backend(gpu)

    assert (found["available"], found.get("architecture"), found["warp_size"]) == (True, None, 0)


def test_asking_what_was_built_touches_no_driver(gpu, backends):
    found = probe({"backends": [], "builds": backends.values()})["builds"]

    assert [each["name"] for each in found if each["built"]] == ["cpu", gpu.backend["name"]]
    gpu.module.is_available.assert_not_called()


def test_a_missing_device_is_explained_by_pytorchs_warning(gpu):
    gpu.module.is_available.side_effect = lambda: warnings.warn("old\ndriver", stacklevel=1)

    assert "device (old driver); check" in probe_backend(gpu)["reason"]


def test_a_device_that_kineto_cannot_trace_is_not_available(gpu):
    torch.profiler.supported_activities.return_value = set()

    assert "cannot trace" in probe_backend(gpu)["reason"]


def test_a_driver_that_raises_costs_only_its_back_end(gpu):
    gpu.module.get_device_name.side_effect = RuntimeError("bus error")

    found = probe_backend(gpu)

    assert not found["available"]
    assert "RuntimeError: bus error" in found["reason"]


def test_a_build_without_kineto_is_an_error(stand_in):
    stand_in(torch.autograd, "kineto_available", return_value=False)

    assert "without Kineto" in probe({"backends": []})["error"]


def test_scenarios_state_their_ranks():
    scenarios = [{"name": name, "file": ""} for name in ("gemm", "all-reduce")]

    found = probe({"backends": [], "scenarios": scenarios})["scenarios"]

    assert [each["ranks"] for each in found] == [1, 2]


def test_a_back_ends_module_decides_whether_it_is_available(backends, tmp_path, monkeypatch):
    (tmp_path / "acme_refusal.py").write_text(
        "from tracevet.worker.errors import UnsupportedError; raise UnsupportedError('no card')"
    )
    monkeypatch.syspath_prepend(tmp_path)
    modules = ["acme_refusal", "acme_absent", "json"]

    found = probe({"backends": [{**backends["cpu"], "module": name} for name in modules]})

    refusal, absent, present = (each["reason"] for each in found["backends"])
    assert (refusal, present) == ("no card", "")
    assert "needs the module acme_absent" in absent
