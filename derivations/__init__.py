"""Prove or refute the mathematics of regression, for all sizes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derivations.authoring import Derivation, derivation
    from derivations.proving import prove
    from derivations.verdict import Result, Verdict

__all__ = ["Derivation", "Result", "Verdict", "derivation", "prove"]

_HOMES = {
    "Derivation": "authoring",
    "derivation": "authoring",
    "prove": "proving",
    "Result": "verdict",
    "Verdict": "verdict",
}


def __getattr__(name: str) -> Any:
    # On demand, so that `derive --help` does not wait for SymPy.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
