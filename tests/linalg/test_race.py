"""How tuning picks a winner. The times are fakes, as no device can be made to give them."""

import itertools

from rocbind.linalg.tuning import race


def winner(times, drift=1.0, progress=lambda done, total: None):
    slowdown = (drift**step for step in itertools.count())
    return race(dict(enumerate(times)), lambda time, repeats: time * next(slowdown), progress)


def test_the_fastest_wins():
    assert winner([1.0, 2.0, 1.5, 3.0, 0.9, 0.5, 1.1]) == 5


def test_the_heuristics_choice_keeps_a_near_tie():
    assert winner([1.0, 0.995]) == 0


def test_a_device_that_slows_down_does_not_favour_the_first():
    assert winner([1.0, 1.2, 1.1, 0.9], drift=1.02) == 3


def test_progress_counts_up_to_its_total():
    reports = []
    winner([1.0] * 6, progress=lambda *report: reports.append(report))
    assert reports == [(done, len(reports)) for done in range(1, len(reports) + 1)]
