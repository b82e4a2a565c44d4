"""`check --expect`: each kind, filter and bound is met by one spec, and missed by its neighbour."""

import re

import pytest

from doc_samples import DOCS, run_commands
from product_traces import products, write
from traces import PID, Trace, healthy


@pytest.fixture(scope="module")
def trace():
    """One of everything. Two products are in the step, on two streams; all else is after it."""
    trace = Trace(distributedInfo={"rank": 1, "world_size": 2})
    first = trace.launch()
    trace.launch("Cijk_Ailk_Bljk", stream=9)
    start = first.op["ts"]
    first.op["args"] |= {"Input Dims": [[2, 3], [3, 4]], "big": 2**62 + 1, "is on": True}
    first.kernel["dur"] = 104  # Until 4 us into the second, which lasts 8.
    trace.annotation("the step", start - 2, 160)
    trace.slice("gpu_user_annotation", "the step", start + 29, 106, 0, 7)
    trace.slice("python_function", "<built-in method mm>", start - 1, 52)
    trace.op("aten::empty", start + 1, 4)
    trace.memory(64, 64, start + 2)
    trace.flow("s", first.op, id=1, cat="fwdbwd")

    trace.launch("elementwise_kernel", "GraphLaunch", "replay", count=2)
    trace.copy()
    trace.launch("Memset (Device)", "MemsetAsync", "aten::zero_", cat="gpu_memset")
    bare = trace.launch("spin_kernel")
    trace.remove(bare.op, bare.start)
    for event in (bare.call, bare.kernel):
        del event["args"]["External id"]
    trace.wait(trace.call("StreamSynchronize"), "Stream Sync", 7)
    trace.add(ph="C", cat="counter", name="power", pid=0, tid=0, ts=trace.now, args={"W": 3.5})
    return trace


KINDS = {
    "op": 6,
    "annotation": 1,
    "python": 1,
    "call": 7,
    "launch": 4,
    "graph-launch": 1,
    "kernel": 5,
    "copy": 1,
    "memset": 1,
    "work": 7,
    "wait": 1,
    "device-annotation": 1,
    "counter": 1,
    "memory": 1,
    "gradient-flow": 1,
    "event": 26,
}

FILTERS = {
    "op name=aten::mm": 2,
    "op name=aten::m": 0,
    "op name=aten::?m": 2,
    "op name=aten::*": 5,
    "op name!=aten::*": 1,
    "op name~mm|empty": 3,
    "op name~^mm": 0,
    'annotation name="the step"': 1,
    "python name='<built-in *>'": 1,
    "event category=gpu_mem*": 2,
    f"event pid={PID}": 16,
    "work pid!=0": 0,
    "work tid=9": 1,
    "work stream=7": 6,
    "event stream>7": 1,
    "op stream!=7": 0,
    "kernel class=gemm": 2,
    "kernel class!=gemm": 3,
    "kernel class~gemm|elementwise": 4,
    "copy class=copy": 1,
    "kernel op=aten::mm": 2,
    "kernel op!=*": 1,
    "op op=aten::mm": 1,
    "work launch=cudaGraphLaunch": 2,
    "work launch!=*Launch*": 2,
    "kernel under='the step'": 2,
    "kernel under!='the step'": 3,
    "kernel under~built-in": 1,
    "memory under=aten::mm": 1,
    "op under=aten::mm": 1,
    "kernel flow=yes": 4,
    "launch flow=no": 1,
    "op arg.'Input Dims'=[[2,3],[3,4]]": 1,
    "op arg.'Input Dims'='[[2, 3], *'": 1,
    "op arg.'Input Dims'=[[2,3]]": 0,
    "op arg.'is on'=true": 1,
    f"op arg.big={2**62 + 1}": 1,
    f"op arg.big={2**62}": 0,
    "op arg.big!=1": 1,
    "work arg.grid=*": 5,
    "work arg.registers*>=32": 5,
    "work arg.registers*>32": 0,
    "counter arg.W=3.50": 1,
    "counter arg.W<3.5": 0,
    "event arg.correlation=1000": 2,
    "event arg.'External id'=1": 3,
    "kernel class=gemm stream=7 op=aten::mm": 1,
}

PRODUCTS = "kernel class=gemm"
MET_AND_MISSED = [
    *[(f"{one} count={n}", f"{one} count={n + 1}") for one, n in (KINDS | FILTERS).items()],
    (PRODUCTS, "kernel class=conv"),
    ("kernel class=conv count<=3", "kernel class=conv dur>0"),
    ("kernel count>4 count<6", "kernel count>5"),
    ("kernel count>=5 count<=5", "kernel count<5"),
    ("kernel count!=4", "kernel count!=5"),
    (f"{PRODUCTS} dur>=8us", f"{PRODUCTS} dur>8us"),
    (f"{PRODUCTS} dur<=0.104ms", f"{PRODUCTS} dur<=103999ns"),
    (f"{PRODUCTS} total=112us", f"{PRODUCTS} total<0.000112s"),
    (f"{PRODUCTS} overlap=4us", f"{PRODUCTS} overlap=0"),
    (f"{PRODUCTS} rows=2", f"{PRODUCTS} rows=1"),
    ("op name=aten::mm each kernel count=1", "op name=aten::* each work"),
    ("op name=aten::mm each kernel dur>=8us", "op name=aten::mm each kernel dur>8us"),
    ("annotation each op name=*mm each launch each kernel", "annotation each op each launch"),
    ("graph-launch each kernel count=2", "launch each kernel count=2"),
    ("device-annotation each kernel count=1", "device-annotation each kernel stream=9"),
    ("call name=*Synchronize each wait", "call each wait"),
    ("op name=aten::empty each memory", "op name=aten::mm each memory"),
    ("op arg.big=* each gradient-flow", "op name=aten::mm each gradient-flow"),
    ("op name=absent count=0 each kernel", "op name=absent each kernel"),
    ("trace rank=1 world-size=2", "trace rank=0"),
    ("trace world-size>1", "trace world-size>2"),
    ("trace backend=cuda", "trace backend~rocm|xpu"),
]


def expecting(check, trace, *specs):
    return check(trace, "--ignore=*", *(f"--expect={spec}" for spec in specs))


def test_each_spec_is_met(check, trace):
    report = expecting(check, trace, *(met for met, _ in MET_AND_MISSED))
    assert [finding["message"] for finding in report.findings] == []
    assert (report.status, len(report.json["expectations"])) == (0, len(MET_AND_MISSED))


def test_each_neighbour_is_missed(check, trace):
    report = expecting(check, trace, *(missed for _, missed in MET_AND_MISSED))
    assert [one["spec"] for one in report.json["expectations"] if one["met"]] == []
    assert (report.status, len(report.findings)) == (1, len(MET_AND_MISSED))


def test_both_manuals_name_every_kind(tracevet):
    for manual in tracevet("explain", "expectation").out, (DOCS / "expectations.md").read_text():
        assert [kind for kind in KINDS if f"`{kind}`" not in manual] == []


def test_the_manuals_commands_and_specs(tracevet, check, tmp_path):
    write(tmp_path / "trace.json", products())
    run_commands("expectations.md", tracevet, tmp_path)
    table = (DOCS / "expectations.md").read_text().split("| Spec |")[1].split("\n\n")[0]
    specs = re.findall(r"^\| `(.*?)` \|", table, re.M)
    report = expecting(check, products(), *specs)
    assert (len(specs), report.findings) == (7, [])


@pytest.mark.parametrize(
    ("spec", "problem", "shown"),
    [
        ("kernel class=conv", "`: found none", "2 × elementwise_kernel (elementwise)"),
        (f"{PRODUCTS} count=1", "`: found 2", "1 × Cijk_Ailk_Bljk (gemm)"),
        ("kernel name=sgemm stream=9", "none", "1 × sgemm (gemm), with stream=7"),
        ("kernel name=spin* op=aten::mm", "none", "1 × spin_kernel (other), with no op"),
        ("op arg.big>0 arg.Input*=[]", "none", "1 × aten::mm, with arg.Input*=[[2, 3], [3, 4]]"),
        ("copy under=x", "none", "1 × Memcpy DtoH (Device -> Pageable), but not under=x"),
        (f"{PRODUCTS} dur<50us", "1 of 2 events", "sgemm, correlation 1000: 104 us"),
        (f"{PRODUCTS} total<50us", "a total of 112 us", "1 × Cijk_Ailk_Bljk (gemm)"),
        (
            "op name=aten::mm each kernel name=sgemm",
            "not met under 1 of 2 events",
            "aten::mm: wanted `kernel name=sgemm count>=1`, found none; "
            "there were 1 × Cijk_Ailk_Bljk (gemm)",
        ),
        (
            "op name=aten::zero_ each kernel",
            "not met under 1 of 1 event",
            "aten::zero_: wanted `kernel count>=1`, found none; "
            "there were 1 × memset Memset (Device); 1 × runtime-call cudaMemsetAsync",
        ),
    ],
)
def test_a_miss_shows_first_what_came_closest(check, trace, spec, problem, shown):
    (finding,) = expecting(check, trace, spec).findings
    assert (finding["rule"], finding["severity"]) == ("expectation", "error")
    assert problem in finding["message"]
    assert finding["examples"][0]["text"].partition(" (ts ")[0] == shown


def test_where_there_is_nothing_of_the_kind_a_miss_shows_the_other_kinds(check):
    trace = Trace()
    ops = [trace.op(), trace.op("aten::add")]
    (finding,) = expecting(check, trace, "kernel class=gemm").findings
    (example,) = finding["examples"]
    assert (example["text"], example["line"]) == ("2 × op events", trace.line_of(ops[0]))


def test_a_miss_counts_what_it_has_no_room_for(check):
    trace = Trace()
    for number in range(10):
        trace.launches(2, name=f"kernel{number}")
    (finding,) = expecting(check, trace, "kernel class=conv").findings
    assert finding["examples"][-1]["text"] == "6 more, of 3 other names"


def test_a_name_is_text_even_if_it_looks_like_a_number(check):
    trace = Trace()
    for name in ("7", "07", "nan"):
        trace.annotation(name, mode=name)
    specs = ["annotation name=7 count=1", "annotation name=nan", "annotation arg.mode=nan"]
    assert expecting(check, trace, *specs).findings == []


@pytest.mark.parametrize("spec", ["trace rank=0", "trace rank!=0"])
def test_a_trace_of_no_job_has_no_rank(check, spec):
    (finding,) = expecting(check, healthy(), spec).findings
    assert finding["message"].endswith("its rank is none")


@pytest.mark.parametrize(
    ("spec", "column", "words"),
    [
        (" ", 2, "a kind of event is missing"),
        ("kernal", 1, "did you mean 'kernel'"),
        ("kernel clas=gemm", 8, "did you mean 'class'"),
        ("kernel  class=gem", 9, "did you mean 'gemm'"),
        ("op name=é×é each kernel dur>5", 25, "needs a time, such as 250us"),
        ("op each", 8, "a kind of event is missing"),
        ("each op", 1, "a kind of event is missing"),
        ("op name=a b", 11, "quote a value"),
        ("op count = 2", 4, "no spaces around"),
        ("op name='a b", 4, "quote is not closed"),
        ("op name=", 4, "has no value"),
        ("op name==a count=0", 4, "needs one of =, !="),
        ("op name=~a count=0", 4, "needs one of =, !="),
        ("op name~(", 4, "invalid regular expression"),
        ("op name>3 count=0", 4, "compares text"),
        ("op class=gemm count=0", 4, "`op each kernel class=gemm`"),
        ("op arg.=1", 4, "names no arg"),
        ("op arg.size>big", 4, "needs a number"),
        ("op count=1.5", 4, "needs a whole number"),
        ("op count!=-1", 4, "needs a whole number"),
        ("op count~1", 4, "needs =, !=, <"),
        ("kernel flow=true", 8, "flow=yes or flow=no"),
        ("op rank=0", 4, "does not apply to 'op'"),
        ("trace count=1", 7, "does not apply to 'trace'"),
        ("trace", 6, "needs rank, world-size or backend"),
        ("trace rank=0 each op", 14, "cannot be joined"),
    ],
)
def test_a_bad_spec_is_refused_with_its_place_and_a_remedy(tracevet, spec, column, words):
    done = tracevet("check", "-", "--expect", spec, stdin=healthy().text().encode())
    assert done.refused(f"at column {column}:", words, "explain expectation"), done.err
