"""Hypothesis strategies for regression problems, and a check for anyone's solver."""

from solvers.testing.check import SolverFailure, check_solver
from solvers.testing.strategies import KINDS, Problem, datasets, problems, ties

__all__ = ["KINDS", "Problem", "SolverFailure", "check_solver", "datasets", "problems", "ties"]
