"""Seeded properties of whole checks. tests/unit/reading_test.cpp varies the size of pieces."""

import random

import pytest

from traces import Trace, faulty


@pytest.mark.parametrize("seed", range(8))
def test_the_order_of_events_changes_nothing(check, seed):
    trace = faulty(seed)
    in_order = check(trace, "--examples", 1000)
    assert len(in_order.of("error")) > 8
    random.Random(seed).shuffle(trace.events)
    shuffled = check(trace, "--examples", 1000)
    assert shuffled.gist == in_order.gist
    assert shuffled.json["rules"] == in_order.json["rules"]


@pytest.mark.parametrize("seed", range(3))
def test_the_number_of_threads_changes_nothing(check, seed):
    chance = random.Random(seed)
    text = bytearray(faulty(seed, launches=900).text().encode())
    for _ in range(6):
        text[chance.randrange(500, len(text))] = chance.choice(b'"\\,{}]\xff\n')
    alone = check(bytes(text), "--threads", 1)
    assert "json-syntax" in alone.of("error")
    for threads in (2, 3, 16):
        assert check(bytes(text), "--threads", threads).json == alone.json


def test_numbers_of_every_length_are_read_exactly(check):
    numbers = [
        int("9081726354"[: length % 10] + "1029384756" * (length // 10)) for length in range(1, 19)
    ]
    trace = Trace()
    for number in numbers:
        trace.op(n=number)
    specs = [f"--expect=op arg.n={number} count=1" for number in numbers]
    assert check(trace, *specs).problems == ({}, {})
