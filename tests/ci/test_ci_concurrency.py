"""Which runs and jobs share a concurrency group. act works out the groups' expressions."""

import json
import re

import pytest

from act import load

TAG = "refs/tags/ciflow/rocm/7"


@pytest.fixture
def generate(tracevet, configure):
    def call(text):
        configure(text)
        return load(tracevet("workflow").out)

    return call


@pytest.fixture
def groups(repository, run_workflow):
    """The groups that the workflows or jobs would have in a run for the event."""
    repository.commit()

    def call(holders, name, sha="1", ref="refs/heads/main", number=None):
        payload = {"ref": ref} if number is None else {"pull_request": {"number": number}}
        event = {**repository.event(name, payload), "GITHUB_SHA": sha}
        steps = [{"run": f"echo 'group {each['concurrency']['group']}'"} for each in holders]
        job = {"runs-on": "ubuntu-latest", "steps": steps}
        run = run_workflow(json.dumps({"name": "w", "on": name, "jobs": {"a": job}}), event)
        found = re.findall(r"^group (.*)", run.log, re.MULTILINE)
        assert len(found) == len(holders), run.log
        return found

    return call


def test_no_push_waits_for_another(generate, groups, example):
    workflow = generate(example("rocm-aoti"))
    assert workflow["concurrency"]["cancel-in-progress"] is False

    def group(*event, **details):
        return groups([workflow], *event, **details)[0]

    apart = [group("push", "1"), group("push", "2"), group("workflow_dispatch"), group("schedule")]
    apart += [group("pull_request", number=8), group("pull_request", number=7)]
    assert len(set(apart)) == len(apart)
    assert group("pull_request", "2", number=7) == apart[-1]
    assert group("push", "1", TAG) == group("push", "2", TAG)


def test_a_job_that_cancels_is_not_held_back_by_its_run(generate, groups, example):
    workflow = generate(re.sub("disabled = .*", "", example("rocm-aoti")))
    job = workflow["jobs"]["voxtral-gfx1100"]
    first, newer, other = (
        groups([workflow, job], "pull_request", sha, number=number)
        for sha, number in [("1", 7), ("2", 7), ("1", 8)]
    )
    assert first[0] != newer[0]
    assert first[1] == newer[1] != other[1]
    assert job["concurrency"]["cancel-in-progress"] == "${{ github.event_name == 'pull_request' }}"


def test_jobs_of_one_run_do_not_cancel_each_other(generate, groups):
    jobs = generate("""
        [ci]
        install = false
        on.pull_request = true
        [ci.defaults]
        command = "true"
        concurrency = { group = "gpu", cancel_superseded = true }
        [ci.jobs]
        a = {}
        b = {}
        locked.concurrency = { group = "rig", per_ref = false }""")["jobs"]
    assert len(set(groups([jobs["a"], jobs["b"]], "pull_request", number=7))) == 2
    assert jobs["locked"]["concurrency"] == {"group": "rig", "cancel-in-progress": False}
