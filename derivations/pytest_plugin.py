"""Under pytest, each derivation that a test file defines is a test named by its id."""

from __future__ import annotations

import sys
from typing import Any

import pytest


class DerivationItem(pytest.Item):
    def __init__(self, *, theorem: Any, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.theorem = theorem

    def runtest(self) -> None:
        self.theorem.verify()

    def repr_failure(self, excinfo: Any, style: Any = None) -> Any:
        if excinfo.errisinstance(AssertionError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, self.theorem.body.__code__.co_firstlineno - 1, self.name


def pytest_pycollect_makeitem(collector: Any, obj: object) -> DerivationItem | None:
    # Every pytest run loads this plugin, so it must not import the engine itself.
    authoring = sys.modules.get("derivations.authoring")
    if authoring and isinstance(obj, authoring.Theorem):
        theorem: Any = obj
        if theorem.body.__module__ == collector.module.__name__:
            return DerivationItem.from_parent(collector, name=theorem.id, theorem=theorem)
    return None
