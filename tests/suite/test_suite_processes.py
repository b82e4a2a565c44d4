"""Time limits, signals, forks, jobs, shards and ranks: no process is left, and no case is lost."""

import json
import os
import signal

import pytest

FAMILY = """
leave_pid("child", subprocess.Popen(["sleep", "600"]).pid)
if os.getenv("STRAY"):
    leave_pid("stray", subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
    signal.signal(number, signal.SIG_IGN)
leave_pid("server", torch.imported_by)
leave_pid("worker")
"""
APART = {"TORCHELASTIC_RUN_ID": "7", "WORLD_SIZE": "3", "LOCAL_RANK": "0", "LOCAL_WORLD_SIZE": "1"}
EITHER_WAY = pytest.mark.parametrize("how", [[], ["--no-fork"]], ids=["forked", "fresh"])


def test_a_hang_is_ended_from_outside_and_shows_where_it_was(project):
    project.scenario("my-hang", FAMILY + "tries(); time.sleep(600)", time_limit=4)

    done = project.run("my-hang", "my-pass")

    assert (done.status, done.statuses) == (1, {"my-hang": "timeout", "my-pass": "pass"})
    assert "my_hang.py" in done.results["my-hang"]["detail"]
    assert project.tries("my-hang") == 1
    project.assert_gone("worker", "child")


def test_a_scenario_that_passes_leaves_no_process(project):
    project.environment["STRAY"] = "1"
    project.scenario("my-family", FAMILY + "assert os.getpgid(0) == os.getpid(); record(rig)")

    assert project.run("my-family").statuses == {"my-family": "pass"}
    project.assert_gone("worker", "child", "stray", "server")


@EITHER_WAY
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_stopping_tracevet_leaves_no_process(project, stop, how):
    project.scenario("my-wait", FAMILY + "time.sleep(600)")
    temporary = project.folder / "tmp"
    temporary.mkdir()
    # Killed outright, it can follow no process out of its group, and remove no file.
    is_caught = stop != signal.SIGKILL

    with project.start("my-*", *how, TMPDIR=str(temporary), STRAY="1" * is_caught) as run:
        project.pid("worker")
        run.send_signal(stop)
        assert run.wait(120) == -stop

    project.assert_gone("worker", "child", "server", *["stray"] * is_caught)
    assert bool(list(temporary.iterdir())) != is_caught
    saved = json.loads((project.folder / "tracevet-out/results.json").read_text())
    assert (saved["complete"], [each["status"] for each in saved["results"]]) == (False, ["pass"])


@pytest.mark.parametrize(
    ("backend", "options", "fresh", "is_forked"),
    [
        ("cpu", [], False, True),
        ("cpu", [], True, False),
        ("cpu", ["--no-fork"], False, False),
        ("rocm", [], False, False),
    ],
)
def test_a_worker_is_forked_only_where_that_is_safe(project, backend, options, fresh, is_forked):
    project.fit("rocm")
    project.scenario(
        "my-origin",
        f"""
        assert (torch.imported_by != os.getpid()) is {is_forked}
        assert os.environ["PYTORCH_TEST_WITH_ROCM"] == {"1" if backend == "rocm" else ""!r}
        assert os.environ["TRACEVET_FAULT"] == ""
        record(rig)
        """,
        fresh=fresh,
    )
    project.environment["TRACEVET_FAULT"] = "lost-kernels"

    assert project.run("my-origin", *options, backend=backend).statuses == {"my-origin": "pass"}


def test_forked_workers_share_no_state_and_outlive_their_server(project):
    check = "assert not hasattr(torch, 'mark'); torch.mark = 1; record(rig)"
    project.scenario("my-a", check)
    project.scenario("my-b", check + "; os.kill(torch.imported_by, signal.SIGKILL)")

    assert project.run("my-*").statuses == dict.fromkeys(["my-a", "my-b", "my-pass"], "pass")


def test_jobs_run_at_once_and_results_keep_their_order(project):
    project.scenario("my-a", "while not Path('go').exists(): time.sleep(0.01)\nrecord(rig)")
    project.scenario("my-z", "Path('go').touch(); record(rig)")

    done = project.run("my-*", "--jobs", "2")

    assert list(done.statuses.items()) == [("my-a", "pass"), ("my-pass", "pass"), ("my-z", "pass")]


def test_shards_run_each_scenario_once(project):
    names = ["my-a", "my-b", "my-c", "my-d"]
    for name in names:
        project.scenario(name, "record(rig)")

    shards = [project.run("my-*", "--shard", f"{i}/3", "--out", f"out/{i}") for i in (1, 2, 3)]

    assert sorted(name for shard in shards for name in shard.statuses) == [*names, "my-pass"]
    assert project("report", "out").status == 0
    assert project("report", "out/1", "out/2").status == 1
    assert project.judge("out/2").statuses == shards[1].statuses


@pytest.mark.parametrize(
    ("death", "status", "reason"),
    [
        ("os.abort()", "crash", "rank 1 was killed by signal 6"),
        ("raise ValueError('mine')", "broken", "rank 1: ValueError: mine"),
    ],
)
def test_one_dead_rank_ends_the_others(project, death, status, reason):
    project.scenario(
        "my-ranks",
        f"""
        if rig.rank != 1:
            leave_pid(f"rank{{rig.rank}}")
            (rig.scratch / str(rig.rank)).touch()
            time.sleep(600)
        while len(list(rig.scratch.iterdir())) < 2:
            time.sleep(0.01)
        {death}
        """,
        ranks=3,
        time_limit=600,
    )

    result = project.run("my-ranks").results["my-ranks"]

    assert result["status"] == status
    assert reason in result["reason"]
    project.assert_gone("rank0", "rank2")


def test_ranks_need_a_device_each(project):
    project.fit("cuda", devices=1)
    project.scenario("my-pair", "record(rig)", ranks=2)

    result = project.run("my-pair", backend="cuda").results["my-pair"]

    assert result["status"] == "unsupported"
    assert "2 needed, 1 visible" in result["reason"]


def test_ranks_on_several_machines_take_orders_from_the_first(project):
    """Each tracevet is given what torchrun would give it, with one rank a machine."""
    project.scenario(
        "my-a-crash", "os.abort() if rig.rank == 2 else time.sleep(600)", ranks=2, time_limit=600
    )
    project.scenario(
        "my-b-job",
        """
        assert (rig.world_size, rig.local_rank, str(rig.rank)) == (3, 0, os.environ["RANK"])
        assert os.getenv("GLOO_SOCKET_IFNAME") != "lo"
        record(rig)
        """,
        ranks=2,
    )
    job = APART | {"GLOO_SOCKET_IFNAME": os.devnull}

    ranks = [project.start("my-?-*", "--format", "json", **job, RANK=rank) for rank in "210"]
    outputs = [rank.communicate(timeout=300)[0] for rank in ranks]

    assert [rank.returncode for rank in ranks] == [0, 0, 1]
    assert outputs[:2] == [b"", b""]
    crash, passed = json.loads(outputs[2])["results"]
    assert (crash["status"], crash["reason"][:6]) == ("crash", "rank 2")
    assert (passed["status"], len(passed["traces"])) == ("pass", 3)


def test_each_machine_of_a_job_must_be_the_right_one(project):
    project.fit("rocm")
    project.environment |= APART | {"RANK": "2"}

    assert project.run("--expect-arch", "gfx942", backend="rocm").refused("wrong machine")
    assert project.run(backend="cuda").refused("cuda back end is not available")
