"""Small edits of a claim, and the ones that turn a refuted claim into a proved one."""

from derivations.repair.changes import Kind
from derivations.repair.editing import Edit, edits
from derivations.repair.finding import find_repairs

__all__ = ["Edit", "Kind", "edits", "find_repairs"]
