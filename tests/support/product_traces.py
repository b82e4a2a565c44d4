"""A small healthy trace of matrix products, with Python frames and steps around them."""

from traces import Trace

KERNELS = {"cuda": "ampere_sgemm_128x64_nn", "hip": "Cijk_Ailk_Bljk_SB_MT64x64x16"}


def products(count=2, api="cuda", kernel=None, seed=0, **header):
    """Another seed gives other ids, addresses, line numbers, streams and times."""
    trace = Trace(api, **header)
    for _ in range(seed):
        trace.remove(trace.op(), trace.call("GetDevice"))
    trace.all = trace.launches(count, name=kernel or KERNELS[api], stream=7 + seed)
    for step, launch in enumerate(trace.all):
        start = launch.op["ts"]
        launch.kernel["dur"] = 10 * (step + 1) + seed
        trace.annotation(f"ProfilerStep#{step + seed}", start - 3, 56)
        outer = {"Python id": 2 * step + 1, "Python parent id": None}
        inner = {"Python id": 2 * step + 2, "Python parent id": 2 * step + 1}
        trace.slice("python_function", f"v{seed}/net.py({seed}): forward", start - 2, 54, **outer)
        method = f"<built-in method mm of type object at 0x7f{seed}a>"
        trace.slice("python_function", method, start - 1, 52, **inner)
    trace.sync()
    return trace


def without_flow_starts(trace):
    trace.remove(*(launch.start for launch in trace.all))
    return trace


def write(path, trace):
    path.write_text(trace.text())
    return path
