"""The trusted core: a normal form, rules of inference and a list of axioms."""

from derivations.kernel.atoms import Unsupported
from derivations.kernel.axioms import AXIOMS
from derivations.kernel.rules import (
    Multiple,
    Proof,
    algebra,
    arithmetic,
    assume,
    axiom,
    choose,
    conjoin,
    conjunct,
    cut,
    deduce,
    detach,
    fold,
    generalise,
    instantiate,
    rewrite,
    specialise,
    unfold,
    witness,
)

__all__ = [
    "AXIOMS",
    "Multiple",
    "Proof",
    "Unsupported",
    "algebra",
    "arithmetic",
    "assume",
    "axiom",
    "choose",
    "conjoin",
    "conjunct",
    "cut",
    "deduce",
    "detach",
    "fold",
    "generalise",
    "instantiate",
    "rewrite",
    "specialise",
    "unfold",
    "witness",
]
