"""`tracevet diff` on two traces: each change to structure is named, and nothing else is."""

import gzip

import pytest

from product_traces import products, write
from traces import Trace


@pytest.fixture
def diff(tracevet, tmp_path):
    def differences(a, b, *options):
        paths = write(tmp_path / "a.json", a), write(tmp_path / "b.json", b)
        done = tracevet("diff", *paths, "--format", "json", *options)
        found = done.json["differences"]
        assert done.status == (1 if found else 0)
        assert done.json["compared"] > 0
        return {(one["aspect"], one["subject"]): (one["a"], one["b"]) for one in found}

    return differences


def test_ids_addresses_times_and_the_order_of_the_file_are_no_difference(diff):
    other = products(seed=3)
    other.events.reverse()
    assert diff(products(), other) == {}


def test_vendors_names_are_no_difference(diff):
    assert diff(products(), products(api="hip")) == {}


def test_what_runs_outside_operators_is_no_difference(diff):
    watched = products()
    frame = {"Python id": 90, "Python parent id": None}
    watched.slice("python_function", "threading.py(355): wait", watched.now, 50, tid=1, **frame)
    watched.call("EventQuery", tid=1)
    assert diff(products(), watched) == {}


def test_more_work_is_counted_without_blaming_flows_or_fields(diff):
    assert diff(products(2), products(3)) == {
        ("work", "gemm kernels under aten::mm"): (2, 3),
        ("calls", "kernel launches"): (2, 3),
        ("operators", "aten::mm"): (2, 3),
        ("operators", "annotation ProfilerStep#N"): (2, 3),
        ("stacks", "net.py: forward"): (2, 3),
        ("stacks", "<built-in method mm of type object at 0x…>"): (2, 3),
    }


def test_a_kernel_of_another_class(diff):
    assert diff(products(), products(kernel="vectorized_elementwise_kernel")) == {
        ("work", "gemm kernels under aten::mm"): (2, 0),
        ("work", "elementwise kernels under aten::mm"): (0, 2),
    }


def test_an_operator_that_moved_into_another(diff):
    a, b = products(), products()
    a.op("aten::empty", a.all[0].op["ts"] + 1, 1)
    b.op("aten::empty")
    assert diff(a, b) == {
        ("operators", "aten::empty in aten::mm"): (1, 0),
        ("operators", "aten::empty"): (0, 1),
    }


def test_a_lost_flow_and_its_finding(diff):
    trace = products()
    trace.remove(trace.all[0].start)
    assert diff(products(), trace) == {
        ("findings", "flow-paired"): ("none", "error"),
        ("flows", "kernel launches that start a flow"): ("2 of 2", "1 of 2"),
    }


def test_fields_that_went_or_changed_type(diff):
    trace = products()
    for launch in trace.all:
        launch.kernel["args"]["grid"] = "1,1,1"
    del trace.all[0].op["args"]["External id"]
    assert diff(products(), trace, "--select", "fields") == {
        ("fields", "kernel events with `grid` (array)"): ("2 of 2", "0 of 2"),
        ("fields", "kernel events with `grid` (string)"): ("0 of 2", "2 of 2"),
        ("fields", "op events with `External id` (number)"): ("2 of 2", "1 of 2"),
    }


def test_a_lost_free(diff):
    a, b = products(), products()
    for trace in (a, b):
        trace.memory(8, 8)
    a.memory(-8, 0)
    assert diff(a, b, "--select", "memory") == {("memory", "frees"): (1, 0)}


def test_a_vendors_own_calls_count_only_on_one_back_end(diff):
    a = products()
    a.call("Malloc", a.all[0].op["ts"] + 1, 1)
    assert diff(a, products(), "--select", "calls") == {("calls", "cudaMalloc"): (1, 0)}
    assert diff(a, products(api="hip"), "--select", "calls") == {}


def test_aspects_can_be_ignored(diff):
    assert diff(products(2), products(3), "--ignore", "work,calls,operators,stacks") == {}


def test_only_header_keys_that_are_known_are_shown(tracevet, tmp_path):
    a = write(tmp_path / "a.json", products(with_stack=1, API_TOKEN="hunter2"))
    done = tracevet("diff", a, write(tmp_path / "b.json", products()))
    assert "header has `with_stack`" in done.out
    assert "API_TOKEN" not in done.out
    assert "1 difference in" in done.out


def test_text_is_escaped_and_long_tables_are_cut(tracevet, tmp_path):
    more = products(3)
    for number in range(30):
        more.op(f"\x1b[2Jop{number}")
    paths = write(tmp_path / "a.json", products()), write(tmp_path / "b.json", more)
    glance = tracevet("diff", *paths).out
    assert "\x1b" not in glance
    assert "and 12 more; see them with --select operators" in glance
    assert tracevet("diff", *paths, "--select", "operators").out.count("[2Jop") == 30


def test_one_trace_may_be_piped(tracevet, tmp_path):
    path = write(tmp_path / "a.json", products())
    done = tracevet("diff", path, "-", stdin=gzip.compress(path.read_bytes()))
    assert (done.status, "no difference" in done.out) == (0, True)


def test_what_cannot_be_compared_is_refused(tracevet, tmp_path):
    write(tmp_path / "a.json", products())
    write(tmp_path / "empty.json", Trace())
    (tmp_path / "notes.txt").write_text("hello")
    assert tracevet("diff", "a.json", "gone.json").refused("gone.json")
    assert tracevet("diff", "notes.txt", "a.json").refused(
        "notes.txt", "not a trace", "results.json"
    )
    assert tracevet("diff", "a.json", ".").refused("results.json")
    assert tracevet("diff", "-", "-").refused("standard input")
    assert tracevet("diff", "empty.json", "empty.json").refused("events to compare")
    assert tracevet("diff", "a.json", "a.json", "--select", "memory").refused("nothing to compare")
    assert tracevet("diff", "a.json", "a.json", "--select", "flow").refused("'flows'")
    assert tracevet("diff", "a.json", "empty.json").status == 1


def test_what_rocm_records_differently_from_cuda(tracevet, shared):
    paths = [next(shared.glob(f"traces/{vendor}/*dsr1*")) for vendor in ("cuda", "rocm")]
    done = tracevet("diff", *paths)
    rows = [" ".join(line.split()) for line in done.out.splitlines()]
    assert done.status == 1
    assert "yes no graph launches that start a flow" in rows
    assert "393 of 393 30 of 386 kernel events with `grid` (array)" in rows
    assert len(rows) < 120


def test_lists_of_differences_are_bounded_and_keep_every_aspect(tracevet, tmp_path):
    other = products()
    for index in range(1500):
        other.op(f"op {index}", ts=other.now + index, dur=0.5)
    other.memory(64, 10**9)
    paths = write(tmp_path / "a.json", products()), write(tmp_path / "b.json", other)
    whole = tracevet("diff", *paths, "--format", "json", "--verbose").json
    short = tracevet("diff", *paths, "--format", "json", "--format", "junit=cases.xml").json
    assert (len(short["differences"]), whole["omitted"]) == (1000, 0)
    assert short["omitted"] == len(whole["differences"]) - 1000 > 500
    aspects = [{one["aspect"] for one in report["differences"]} for report in (short, whole)]
    assert aspects[0] == aspects[1] == {"operators", "memory"}
    cases = (tmp_path / "cases.xml").read_text()
    assert (cases.count("<failure"), "--verbose lists all" in cases) == (1000, True)


def test_long_names_are_cut_and_still_told_apart(diff):
    traces = [products(), products()]
    for trace, ending in zip(traces, "AB", strict=True):
        trace.op("Long " * 10_000 + ending)
    subjects = [subject for aspect, subject in diff(*traces) if aspect == "operators"]
    assert [len(subject) < 1100 for subject in subjects] == [True, True]
