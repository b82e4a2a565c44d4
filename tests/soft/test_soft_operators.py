"""Operators give the CPU's results, by the kernels that they should."""

import copy
from functools import partial

import pytest
import torch
import torch.nn.functional as F
from soft_traces import names, record

attention = F.scaled_dot_product_attention
HEADS = [(2, 4, 16, 8)] * 3

# A function, the shapes of its inputs, and the kernels of its forward pass.
CASES = {
    "mm": (torch.mm, [(4, 5), (5, 6)], ["gemm_mm"]),
    "linear": (F.linear, [(4, 5), (6, 5), (6,)], ["gemm_addmm"]),
    "bmm": (torch.bmm, [(2, 4, 5), (2, 5, 6)], ["gemm_bmm"]),
    "baddbmm": (torch.baddbmm, [(2, 4, 6), (2, 4, 5), (2, 5, 6)], ["gemm_baddbmm"]),
    "mv": (torch.mv, [(4, 5), (5,)], ["gemm_addmv"]),
    "conv1d": (F.conv1d, [(2, 3, 9), (4, 3, 3)], ["conv_forward"]),
    "conv2d": (
        partial(F.conv2d, stride=2, padding=1, groups=2),
        [(2, 4, 9, 9), (6, 2, 3, 3), (6,)],
        ["conv_forward"],
    ),
    "conv-transposed": (
        partial(F.conv_transpose2d, stride=2, output_padding=1),
        [(2, 4, 5, 5), (4, 3, 3, 3), (3,)],
        ["conv_forward"],
    ),
    "attention": (attention, HEADS, ["attention_forward"]),
    "attention-causal": (partial(attention, is_causal=True), HEADS, ["attention_forward"]),
    "attention-masked": (
        lambda q, k, v, mask: attention(q, k, v, mask.detach()) + mask[0, 0],
        [*HEADS, (16, 16)],
        ["attention_forward", "elementwise_add"],
    ),
    "broadcast": (torch.mul, [(4, 1), (5,)], ["elementwise_mul"]),
    "python-number": (lambda x: x + 2, [(3,)], ["elementwise_add"]),
    "sinc": (torch.sinc, [(4, 5)], ["elementwise_sinc"]),
    "relu": (torch.relu, [(4, 5)], ["elementwise_clamp_min"]),
    "view": (lambda x: x.t()[1:, ::2].sin(), [(4, 5)], ["elementwise_sin"]),
    "sum": (torch.sum, [(40, 50)], ["reduce_sum"]),
    "mean": (lambda x: x.mean(1, keepdim=True), [(4, 5)], ["reduce_mean"]),
    "softmax": (lambda x: x.softmax(0), [(4, 5)], ["reduce_softmax"]),
    "mse-loss": (F.mse_loss, [(4, 5), (4, 5)], ["reduce_mse_loss"]),
    "cast": (lambda x: x.double(), [(4, 5)], ["copy_strided"]),
    "fallback": (lambda x: x.cumsum(0), [(4, 5)], []),
}


def assert_equal(on_device, on_host):
    assert on_device.device.type == "soft"
    torch.testing.assert_close(on_device.cpu(), on_host, rtol=0, atol=0)


@pytest.mark.parametrize("case", CASES)
def test_results_and_gradients_are_the_cpus(case):
    function, shapes, kernels = CASES[case]
    on_host = [torch.randn(shape, requires_grad=True) for shape in shapes]
    on_device = [each.detach().to("soft").requires_grad_() for each in on_host]
    wanted = function(*on_host)
    weights = torch.randn(wanted.shape, dtype=wanted.dtype)
    wanted.backward(weights)

    with record() as forward:
        result = function(*on_device)
    with record() as backward:
        result.backward(weights.to("soft"))

    assert names(forward.kernels) == [f"soft_{kernel}" for kernel in kernels]
    assert forward.breaches() | backward.breaches() == set()
    assert_equal(result, wanted)
    for device_input, host_input in zip(on_device, on_host, strict=True):
        torch.testing.assert_close(device_input.grad.cpu(), host_input.grad)


def test_elementwise_operators_run_on_the_device_in_every_form():
    host = torch.rand(3, 4) + 0.5
    cases = dict.fromkeys(("neg", "sin", "cos", "exp", "log", "sqrt", "tanh", "sigmoid"), ())
    cases |= dict.fromkeys(("add", "sub", "mul", "div"), (host,))
    cases |= {"pow": (3,), "clamp_min": (1,), "lerp": (host * 2, 0.5)}
    cases |= {"addcmul": (host, host), "addcdiv": (host, host)}

    for name, extra in cases.items():
        device, *rest = (x.to("soft") if torch.is_tensor(x) else x for x in (host, *extra))
        function, out = getattr(torch, name), torch.empty(0, device="soft")
        with record() as trace:
            results = [function(device, *rest), function(device, *rest, out=out)]
            results.append(getattr(device, f"{name}_")(*rest))

        assert names(trace.work) == [f"soft_elementwise_{name}"] * 3
        for result in results:
            assert_equal(result, function(host, *extra))


@pytest.mark.parametrize("optimizer", [torch.optim.SGD, torch.optim.Adam])
@pytest.mark.parametrize("activation", [torch.nn.ReLU, torch.nn.GELU, torch.nn.SiLU])
def test_training_follows_the_cpu_and_never_falls_back(optimizer, activation):
    def train(model, inputs, targets):
        steps = optimizer(model.parameters(), lr=0.1)
        for _ in range(3):
            steps.zero_grad()
            F.mse_loss(model(inputs), targets).backward()
            steps.step()

    on_host = torch.nn.Sequential(torch.nn.Linear(8, 16), activation(), torch.nn.Linear(16, 2))
    on_device = copy.deepcopy(on_host).to("soft")
    data = [torch.randn(4, 8), torch.randn(4, 2)]
    uploaded = [each.to("soft") for each in data]

    train(on_host, *data)
    with record() as trace:
        train(on_device, *uploaded)

    assert trace.breaches() == set()
    assert "softMemcpy" not in names(trace.calls)
    for device, host in zip(on_device.parameters(), on_host.parameters(), strict=True):
        torch.testing.assert_close(device.cpu(), host)


def test_a_seed_gives_the_cpus_random_numbers():
    torch.manual_seed(3)
    for draw in (torch.randn, torch.rand):
        assert_equal(draw(100, device="soft"), draw(100))


def test_types_promote_as_on_the_cpu():
    host = torch.arange(4, dtype=torch.int32)
    for other in (2, 2.5, torch.tensor(2.5, dtype=torch.float64)):
        assert_equal(host.to("soft") * other, host * other)


def test_fills_respect_views():
    tensor = torch.ones(3, 3, device="soft")
    with record() as trace:
        tensor[0].zero_()
        tensor[:, 1].zero_()
        tensor[2, 2].fill_(5)

    assert tensor.tolist() == [[0, 0, 0], [1, 0, 1], [1, 0, 5]]
    assert names(trace.work) == ["Memset (Device)", *["soft_elementwise_fill"] * 2]


def test_resizing_keeps_values_that_are_still_queued():
    torch.soft._sleep(20_000_000)
    tensor = torch.full((4,), 7.0, device="soft").resize_(1000)

    assert tensor[:4].tolist() == [7] * 4


def test_lazy_conjugates_empty_tensors_and_inference_mode():
    host = torch.randn(3, dtype=torch.complex64)
    assert_equal(host.to("soft").conj(), host.conj())
    assert_equal(torch.empty(0, 3, device="soft").sin().sum(0), torch.zeros(3))
    with torch.inference_mode():
        assert_equal(host.to("soft").mul_(2), host * 2)


def test_bad_arguments_raise_at_the_call():
    matrix, whole = torch.ones(2, 3, device="soft"), torch.ones(2, dtype=torch.int64).to("soft")
    for mistake, message in [
        (lambda: matrix @ matrix, "cannot be multiplied"),
        (lambda: matrix + torch.ones(2, 3), "same device"),
        (lambda: matrix[0].add_(matrix), "broadcast shape"),
        (lambda: whole.mul_(0.5), "can't be cast"),
        (lambda: matrix.copy_(torch.ones(5)), "cannot copy shape"),
        (lambda: torch.ones(1, device="soft:2"), "there are 2 soft devices"),
        (lambda: matrix + matrix.to("soft:1"), "(same|one) device"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            mistake()


def test_a_kernel_that_fails_raises_at_the_next_wait_and_only_there():
    torch.ones(2, 2, device="soft") @ torch.ones(2, 2, device="soft", dtype=torch.float64)

    with pytest.raises(RuntimeError, match="same dtype"):
        torch.soft.synchronize()
    assert torch.ones(2, device="soft").sum().item() == 2
