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
    ranks = {each["name"]: each["ranks"] for each in probe({"backends": []})["scenarios"]}

    assert ranks.items() >= {"gemm": 1, "graph-replay": 1, "all-reduce": 2}.items()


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
