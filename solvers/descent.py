"""The lasso and elastic-net driver: solve on a working set, then check every other column."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from solvers.certificates import quick_measures, reach
from solvers.design import Design
from solvers.objective import EPS, Array, Indices
from solvers.working_set import WorkingSet

# Penalties whose KKT conditions are checked in one matrix product.
BLOCK = 8
FIRST_COLUMNS = 32


def wants_all_columns(design: Design, fits: int) -> bool:
    """Is the whole Gram matrix cheaper than finding out which columns matter?"""
    if design.width <= FIRST_COLUMNS or design.has_gram:
        return True
    return fits >= BLOCK and design.width <= min(1000, design.entries // design.width // 2)


def _strongest(design: Design, excess: Array, count: int) -> Indices:
    """Up to `count` columns with positive excess, those that promise most first."""
    index = np.flatnonzero(excess > 0)
    index = index[design.norms[index] > 0]
    if len(index) > count:
        promise = excess[index] / design.norms[index]
        index = np.sort(index[np.argpartition(-promise, count)[:count]])
    return index


def descend(
    design: Design,
    l1: Array,
    l2: Array,
    target: float,
    max_iter: int,
    start: Array | None,
    coefs: Array,
    measures: Array,
    advance: Callable[[int], None],
) -> None:
    """Fill `coefs` and `measures` for the falling penalties `l1` > 0 and `l2`."""
    working = WorkingSet(design, wants_all_columns(design, len(l1)))
    if start is not None:
        start = start * (design.norms > 0)
        if not working.complete and start.any():
            working.add(np.flatnonzero(start))
        working.w[:] = start[working.index]
    pull = np.abs(design.xy)
    done = 0
    while done < len(l1):
        stop = len(l1)
        if not working.complete:
            stop = done + int(np.sum(l1[done : done + BLOCK] >= 0.6 * l1[done]))
            excess = pull - l1[stop - 1]
            excess[working.index] = 0.0
            room = max(FIRST_COLUMNS, int(np.count_nonzero(working.w)))
            if len(new := _strongest(design, excess, room)):
                working.add(new)
        rows = working.solve(l1[done:stop], l2[done:stop], 0.5 * target, max_iter)
        passed = len(rows)
        if not working.complete:
            outside = np.abs(design.correlate(working.residuals(rows)))
            rounding = 2 * (design.rounding + len(working.index) * EPS)
            outside += rounding * reach(design, working.index, rows).max() * design.raw_norms
            outside[:, working.index] = 0.0
            outside[:, design.norms == 0] = 0.0
            failed = np.flatnonzero(outside.max(axis=1) > l1[done:stop])
            if len(failed):
                passed = int(failed[0])
                working.w[:] = rows[passed]
            pull = outside[min(passed, len(rows) - 1) :].max(axis=0)
        if passed:
            block, rows = slice(done, done + passed), rows[:passed]
            coefs[block, working.index] = rows
            measures[block] = quick_measures(
                design, working.index, rows, *working.evaluate(rows), l1[block], l2[block]
            )
            done += passed
            advance(passed)
