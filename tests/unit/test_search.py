"""The bisect search, against simulated histories."""

import itertools
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matrix.runs.bisect.search import Search

stretches = st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 50)), min_size=1, max_size=6)
histories = stretches.map(lambda parts: [label for label, length in parts for _ in range(length)])
positions = st.sets(st.integers(0, 139), max_size=12)


def search(history, *, unjudged=(), cached=(), required=(), everything=False):
    runs = Counter()

    def run(chosen):
        runs.update(chosen)
        return [None if position in unjudged else history[position] for position in chosen]

    found = Search(len(history), run, {position for position in cached if position < len(history)}, required)
    found.finish(everything=everything)
    return found, runs


@given(st.integers(1, 139), st.sets(st.integers(0, 139)) | st.just(set()))
def test_one_boundary_among_140_costs_at_most_16_downloads(boundary, cached):
    found, runs = search(["a"] * boundary + ["b"] * (140 - boundary), cached=cached)
    assert found.boundaries() == [(boundary - 1, boundary)]
    assert len(runs.keys() - cached) <= 16


@given(histories, positions, positions)
def test_every_reported_boundary_is_true_and_was_repeated(history, unjudged, cached):
    found, runs = search(history, unjudged=unjudged, cached=cached)
    for before, after in found.boundaries():
        assert (found.outcomes[before], found.outcomes[after]) == (history[before], history[after])
        assert runs[before] == runs[after] == 3
        assert after - before == 1 or {before + 1, after - 1} <= unjudged
    assert max(runs.values()) <= 3


def test_a_required_release_is_run_though_both_sides_agree():
    found, _ = search(["a"] * 71 + ["b"] + ["a"] * 68, required={71})
    assert found.boundaries() == [(70, 71), (71, 72)]


@pytest.mark.parametrize("rate", [0.3, 0.7, 0.9])
def test_an_intermittent_bug_seldom_gives_a_false_boundary(rate):
    dice, wrong = random.Random(1), 0
    for _ in range(1000):
        first_bad = dice.randrange(1, 140)

        def run(chosen, first_bad=first_bad):
            return ["fail" if position >= first_bad and dice.random() < rate else "pass" for position in chosen]

        found = Search(140, run)
        found.finish()
        wrong += bool(set(found.boundaries()) - {(first_bad - 1, first_bad)})
    assert wrong < (50 if rate == 0.7 else 150)


@given(st.lists(st.integers(17, 40), min_size=2, max_size=3))
def test_bugs_that_come_and_go_are_found_even_with_equal_ends(lengths):
    history = [label for label, length in zip("aba", lengths, strict=False) for _ in range(length)]
    found, _ = search(history)
    assert [after for _, after in found.boundaries()] == list(itertools.accumulate(lengths[:-1]))


@given(histories)
def test_running_everything_finds_every_boundary(history):
    found, _ = search(history, everything=True)
    assert found.boundaries() == [
        (a, b) for a, b in itertools.pairwise(range(len(history))) if history[a] != history[b]
    ]


def test_a_long_stretch_that_cannot_be_judged_is_not_walked():
    found, runs = search(["a"] * 70 + ["b"] * 70, unjudged=range(30, 110))
    assert found.boundaries() == [(29, 110)]
    assert len(runs) <= 24


def test_cached_releases_are_preferred():
    cached = set(range(0, 140, 3))
    _, runs = search(["a"] * 50 + ["b"] * 90, cached=cached)
    assert len(runs.keys() - cached) <= 3
