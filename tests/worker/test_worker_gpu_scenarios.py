"""What the CUDA, ROCm and XPU adapters ask of PyTorch, and what they make of its refusals."""

import os
from unittest import mock

import pytest
import torch
import torch.distributed as dist
from torch.profiler import ProfilerActivity

from tracevet.scenarios import graph_replay

PRODUCT_KERNELS = "op name=aten::mm count=8 each kernel class=gemm dur>0 flow=yes"
only_xpu = pytest.mark.parametrize("gpu", ["xpu"], indirect=True)


def expectations(reply):
    assert reply["outcome"] == "done", reply["traceback"] or reply["reason"]
    [trace] = reply["traces"]
    return trace["expect"]


def why_unsupported(reply):
    assert reply["outcome"] == "unsupported", reply["traceback"]
    return reply["reason"]


def test_gemm_runs_on_the_device_and_expects_its_work(gpu):
    expected = expectations(gpu.run("gemm"))

    assert PRODUCT_KERNELS in expected
    assert "annotation name=download each work class=copy" in expected
    assert gpu.devices == {f"{gpu.backend['device']}:0"}
    gpu.profile.assert_called_once_with(activities=[ProfilerActivity.CPU, gpu.activity])


def test_the_device_is_idle_at_both_ends_of_a_recording(gpu):
    calls = []
    gpu.module.synchronize.side_effect = lambda _: calls.append("synchronize")
    gpu.profile.return_value.start.side_effect = lambda: calls.append("start")
    gpu.profile.return_value.stop.side_effect = lambda: calls.append("stop")

    gpu.run("gemm")

    assert calls == ["synchronize", "start", "synchronize", "stop"]


@pytest.mark.parametrize("step", ["start", "stop", "export_chrome_trace"])
@only_xpu
def test_an_exception_in_the_profiler_is_its_failure(gpu, step):
    getattr(gpu.profile.return_value, step).side_effect = RuntimeError("no buffer\nframe #0")

    reply = gpu.run("gemm")

    assert reply["outcome"] == "failed"
    assert reply["reason"].endswith("raised RuntimeError: no buffer")
    assert "frame #0" in reply["traceback"]


@only_xpu
def test_an_exception_in_the_workload_is_not(gpu):
    gpu.module.synchronize.side_effect = [None, RuntimeError("illegal address")]

    assert gpu.run("gemm")["outcome"] == "broken"


def test_compile_expects_a_triton_kernel(gpu):
    assert any("kernel name=triton_* count=1" in spec for spec in expectations(gpu.run("compile")))


@only_xpu
def test_compile_needs_triton_and_a_compiler(gpu):
    torch.utils._triton.has_triton.side_effect = [False, True]

    assert "Triton" in why_unsupported(gpu.run("compile"))
    with torch._inductor.config.patch({"cpp.cxx": ("no-such-compiler",)}):
        assert "C++ compiler" in why_unsupported(gpu.run("compile"))


def test_graph_replay_captures_and_replays(gpu):
    expected = expectations(gpu.run("graph-replay"))

    graph = getattr(gpu.module, gpu.backend["graph"]).return_value
    assert gpu.module.graph.mock_calls[0] == mock.call(graph, stream=gpu.module.Stream.return_value)
    assert graph.replay.call_count == 2 * (1 + graph_replay.REPLAYS)
    gpu.profile.assert_called_once_with(activities=mock.ANY, acc_events=True)
    assert expected[0].endswith("each graph-launch count=1 each kernel class=gemm dur>0 flow=yes")


@only_xpu
def test_graph_replay_needs_the_graph_class(gpu, monkeypatch):
    monkeypatch.delattr(torch.xpu, "XPUGraph")

    assert why_unsupported(gpu.run("graph-replay")).endswith("has no torch.xpu.XPUGraph")


def test_scope_config_passes_the_experimental_option(gpu):
    assert PRODUCT_KERNELS in expectations(gpu.run("scope-config"))

    config = gpu.profile.call_args.kwargs["experimental_config"]
    assert config.profiler_measure_per_kernel
    assert config.profiler_metrics == gpu.backend.get("metrics", [])


@pytest.fixture
def gate(gpu, tmp_path):
    """The second of the files that guard the counters, open. The first is another driver's."""
    path = tmp_path / "paranoid"
    path.write_text("0\n")
    gpu.backend["metrics_gates"] = [str(tmp_path / "absent"), str(path)]
    with mock.patch.dict(os.environ):  # The scenario sets the driver's variables.
        yield path


@only_xpu
def test_scope_metrics_asks_for_metrics_beside_kernels(gpu, gate):
    assert "counter arg.GpuTime>0 count>=8" in expectations(gpu.run("scope-metrics"))

    _, names = torch.profiler.profiler._parse_activities(gpu.profile.call_args.kwargs["activities"])
    assert names[ProfilerActivity.XPU] >= {"CONCURRENT_KERNEL", "XPU_RUNTIME", "GpuTime"}


@only_xpu
def test_scope_metrics_needs_an_open_gate(gpu, gate):
    gate.write_text("1\n")

    assert str(gate) in why_unsupported(gpu.run("scope-metrics"))


@only_xpu
def test_scope_metrics_fails_if_the_driver_refuses(gpu, gate):
    gpu.profile.return_value.start.side_effect = RuntimeError("PTI_ERROR_METRICS_BAD_COLLECTION")

    assert gpu.run("scope-metrics")["outcome"] == "failed"


@only_xpu
def test_a_driver_that_hides_its_devices_for_metrics_costs_only_that_scenario(gpu, gate):
    def synchronize(_device):
        if os.environ.get("ZET_ENABLE_METRICS") == "1":
            raise RuntimeError("No XPU devices are available.")

    gpu.module.synchronize.side_effect = synchronize

    assert "ZET_ENABLE_METRICS" in why_unsupported(gpu.run("scope-metrics"))
    assert gpu.devices == set()
    assert "ZET_ENABLE_METRICS" not in gpu.backend["environment"]


def test_only_oneccl_may_send_and_reduce_without_a_kernel(gpu):
    sends = expectations(gpu.run("send-recv", world_size=2))
    collectives = expectations(gpu.run("collectives", world_size=2))

    has_kernels = gpu.backend["name"] != "xpu"
    carrier = "kernel class=collective" if has_kernels else "work"
    assert f"annotation name=alone count=2 each {carrier} dur>0 flow=yes" in sends
    assert any("::reduce_ count=2 each kernel" in spec for spec in collectives) == has_kernels
    assert any("::broadcast_ count=2 each kernel" in spec for spec in collectives)


def test_all_reduce_gives_each_rank_its_own_device(gpu):
    reply = gpu.run("all-reduce", rank=1, world_size=2)

    library, device = gpu.backend["collectives"], torch.device(gpu.backend["device"], 1)
    assert f"annotation name={library}:all_reduce count=4" in expectations(reply)
    assert reply["traces"][0]["file"] == "trace-rank1.json"
    assert library in dist.Backend.backend_list
    gpu.module.set_device.assert_called_once_with(device)
    dist.init_process_group.assert_called_once_with(
        library, store=mock.ANY, rank=1, world_size=2, device_id=device
    )


@only_xpu
def test_all_reduce_needs_a_device_for_each_rank(gpu):
    gpu.module.device_count.return_value = 1

    assert "2 needed, 1 visible" in why_unsupported(gpu.run("all-reduce", world_size=2))


@only_xpu
def test_a_rank_that_raises_does_not_wait_for_its_peers(gpu):
    dist.all_reduce.side_effect = [None, RuntimeError("peer is gone")]

    assert gpu.run("all-reduce", world_size=2)["outcome"] == "broken"
    dist.barrier.assert_not_called()
    gpu.profile.return_value.stop.assert_not_called()


def test_a_lone_rank_leaves_the_driver_to_its_scenario(gpu):
    touched = []
    calls = [gpu.module.is_available, gpu.module.set_device, gpu.module.synchronize]
    gpu.profile.return_value.start.side_effect = lambda: touched.extend(c.called for c in calls)

    gpu.run("init-order-lazy")

    assert touched == [False] * len(calls)


@only_xpu
def test_a_driver_with_no_clock_for_kernels_cannot_time_them(gpu):
    gpu.module._sleep.side_effect = NotImplementedError("Requires the device clock extension")

    assert "device clock" in why_unsupported(gpu.run("known-duration"))


def test_streams_are_made_on_each_of_two_devices(gpu):
    assert "work under=lane rows=4" in expectations(gpu.run("streams-devices"))

    assert [call.args[0].index for call in gpu.module.Stream.call_args_list] == [0, 1, 0, 1]


def test_the_stand_ins_refuse_what_pytorch_would(gpu):
    for call in (gpu.module.Event, gpu.module.synchronize, gpu.profile, dist.all_reduce):
        with pytest.raises(TypeError):
            call(no_such_option=True)
