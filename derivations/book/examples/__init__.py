"""A small worked example for each result of the catalogue, computed by the solvers."""

from derivations.book.examples import elastic_net, lasso, least_squares, ridge
from derivations.book.examples.wording import EXAMPLES

__all__ = ["EXAMPLES", "elastic_net", "lasso", "least_squares", "ridge"]
