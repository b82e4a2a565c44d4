"""`tracevet kernels`. The labels in tests/data are model-labelled."""

import csv
from pathlib import Path

import pytest

from traces import Trace, as_bytes


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.fixture
def classify(tracevet):
    def run(names):
        done = tracevet(
            "kernels", "--names", "-", "--format", "json", stdin="\n".join(names).encode()
        )
        assert [kernel["name"] for kernel in done.json["kernels"]] == [n.strip() for n in names]
        return [kernel["class"] for kernel in done.json["kernels"]]

    return run


@pytest.mark.parametrize("spell", [str, str.upper, str.lower])
def test_every_class_by_name_in_any_case(classify, spell):
    rows = rows_of(Path(__file__).parents[1] / "data/kernel-classes.tsv")
    classes = classify([spell(row["name"]) for row in rows])
    assert [row for row, found in zip(rows, classes, strict=True) if found != row["class"]] == []


@pytest.mark.parametrize("spell", [str, str.upper, str.lower])
def test_public_names(classify, shared, spell):
    rows = rows_of(shared / "kernel-names.tsv")
    pairs = zip(rows, classify([spell(row["name"]) for row in rows]), strict=True)
    assert [row for row, found in pairs if (found == "gemm") != (row["label"] == "gemm")] == []


def test_a_list_as_windows_saves_it(tracevet):
    text = "xe4_gemm\r\n\r\n  sm80_xmma_fprop_implicit_gemm_f16f16  \r\n".encode("utf-16")
    kernels = tracevet("kernels", "--names", "-", "--format", "json", stdin=text).json["kernels"]
    assert [kernel["class"] for kernel in kernels] == ["gemm", "conv"]


def test_the_operator_decides_where_the_name_does_not(tracevet):
    trace = Trace()
    trace.launches(3, name="mystery", op="aten::addmm")
    trace.launches(2, name="ampere_sgemm_64x64_nn", op="aten::cudnn_convolution")
    trace.launch("enigma", call="GraphLaunch", op="aten::mm")
    kernels = tracevet("kernels", "-", "--format", "json", stdin=as_bytes(trace)).json["kernels"]
    assert kernels == [
        {"name": "mystery", "class": "gemm", "count": 3, "total_ns": 24_000},
        {"name": "ampere_sgemm_64x64_nn", "class": "conv", "count": 2, "total_ns": 16_000},
        {"name": "enigma", "class": "other", "count": 1, "total_ns": 8_000},
    ]


def test_it_ends_with_totals_and_shares_by_class(tracevet):
    trace = Trace()
    trace.launch("deep_ep::internode::combine<false, 8>(int4*)")
    trace.launches(2, name="sgemm")
    trace.launch("hgemm")
    shown = tracevet("kernels", "-", "--format", "json", stdin=as_bytes(trace)).json
    assert shown["classes"] == [
        {"class": "gemm", "count": 3, "total_ns": 24_000, "share": 0.75},
        {"class": "collective", "count": 1, "total_ns": 8_000, "share": 0.25},
    ]
    lines = tracevet("kernels", "-", stdin=as_bytes(trace)).out.splitlines()
    assert [line.split() for line in lines[-2:]] == [
        ["collective", "1", "8", "us", "25.0%"],
        ["total", "4", "32", "us", "100.0%"],
    ]


def test_a_damaged_trace_is_not_summed_in_silence(tracevet):
    trace = Trace()
    trace.launches(3)
    done = tracevet("kernels", "-", stdin=as_bytes(trace)[:-300])
    assert (done.status, "may be missing" in done.err) == (1, True)


def test_nothing_to_classify(tracevet):
    assert tracevet("kernels").refused("--names")
    assert tracevet("kernels", "--names", "-").refused("no names")
