"""A seeded sample of `benchmarks/mutants.py` that touches every result."""

from random import Random

import pytest

from benchmarks.mutants import BUDGET, Tally, attack, checked_steps
from derivations import language as lang
from derivations.catalog import RESULTS
from derivations.kernel import rules


def sample(name, wanted):
    rng, tally = Random(name), Tally()
    steps = checked_steps(RESULTS[name].check())
    for step in rng.sample(steps, len(steps)):
        if tally.false.total() < wanted:
            attack(step, 1, BUDGET, rng, tally)
    return steps, tally


@pytest.mark.parametrize("name", RESULTS)
def test_no_false_mutant_is_proved(name):
    steps, tally = sample(name, 2)
    assert not tally.proved
    # A mistake of shapes is no statement, so it has no step.
    assert tally.false or not steps


def test_a_broken_kernel_would_be_noticed(monkeypatch):
    RESULTS["ols-gradient"].check()
    monkeypatch.setattr(rules, "is_zero", lambda poly, shape=lang.SCALAR: len(poly) < 3)
    assert sample("ols-gradient", 2)[1].proved
