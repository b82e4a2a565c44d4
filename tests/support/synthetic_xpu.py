"""Synthetic XPU traces: the soft device's events, recast in the shape of Kineto's PTI plugin.

No recorded XPU trace was to be had, so these show only that our expectations fit that shape.
"""

import re

# The runtime's call, if Kineto records one, and the Level Zero call within it.
CALLS = {
    "softLaunchKernel": ("urEnqueueKernelLaunch", "zeCommandListAppendLaunchKernel"),
    "softGraphLaunch": ("urEnqueueCommandBufferExp", "zeCommandQueueExecuteCommandLists"),
    "softMemcpy": ("urEnqueueUSMMemcpy", "zeCommandListAppendMemoryCopy"),
    "softMemcpyAsync": ("urEnqueueUSMMemcpy", "zeCommandListAppendMemoryCopy"),
    "softMemsetAsync": ("urEnqueueUSMFill", "zeCommandListAppendMemoryFill"),
    "softDeviceSynchronize": (None, "zeDeviceSynchronize"),
    "softEventSynchronize": (None, "zeEventHostSynchronize"),
}
KERNELS = {
    "soft_gemm_": "gemm_kernel",
    "soft_conv_": "gen_conv",
    "soft_attention_": "micro_sdpa",
    "soft_elementwise_": "at::native::xpu::VectorizedElementwiseKernel<4, Functor<float> >",
    "soft_reduce_": "at::native::xpu::ReduceKernel<1, at::native::xpu::ReduceOp<float> >",
    "soft_copy_": "at::native::xpu::UnrolledElementwiseKernel<xpu::CopyScalarFunc<float> >",
    "soft_sleep": "at::xpu::SpinKernelFunctor",
}
METRICS = {"cpu_ns": "GpuTime", "flops": "GpuCoreClocks", "operand_bytes": "XVE_ACTIVE"}
HANDLE = "0x00005588d1a2c3e0"


def flow(phase, event):
    place = {key: event[key] for key in ("pid", "tid", "ts")}
    ends = {"bp": "e"} if phase == "f" else {}
    ident = event["args"]["correlation"]
    return {"ph": phase, "id": ident, "cat": "ac2g", "name": "ac2g", **place, **ends}


def links(event):
    return {
        key: event["args"][key] for key in ("External id", "correlation") if key in event["args"]
    }


def recast_call(call):
    """Runtime, driver and device share one correlation id, and only the runtime starts a flow."""
    runtime, driver = CALLS.get(call["name"], (None, None))
    call = {**call, "args": links(call)}
    if runtime:
        yield {**call, "cat": "xpu_runtime", "name": runtime}
        yield flow("s", call)
        call = {**call, "dur": round(call["dur"] / 2, 3)}
    if driver:
        yield {**call, "cat": "xpu_driver", "name": driver}
        yield flow("f", call)
    if driver and not runtime:
        yield {**call, "cat": "xpu_sync", "name": driver, "pid": -1}


def recast_work(work):
    args = {**links(work), "device": work["pid"], "sycl queue": work["tid"]}
    args |= {"context": HANDLE, "l0 queue": HANDLE, "appended": str(work["ts"])}
    if work["cat"] == "kernel":
        names = (name for prefix, name in KERNELS.items() if work["name"].startswith(prefix))
        name, args["kernel_id"] = next(names, work["name"]), args["correlation"]
    else:
        name, args["bytes"] = (
            re.sub(r"(\w)to(\w)", r"\g<1>2\2", work["name"]),
            work["args"]["bytes"],
        )
    yield {**work, "name": name, "args": args}
    yield flow("f", work)


def recast_counter(counter, kernels):
    """The scope profiler also wraps the kernel in a second slice, which has no correlation id."""
    values = {METRICS[name]: value for name, value in counter["args"].items()}
    yield {**counter, "cat": "xpu_scope_profiler", "name": "xpu", "args": values}
    if any(values.values()):
        kernel, _ = recast_work(kernels[counter["ts"]])
        wider = {"ts": round(kernel["ts"] - 0.001, 3), "dur": round(kernel["dur"] + 0.002, 3)}
        args = {f"{name}::events": value for name, value in values.items()}
        yield {**kernel, **wider, "name": f"metrics: {kernel['name']}", "args": args}


def recast_event(event, kernels):
    match event.get("cat"):
        case "privateuse1_runtime":
            yield from recast_call(event)
        case "kernel" | "gpu_memcpy" | "gpu_memset":
            yield from recast_work(event)
        case "mtia_counters":
            yield from recast_counter(event, kernels)
        case "Trace":
            yield from (event, {**event, "name": "__xpu_profiler__ (0)", "tid": "__xpu_profiler__"})
        case "ac2g" | "cuda_sync":
            pass
        case _:
            yield event


def synthetic_xpu(trace):
    """Takes and returns a parsed trace."""
    events = trace["traceEvents"]
    kernels = {event["ts"]: event for event in events if event.get("cat") == "kernel"}
    header = {key: value for key, value in trace.items() if not key.startswith("soft_")}
    return header | {
        "traceName": "synthetic",
        "xpupti_version": "0.17.0",
        "deviceProperties": [],
        "traceEvents": [each for event in events for each in recast_event(event, kernels)],
    }
