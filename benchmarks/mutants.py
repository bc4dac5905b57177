"""Break every step of the catalogue, and see that the prover, asked alone, proves none of it.

    python benchmarks/mutants.py [--per-step N] [--budget STEPS] [ID...]

A mutant is a step with one small edit, or with one assumption dropped. It counts as false only
if the evaluator finds a counterexample.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from derivations.authoring.record import Checked, Step
from derivations.catalog import RESULTS
from derivations.evaluate import Effort, examine
from derivations.language import Formula
from derivations.proving import find_proof
from derivations.repair import edits
from derivations.tactics import Context
from derivations.verdict import Verdict

DROPPED, MISTAKE = "dropped assumption", "catalogued mistake"
BUDGET = 100
#: For each false mutant wanted, how many candidates the evaluator may look at.
TRIES = 4


class Mutant(NamedTuple):
    kind: str
    claim: Formula
    assumed: tuple[Formula, ...]
    #: Each set of facts to offer the prover. All of them follow from `assumed`.
    contexts: tuple[tuple[Formula, ...], ...]


@dataclass
class Tally:
    false: Counter[str] = field(default_factory=Counter)
    proved: list[Mutant] = field(default_factory=list)
    steps: int = 0
    steps_mutated: int = 0
    #: The steps that the prover finds, unmutated, with the same facts and budget.
    steps_proved: int = 0


def proves(claim: Formula, facts: Sequence[Formula], budget: int) -> bool:
    # The search usually asks the evaluator which subgoals are hopeless.
    with patch.object(Context, "plausible", lambda *_: True):
        return find_proof(claim, facts, budget) is not None


def mutants(step: Step, rng: Random) -> Iterator[Mutant]:
    """In random order, one of each kind in turn."""
    kinds: dict[str, list[Mutant]] = defaultdict(list)
    # The true step is offered too, in case the kernel takes one for the other.
    true = step.result.verdict == Verdict.PROVED
    contexts = (step.known, (*step.assumed, step.statement)) if true else (step.known,)
    for edit in edits(step.statement):
        kinds[edit.kind].append(Mutant(edit.kind, edit.formula, step.assumed, contexts))
    for dropped in step.assumed:
        rest = tuple(each for each in step.assumed if each != dropped)
        kinds[DROPPED].append(Mutant(DROPPED, step.statement, rest, (rest,)))
    if step.result.verdict == Verdict.REFUTED:
        yield Mutant(MISTAKE, step.statement, step.assumed, contexts)
    groups = [rng.sample(group, len(group)) for group in kinds.values()]
    rng.shuffle(groups)
    yield from (mutant for turn in zip_longest(*groups) for mutant in turn if mutant)


def is_false(mutant: Mutant) -> bool:
    if mutant.kind == MISTAKE:
        return True
    finding = examine(mutant.claim, mutant.assumed, Effort.QUICK, shrink=False, steps=60_000)
    return finding.counterexample is not None


def checked_steps(result: Checked) -> list[Step]:
    return [step for step in result.walk() if step.result.verdict != Verdict.ASSUMED]


def attack(step: Step, count: int, budget: int, rng: Random, tally: Tally) -> None:
    candidates = islice(mutants(step, rng), TRIES * count)
    false = list(islice(filter(is_false, candidates), count))
    for mutant in false:
        tally.false[mutant.kind] += 1
        if any(proves(mutant.claim, facts, budget) for facts in mutant.contexts):
            tally.proved.append(mutant)
    if step.result.verdict == Verdict.PROVED:
        tally.steps += 1
        tally.steps_mutated += bool(false)
        tally.steps_proved += proves(step.statement, step.known, budget)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ids", nargs="*", metavar="ID", help="the results to mutate (default: all)")
    parser.add_argument("--per-step", type=int, default=3, help="false mutants for each step")
    parser.add_argument("--budget", type=int, default=BUDGET, help="search steps for each proof")
    options = parser.parse_args()
    if unknown := [name for name in options.ids if name not in RESULTS]:
        parser.error(f"there is no result {unknown[0]}")
    tally = Tally()
    for name in options.ids or RESULTS:
        rng = Random(name)
        for step in checked_steps(RESULTS[name].check()):
            attack(step, options.per_step, options.budget, rng, tally)
        print(f"{name}: {tally.false.total()} so far", file=sys.stderr, flush=True)
    for kind, count in tally.false.most_common():
        print(f"{kind:20} {count:5}")
    print(f"false mutants: {tally.false.total()}, of which proved: {len(tally.proved)}")
    print(f"proved steps: {tally.steps}, of which with a false mutant: {tally.steps_mutated}")
    print(f"unmutated steps proved within {options.budget} search steps: {tally.steps_proved}")
    for mutant in tally.proved:
        print(f"PROVED: {mutant.claim}, given {mutant.assumed}")
    return 1 if tally.proved else 0


if __name__ == "__main__":
    sys.exit(main())
