"""Private words are planted wherever a trace can hold text. None may reach the output or report."""

import json
import re

import pytest

import mergers
from traces import PID, Trace, as_bytes, healthy

WORD = "Zebra"
NUMBER = 31337
LEAK = re.compile(rf"(?i)ebra|{NUMBER}|\\u6591|斑".encode())

OPERATORS = [
    "aten::zebra",
    "aten::fused_sparse_attention",  # Each word is public, and the operator is not.
    "c10d::zebra_",
    "zebra::mm",
    "ZebraBackward0",
    "autograd::engine::evaluate_function: ZebraBackward",
    "torch::autograd::CppNode<Zebra>",
    "ProfilerStep#zebra",
    "nccl:zebra",
    "Optimizer.step#Zebra.step",
    "斑馬",
    str(NUMBER),
]
KERNELS = [
    "zebra_gemm",
    "void at::native::vectorized_elementwise_kernel<4, ZebraFunctor<float>>(int)",
    "void at::native::elementwise_kernel<at::native::zebra>(int)",
    "void at::native::zebra_kernel<float>(int)",
    "_ZN2at6native5zebraEv",
    "triton_poi_fused_zebra_0",
    "Cijk_Alik_Bljk_ZEBRA",
    "ampere_sgemm_128x64_nn_zebra",
    "ncclDevKernel_Zebra",
    "Memcpy Zebra (Zebra -> Device)",
]
ARGS = {
    WORD: 1,
    "note": WORD,
    "Input Dims": [[NUMBER, 2]],
    "Concrete Inputs": [WORD],
    "In msg nelems": NUMBER,
    "Call stack": f"/home/{WORD}/train.py",
    "kind": {WORD: [WORD]},
    "name": WORD,
    "dtype": NUMBER,
    "Process Group Name": WORD,
    "context": [WORD],
}


def planted():
    """Only the last launch has a fault."""
    trace = healthy(
        0,
        traceName=f"/home/{WORD}/trace.json",
        host_name=WORD,
        trace_id=WORD,
        zebra_version=WORD,
        cupti_version=WORD,
        displayTimeUnit=WORD,
        environment={"HOME": WORD},
        deviceProperties=[{"id": 0, "name": f"NVIDIA {WORD}", "uuid": WORD, WORD: 1}],
        distributedInfo={"backend": WORD, "rank": 0, "pg_config": [{"pg_desc": WORD}]},
    )
    for name in OPERATORS:
        trace.op(name)["args"] |= ARGS
        trace.annotation(name)
    trace.frame(1, None, 50, 9000, name=f"/home/{WORD}/train.py(3): {WORD}")
    trace.frame(2, 1, 60, 10, name=f"nn.Module: {WORD}_0")
    trace.slice(WORD, WORD, trace.now, 1, pid=WORD, tid=f"stream {WORD}")
    trace.slice(f"{WORD}_runtime", f"hip{WORD}", trace.now, 1, tid=WORD)
    trace.add(ph="C", name=WORD, pid=0, tid=0, ts=trace.now, args={WORD: NUMBER})
    for name in KERNELS:
        trace.last = trace.launch(name, op="aten::mm")
        trace.last.kernel["args"] |= {WORD: WORD, "occupancy": {WORD: NUMBER}}
        trace.last.call |= {WORD: WORD, "cname": WORD}
    for pid, tid in [(PID, PID), (0, 7)]:
        for name, key in [
            ("process_name", "name"),
            ("thread_name", "name"),
            ("process_labels", "labels"),
        ]:
            trace.add(ph="M", name=name, pid=pid, tid=tid, args={key: WORD})
    trace.span["name"] = f"{WORD} (0)"
    trace.remove(trace.last.start)
    trace.sync()
    return trace


def assert_anonymous(small):
    assert not LEAK.findall(small.content + small.printed.encode()), small.content
    assert b"sparse" not in small.content
    assert small.report["private_texts"] == []


def test_nothing_leaks_even_where_every_event_is_kept(reduce):
    trace = planted()
    count = sum(event["ph"] in "XC" for event in trace.events) - 1
    small = reduce(trace, "--expect", f"event count<{count}", name=f"{WORD}.json")
    assert len(small.events) == len(trace.events)
    assert_anonymous(small)


def test_public_names_stay(reduce):
    trace = healthy(4, api="hip")
    kernel = (
        "void at::native::vectorized_elementwise_kernel<4, at::native::FillFunctor<float> >(int)"
    )
    trace.all[0].kernel["name"] = kernel
    trace.all[1].kernel["name"] = KERNELS[1]
    trace.all[1].op["name"] = "autograd::engine::evaluate_function: MmBackward0"
    trace.remove(trace.all[0].start)
    assert {event["name"] for event in reduce(trace).events} == {
        *(
            "PyTorch Profiler (0)",
            "Record Window End",
            "ac2g",
            "aten::mm",
            "hipLaunchKernel",
            kernel,
        ),
        "autograd::engine::evaluate_function: MmBackward0",
        "void at::native::vectorized_elementwise_kernel<elementwise_kernel_1>",
    }


@pytest.mark.parametrize(
    ("failure", "change"),
    [
        ("event-schema/bad-field", lambda launch: launch.op.update(ts=WORD)),
        ("event-schema/bad-field", lambda launch: launch.op.update(ph=WORD, name=[WORD, NUMBER])),
        ("event-schema/bad-stream", lambda launch: launch.kernel["args"].update(stream=WORD)),
        ("name-intact/garbled", lambda launch: launch.op.update(name=f"{WORD}\1{WORD}")),
        ("event-fields/lacks-arg", lambda launch: launch.kernel["args"].pop(WORD)),
        ("flow-paired/no-finish", lambda launch: launch.finishes[0].update(id=WORD)),
    ],
)
def test_faults_in_private_text(reduce, failure, change):
    trace = planted()
    trace.flow("s", trace.last.call)
    change(trace.last)
    assert_anonymous(reduce(trace, "--select", failure))


@pytest.mark.parametrize(
    ("failure", "old", "new"),
    [
        (
            "json-syntax/raw-backslash",
            b"/home/Zebra/train.py(3)",
            b"C:\\zebra\\bzebra\\train.py(3)",
        ),
        (
            "json-syntax/raw-quote",
            b'"note": "Zebra"',
            b'"note": "a "Zebra": 31337, "name": "zebra"!"',
        ),
        ("json-syntax/raw-quote", b'"HOME": "Zebra"', b'"HOME": "a "Zebra" b"'),
        ("json-syntax/bare-text", b'"note": "Zebra"', b'"note": Zebra'),
        ("json-syntax/control-character", b'"note": "Zebra"', b'"note": "Zebra\nZebra \\u6591"'),
        ("json-syntax/unreadable", b'"note": "Zebra"', b'"note": "Zebra" ] Zebra 31337'),
        ("json-number/hexadecimal", b'"In msg nelems": 31337', b'"In msg nelems": 0x31337'),
        ("json-utf8/bad-encoding", b'"aten::zebra"', '"zebra斑'.encode() + b'\xff"'),
        ("json-syntax/trailing-text", b"\n]}\n", b"\n]}\nZebra: 31337"),
        ("file-complete/cut-among-events", b"\n]}\n", b',\n{"ph": "X", "name": "Zebra'),
    ],
)
def test_faults_in_the_json_around_private_text(reduce, failure, old, new):
    assert_anonymous(reduce(as_bytes(planted()).replace(old, new, 1), "--select", failure))


def test_the_labels_of_merged_ranks(reduce):
    merged = mergers.labelled([healthy().document(), planted().document()], f"[{WORD}{{}}]")
    assert_anonymous(reduce(json.dumps(merged), "--select", "flow-paired"))


def test_the_least_that_a_failure_needs_is_kept_and_named(reduce):
    trace = healthy()
    trace.annotation("zebra crossing, for Okapi Inc")
    small = reduce(trace, "--expect", "annotation name=*cross* dur>1s")
    assert small.report["private_texts"] == [{"place": "name", "text": "cross"}]
    assert "needs this private text, which was kept: 'cross' (in name)" in small.printed
    assert small.named("cross")
    assert not re.search("zebra|Okapi", small.content.decode() + small.printed)


def test_names_can_be_kept_but_not_unknown_header_keys(reduce):
    trace = planted()
    small = reduce(trace, "--keep-names", "--select", "flow-paired")
    assert trace.last.kernel in small.events
    assert json.loads(small.content)["host_name"] == WORD
    assert b"environment" not in small.content
    assert "all names were kept" in small.printed


@pytest.mark.parametrize("form", ['{{{0}, "traceEvents": {1}}}', '{{"traceEvents": {1}, {0}}}'])
def test_a_broken_header_is_hidden_even_where_names_are_kept(reduce, form):
    key = f'"environment": {{"TOKEN": "{WORD}", "HOME": "C:\\{WORD}"}}'
    small = reduce(form.format(key, json.dumps(healthy().events)), "--keep-names")
    assert small.failure == "json-syntax/raw-backslash"
    assert_anonymous(small)


@pytest.mark.parametrize("end", ["] ", ", ", "]}\n"])
def test_a_header_after_a_broken_list_is_hidden_where_names_are_kept(reduce, end):
    events = json.dumps(healthy().events)[:-1]
    text = f'{{"traceEvents": {events}{end}"env": {{"TOKEN": "{WORD}", "more": [{{}}]}}}}'
    assert_anonymous(reduce(text, "--keep-names", "--select", "json-*,file-*"))


def test_a_public_key_under_a_private_one_is_private_in_broken_json_too(reduce):
    key = f'"billing": {{"id": {NUMBER}, "rank": "{NUMBER}", "ts": [{NUMBER}] "x": "C:\\q"}}'
    assert_anonymous(reduce(f'{{{key}, "traceEvents": {json.dumps(healthy().events)}}}'))


def test_public_words_do_not_make_a_users_name_public(reduce):
    trace = Trace()
    trace.annotation("soft_attention_mask_v2")
    trace.op("MaskedMeanPoolBackward0")
    trace.op("cudaFusedLinearCrossEntropy")
    trace.op("void at::native::fused_attention_kernel<8192>(float*)")
    small = reduce(trace, "--expect", "event count<3")
    assert len(small.events) == len(trace.events)
    assert not re.search(rb"(?i)mask|fused|8192", small.content)
