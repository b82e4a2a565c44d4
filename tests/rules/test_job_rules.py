"""Rules about the traces of several ranks together."""

import pytest

from traces import Trace

CALLS = ["broadcast", "allreduce", "allgather", "alltoall", "reduce_scatter", "barrier"]


def rank(number, calls=CALLS, world_size=3, **header):
    """A call may be `name@group`, and an integer starts that step."""
    trace = Trace(distributedInfo={"rank": number, "world_size": world_size}, **header)
    for call in calls:
        if isinstance(call, int):
            trace.annotation(f"ProfilerStep#{call}")
            continue
        name, _, group = call.partition("@")
        trace.op(
            "record_param_comms", **{"Collective name": name, "Process Group Name": group or "0"}
        )
    return trace


def old_rank(number, calls, **info):
    trace = rank(number, [])
    trace.header["distributedInfo"] |= info
    for name in calls:
        trace.annotation(f"nccl:{name}")
    return trace


@pytest.fixture
def check_job(tracevet, tmp_path):
    """Returns (index of the file, severity, rule, message) for each finding."""

    def run(*traces):
        folder = tmp_path / "job"
        folder.mkdir(exist_ok=True)
        for index, trace in enumerate(traces):
            (folder / f"{index}.json").write_text(trace.text())
        reports = tracevet("check", folder, "--format", "json").json["traces"]
        assert len(reports) == len(traces)
        return [
            (index, finding["severity"], finding["rule"], finding["message"])
            for index, report in enumerate(reports)
            for finding in report["findings"]
        ]

    return run


def kinds(findings):
    return [finding[:3] for finding in findings]


def test_a_whole_job(check_job):
    assert check_job(rank(0), rank(1), rank(2)) == []


def test_a_rank_twice(check_job):
    assert kinds(check_job(rank(0), rank(1), rank(2), rank(1))) == [(3, "error", "ranks-complete")]


def test_another_world_size(check_job):
    findings = check_job(rank(0), rank(1, world_size=4), rank(2))
    assert kinds(findings) == [(1, "error", "ranks-complete")]


def test_missing_ranks_warn_by_name(check_job):
    ((_, severity, _, message),) = check_job(rank(0, world_size=8), rank(4, world_size=8))
    assert (severity, message) == ("warning", "no trace for 6 of 8 ranks: 1-3, 5-7")


def test_other_runs_and_cycles_are_other_sets(check_job):
    first = [rank(number, [1, *CALLS], 2) for number in (0, 1)]
    next_cycle = [rank(number, [5, "barrier"], 2) for number in (0, 1)]
    next_day = rank(0, world_size=8, baseTimeNanoseconds=86_400 * 10**9)
    assert check_job(*first, *next_cycle, next_day) == []


def test_files_named_together_are_a_set_unless_they_are_one_rank(tracevet, tmp_path):
    for name, trace in {"a": rank(0), "copy": rank(0), "b": rank(1, CALLS[::-1])}.items():
        (tmp_path / name).write_text(trace.text())
    assert tracevet("check", "a", "copy", "--strict").status == 0
    assert "error[ranks-agree]" in tracevet("check", "a", "b").out


@pytest.mark.parametrize(
    "calls",
    [
        CALLS[:2] + CALLS[3:],
        [*CALLS[:2], CALLS[3], CALLS[2], *CALLS[4:]],
        [*CALLS[:3], "allreduce", *CALLS[4:]],
    ],
)
def test_the_rank_that_disagrees_is_named(check_job, calls):
    assert kinds(check_job(rank(0, calls), rank(1), rank(2))) == [(0, "error", "ranks-agree")]


def test_windows_may_cut_the_ends(check_job):
    assert check_job(rank(0, CALLS[1:]), rank(1, CALLS[:-1]), rank(2, CALLS[2:4])) == []


def test_a_loss_among_equal_collectives_shows_in_its_step(check_job):
    def steps(middle):
        return [1, "allreduce", 2, *["allreduce"] * middle, 3, "allreduce"]

    findings = check_job(rank(0, steps(3)), rank(1, steps(2)), rank(2, steps(3)))
    assert kinds(findings) == [(1, "error", "ranks-agree")]


def test_order_may_differ_across_groups_and_sends_are_left_out(check_job):
    one = ["allreduce@dp", "send@dp", "allgather@tp", "broadcast@dp"]
    other = ["allgather@tp", "allreduce@dp", "recv@dp", "broadcast@dp"]
    assert check_job(rank(0, one), rank(1, other), rank(2, one)) == []


def test_without_group_names_the_order_may_differ(check_job):
    assert check_job(old_rank(0, CALLS), old_rank(1, CALLS[::-1]), old_rank(2, CALLS)) == []


@pytest.mark.parametrize(
    ("info", "severities"), [({"pg_count": 1}, ["error"]), ({}, ["warning"]), ({"pg_count": 2}, [])]
)
def test_without_group_names_a_subgroup_may_explain_a_difference(check_job, info, severities):
    calls = [CALLS, CALLS[:2] + CALLS[3:], CALLS]
    findings = check_job(*(old_rank(number, calls[number], **info) for number in range(3)))
    assert kinds(findings) == [(1, severity, "ranks-agree") for severity in severities]


def test_a_rank_outside_the_only_group_in_use_is_silent(check_job):
    outside = rank(1, [])
    outside.op()
    calls = [f"{name}@pair" for name in CALLS]
    assert check_job(rank(0, calls), outside, rank(2, calls)) == []


def test_a_rank_that_lost_all_of_its_collectives(check_job):
    silent = rank(1, [])
    silent.op()
    assert [finding[:3] for finding in check_job(rank(0), silent, rank(2))] == [
        (1, "error", "ranks-agree")
    ]


@pytest.mark.parametrize(
    ("folders", "status"), [({"a": [0, 1], "b": [0, 1]}, 0), ({"a": [0], "b": [0]}, 1)]
)
def test_a_folder_with_every_rank_is_a_job_of_its_own(tracevet, tmp_path, folders, status):
    for name, numbers in folders.items():
        (tmp_path / name).mkdir()
        for number in numbers:
            (tmp_path / name / f"{number}.json").write_text(rank(number, world_size=2).text())
    assert tracevet("check", ".").status == status
