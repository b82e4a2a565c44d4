"""Fused attention is traced with an attention kernel."""

import torch
from torch.nn.attention import SDPBackend
from torch.nn.functional import scaled_dot_product_attention

from tracevet.worker.errors import UnsupportedError
from tracevet.worker.scenario import Rig, scenario

CALLS = 4


@scenario()
def run(rig: Rig) -> None:
    heads = rig.device.randn(2, 4, 128, 64, dtype=torch.float16)
    if torch._fused_sdp_choice(heads, heads, heads) == SDPBackend.MATH.value:
        raise UnsupportedError(f"PyTorch has no fused attention for {rig.device.name()}")
    scaled_dot_product_attention(heads, heads, heads)

    with rig.recorder.record() as trace:
        for _ in range(CALLS):
            scaled_dot_product_attention(heads, heads, heads)

    operators = f"op name=aten::scaled_dot_product_attention count={CALLS}"
    trace.expect(f"{operators} each op name=aten::_scaled_dot_product_* count=1")
    trace.expect_on_device(f"{operators} each kernel class=attention dur>0 flow=yes")
