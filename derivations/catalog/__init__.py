"""The mathematics of least squares, ridge, lasso and elastic net, one module a chapter."""

from dataclasses import dataclass
from types import ModuleType

from derivations.authoring import Theorem
from derivations.catalog import ridge


@dataclass(frozen=True)
class Chapter:
    title: str
    introduction: str
    theorems: tuple[Theorem, ...]


def _chapter(title: str, introduction: str, *modules: ModuleType) -> Chapter:
    theorems = (
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, Theorem) and value.body.__module__ == module.__name__
    )
    return Chapter(title, introduction, tuple(theorems))


CHAPTERS = (_chapter("Ridge", "Ridge.", ridge),)
RESULTS = {theorem.id: theorem for chapter in CHAPTERS for theorem in chapter.theorems}
