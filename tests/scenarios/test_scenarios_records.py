"""`judge` holds a saved trace to what the worker and the device knew, whichever field is edited."""

import gzip
import json
import shutil

import pytest

SCENARIO = '''"""A little of everything."""
import torch
from torch.profiler import record_function
from tracevet.scenarios._options import experimental
from tracevet.worker.scenario import scenario

@scenario()
def run(rig):
    matrix, on_host = rig.device.randn(64, 64), torch.ones(64, 64)
    with rig.recorder.session() as profiler:
        profiler.add_metadata("earlier", "yes")
        matrix.neg_()
    config = experimental(enable_cuda_sync_events=True)
    with rig.recorder.session(record_shapes=True, experimental_config=config) as profiler:
        profiler.add_metadata_json("note", '{"a": [1, 2]}')
        with record_function("block"):
            matrix.copy_(on_host)
            torch.mm(matrix, matrix).neg_()
    rig.recorder.export(profiler).expect("op")
'''
FOLDER = "out/cuda-sim/mine"


@pytest.fixture(scope="module")
def recorded(binary_in, tmp_path_factory):
    tracevet = binary_in(tmp_path_factory.mktemp("recorded"))
    (tracevet.folder / "mine.py").write_text(SCENARIO)
    done = tracevet(
        "run", "mine", "exact-count", "--scenarios=.", "--backend=cuda-sim", "--out=out"
    )
    assert done.status == 0, done.out
    return tracevet.folder / "out"


@pytest.fixture
def judge(tracevet, recorded):
    """Edits a file of the run, and gives the ids of the failures."""
    shutil.copytree(recorded, tracevet.folder / "out")

    def after(edit, file=f"{FOLDER}/trace.json"):
        path = tracevet.folder / file
        content = json.loads(path.read_bytes())
        edit(content)
        path.write_text(json.dumps(content))
        results = tracevet("judge", "out", "--format=json").json["results"]
        errors = [f for each in results for f in each["findings"] if f["severity"] == "error"]
        return {f"{f['rule']}/{f['code']} {f['expectation']}".strip() for f in errors}

    return after


def first(trace, sign):
    return next(e for e in trace["traceEvents"] if sign in (e.get("cat"), e["name"]))


def change(sign, *path, to):
    """Of the first event with this category or name, or of the header. `to` None removes it."""

    def edit(trace):
        owner = first(trace, sign) if sign else trace
        for key in path[:-1]:
            owner = owner[key]
        if to is None:
            del owner[path[-1]]
        else:
            owner[path[-1]] = to(owner[path[-1]]) if callable(to) else to

    return edit


def remove(sign):
    return lambda trace: trace["traceEvents"].remove(first(trace, sign))


def repeat(sign, **args):
    def edit(trace):
        event = first(trace, sign)
        trace["traceEvents"].append({**event, "args": {**event["args"], **args}})

    return edit


def rename_stream(trace):
    for event in trace["traceEvents"]:
        if event.get("args", {}).get("name") == "stream 7 ":
            event["args"]["name"] = "stream 8 "


def drop_bindings(trace):
    for event in trace["traceEvents"]:
        event.pop("bp", None)


def more(value):
    return value + 1


DEVICE_EDITS = {
    "lost overhead": remove("overhead"),
    "lost cuda_sync": remove("Stream Sync"),
    "repeated gpu_memcpy": repeat("gpu_memcpy"),
    "extra cuda_runtime": repeat("cudaDeviceSynchronize", correlation=999),
    "wrong-time kernel ts": change("kernel", "ts", to=lambda ts: ts + 50_000),
    "wrong-time gpu_memcpy dur": change("gpu_memcpy", "dur", to=lambda dur: dur / 100),
    "wrong-field gpu_memcpy name": change(
        "gpu_memcpy", "name", to="Memcpy HtoD (Pinned -> Device)"
    ),
    "wrong-field cuda_sync tid": change("Stream Sync", "tid", to=7),
    "wrong-field kernel grid": change("kernel", "args", "grid", to=lambda grid: grid[::-1]),
    "wrong-field kernel context": change("kernel", "args", "context", to=str),
    "wrong-field kernel warps per SM": change("kernel", "args", "warps per SM", to=int),
    "wrong-field kernel occupancy": change(
        "kernel", "args", "occupancy", "blockLimitRegs", to=more
    ),
    "wrong-field kernel External id": change("kernel", "args", "External id", to=more),
    "wrong-field gpu_memcpy memory bandwidth (GB/s)": change(
        "gpu_memcpy", "args", "memory bandwidth (GB/s)", to=lambda rate: rate * 1.024
    ),
    "wrong-field deviceProperties numSms": change(None, "deviceProperties", 1, "numSms", to=44),
    "wrong-field header cuda_driver_version": change(None, "cuda_driver_version", to=more),
    "missing-field cuda_runtime cbid": change("cudaLaunchKernel", "args", "cbid", to=None),
    "wrong-row-name stream thread_name": rename_stream,
    "wrong-annotation missing": remove("gpu_user_annotation"),
    "wrong-annotation extent": change("gpu_user_annotation", "dur", to=more),
}
SESSION_EDITS = {
    "wrong-time baseTimeNanoseconds": change(None, "baseTimeNanoseconds", to=lambda ns: ns // 1000),
    "wrong-time host event ts": change(None, "baseTimeNanoseconds", to=lambda ns: ns - 10**9),
    "wrong-time window end": change("Record Window End", "ts", to=lambda ts: ts + 10**6),
    "wrong-header header's note": change(None, "note", "a", to=[1]),
    "wrong-header header's earlier": change(None, "earlier", to="yes"),
    "wrong-header header's record_shapes": change(None, "record_shapes", to=None),
    "wrong-header header's with_stack": change(None, "with_stack", to=1),
    "wrong-header header's trace_id": change(None, "trace_id", to="0"),
    "wrong-mark span": change("Trace", "name", to="PyTorch Profiler (1)"),
    "wrong-mark window start": remove("Iteration Start: PyTorch Profiler"),
    "wrong-process pid": change("cpu_op", "pid", to=more),
    "wrong-row-name host process_labels": change("process_labels", "args", "labels", to="GPU"),
}
EDITS = {
    **{f"device-records/{name}": edit for name, edit in DEVICE_EDITS.items()},
    **{f"session-facts/{name}": edit for name, edit in SESSION_EDITS.items()},
}


@pytest.mark.parametrize("failure", EDITS)
def test_an_edit_is_caught(judge, failure):
    assert failure in judge(EDITS[failure])


def test_an_arg_that_a_later_kineto_adds_is_no_failure(judge):
    def add_arg(trace):
        for event in trace["traceEvents"]:
            if event.get("cat") == "kernel":
                event["args"] |= {"new": 1, "occupancy": {**event["args"]["occupancy"], "new": 1}}

    assert judge(add_arg) == set()


def test_an_older_kineto_may_lack_an_arg_but_not_get_one_wrong(judge):
    judge(change(None, "traces", 0, "session", "torch_minor", to=11), f"{FOLDER}/record.json")

    assert judge(change(None, "cupti_version", to=None)) == set()
    assert judge(change("kernel", "args", "queued", to=1)) == {
        "device-records/wrong-field kernel queued"
    }


def test_a_scenario_may_allow_a_finding(judge):
    assert judge(remove("overhead")) == {"device-records/lost overhead"}

    allow = change(None, "traces", 0, "allowed", to=["device-records/lost over*"])
    assert judge(allow, f"{FOLDER}/record.json") == set()


def test_a_warning_fails_a_built_in_scenario_unless_the_user_made_it_one(judge, tracevet):
    assert judge(drop_bindings) == set()
    built_in = "out/cuda-sim/exact-count/trace.json"
    assert judge(drop_bindings, built_in) == {"flow-endpoints/wrong-binding"}

    (tracevet.folder / "tracevet.toml").write_text(
        'check.rules.flow-endpoints.severity = "warning"'
    )
    assert tracevet("judge", "out").status == 0


def test_a_journal_may_be_compressed_but_not_lost_or_cut(judge, tracevet):
    journal = tracevet.folder / FOLDER / "device.journal"
    text = journal.read_bytes()

    journal.write_bytes(text[:-200])
    assert tracevet("judge", "out").refused("device.journal", "damaged")
    journal.unlink()
    assert tracevet("judge", "out").refused("device.journal", "missing")
    journal.with_suffix(".journal.gz").write_bytes(gzip.compress(text))
    assert judge(remove("overhead")) == {"device-records/lost overhead"}
