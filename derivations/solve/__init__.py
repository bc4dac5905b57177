"""A checked derivation for any objective: its derivatives, its optima, and code for them."""

from derivations.solve.problem import SolveError
from derivations.solve.solution import Formulas, Outcome, Solution
from derivations.solve.solving import solve

__all__ = ["Formulas", "Outcome", "Solution", "SolveError", "solve"]
