"""The LaTeX reader: tokens, then syntax, then statements whose shapes fit."""

from derivations.latex.claims import Reading, read_claim, read_expression, read_in
from derivations.latex.errors import Ambiguous, Unread
from derivations.latex.scope import Scope

__all__ = ["Ambiguous", "Reading", "Scope", "Unread", "read_claim", "read_expression", "read_in"]
