"""`derivations.prove` beside Math-Verify and SymPy's `parse_latex` + `simplify`, claim by claim.

Needs `pip install math-verify antlr4-python3-runtime==4.11.1`. Neither peer takes givens.
"""

from __future__ import annotations

import json
import logging
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import math_verify
import sympy
from math_verify.errors import TimeoutException
from math_verify.utils import timeout
from sympy.parsing.latex import parse_latex
from timing import IMPORT_SYMPY, median, run

import derivations

FIELD = Path(__file__).parents[1] / "tests" / "claims" / "field.jsonl"
PEER_SECONDS = 5


def verdict(claim: str, given: list[str]) -> bool:
    return derivations.prove(claim, given).verdict == "proved"


def report(claim: str, given: list[str]) -> bool:
    return str(derivations.prove(claim, given)).startswith("proved")


@timeout(PEER_SECONDS)
def by_sympy(claim: str, given: list[str]) -> bool:
    relation = parse_latex(claim)
    if isinstance(relation, sympy.Eq):
        return sympy.simplify(relation.lhs - relation.rhs) == 0
    return sympy.simplify(relation) is sympy.true


def by_math_verify(claim: str, given: list[str]) -> bool:
    left, _, right = claim.partition(" = ")
    return bool(right) and math_verify.verify(*(math_verify.parse(f"${s}$") for s in (left, right)))


def timed(tool: Callable[[str, list[str]], bool], case: dict) -> tuple[float, bool]:
    start = time.process_time()
    try:
        accepted = tool(case["claim"], case["given"])
    except (Exception, TimeoutException):
        if tool in (verdict, report):
            raise
        accepted = False
    return time.process_time() - start, accepted


def main() -> None:
    """With --report, the time includes the search for repairs and the printed explanation."""
    logging.disable()
    warnings.simplefilter("ignore")
    cases = [json.loads(line) for line in FIELD.read_text("utf-8").splitlines()]
    ours = report if "--report" in sys.argv else verdict
    tools = {"derivations": ours, "SymPy": by_sympy, "Math-Verify": by_math_verify}
    for tool in tools.values():
        timed(tool, {"claim": "(a + 1)^2 = a^2 + 2a + 1", "given": []})
    results = [{name: timed(tool, case) for name, tool in tools.items()} for case in cases]
    truths = [case["truth"] for case in cases]
    for name in tools:
        seconds, accepted = zip(*(result[name] for result in results), strict=True)
        right = sum(a and truth for a, truth in zip(accepted, truths, strict=True))
        print(
            f"{name:12} median {1e3 * statistics.median(seconds):5.1f} ms,"
            f" slowest {max(seconds):.2f} s;"
            f" accepted {right} of {sum(truths)} true and {sum(accepted) - right} false"
        )
    sympy_import = median([run(IMPORT_SYMPY) for _ in range(5)])
    print(f"import sympy {sympy_import.cpu_seconds:.2f} s (all times are CPU time)")


if __name__ == "__main__":
    main()
