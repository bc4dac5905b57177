"""What a step of a calculation achieves, told from its two ends alone.

Whatever the book's step gets rid of must be gone from a learner's line, and whatever it brings in
must be there. Any spelling that manages both does the same job.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from derivations import language as lang
from derivations.language import Expr, Node
from derivations.teach.forms import form, likeness, pieces, size, written_parts

_NOTIONS: dict[type, str] = {
    lang.Derivative: "a derivative",
    lang.Expect: "an expectation",
    lang.Covariance: "a variance",
    lang.Sum: "a sum",
    lang.Norm: "a norm",
    lang.Cases: "cases",
    lang.Max: "a maximum",
    lang.Min: "a minimum",
    lang.Trace: "a trace",
    lang.Det: "a determinant",
    lang.Block: "a block matrix",
}
#: Σxᵢ², ‖x‖² and xᵀx are one idea.
_LENGTHS = {_NOTIONS[lang.Sum], _NOTIONS[lang.Norm]}
_BRACKETS = (lang.Add, lang.Func, lang.Call, lang.Unknown, lang.Hadamard, lang.Fold, *_NOTIONS)
#: A line this many times as long as the book's has wandered off, whatever else it has done.
_LONGEST, _SLACK = 4, 20

#: A symbol, a name or a part, or in words a notion such as "a norm".
Trait = Node | str


class Job(NamedTuple):
    """Traits by their keys."""

    removes: dict[str, Trait]
    brings: dict[str, Trait]


@lru_cache(maxsize=1 << 12)
def vocabulary(node: Node) -> dict[str, Trait]:
    """The symbols, names and notions that are written in `node`."""
    found: dict[str, Trait] = {}
    for part in written_parts(node):
        if isinstance(part, lang.Var) and part in node.free:
            found[part.name] = part
        elif isinstance(part, lang.Call):
            found[part.definition.name] = part
        elif type(part) in _NOTIONS:
            found[_NOTIONS[type(part)]] = _NOTIONS[type(part)]
    return found


def _brackets(expr: Expr) -> dict[str, Trait]:
    """The bracketed sums and the applications inside `expr`."""
    whole = expr if isinstance(expr, lang.Add) else None
    found = pieces(expr).items()
    return {key: part for key, part in found if isinstance(part, _BRACKETS) and part != whole}


def _written_out(node: Any, kept: dict[str, Trait]) -> Any:
    """`node` with the definitions that are not among `kept` replaced by their bodies."""
    if isinstance(node, lang.Call) and node.definition.name not in kept:
        return _written_out(node.unfolded, kept)
    if isinstance(node, lang.Variable | lang.Definition) or not isinstance(node, Node):
        return node
    return type(node)(*(_written_out(arg, kept) for arg in node.args)) if node.children else node


def _spellings(sources: Sequence[Expr], target: Expr) -> list[Expr]:
    """The sources, also with their definitions written out, unless that is the whole step."""
    opened = (_written_out(source, vocabulary(target)) for source in sources)
    return [*sources, *(each for each in opened if form(each) != form(target))]


def job_of(sources: Sequence[Expr], target: Expr) -> Job:
    """The job of getting to `target` from the last of `sources`, having come through the rest."""
    kept = vocabulary(target).keys() | pieces(target).keys()
    kept |= _LENGTHS if kept & _LENGTHS else set()
    removes = {
        key: trait
        for source in _spellings(sources, target)
        for key, trait in (vocabulary(source) | _brackets(source)).items()
        if key not in kept
    }
    had = {key for source in _spellings(sources[-1:], target) for key in vocabulary(source)}
    return Job(removes, {key: trait for key, trait in vocabulary(target).items() if key not in had})


def _has_squared_length(expr: Expr) -> bool:
    products = (part for part in written_parts(expr) if isinstance(part, lang.Mul))
    pairs = (pair for product in products for pair in pairwise(product.args))
    return any(left == right.T and right.shape[1] == lang.ONE for left, right in pairs)


def left_to_do(job: Job, line: Expr) -> Job:
    written = vocabulary(line).keys() | _brackets(line).keys()
    has_length = _NOTIONS[lang.Norm] in written or _has_squared_length(line)
    meant = written | (_LENGTHS if has_length else set())
    return Job(
        {key: trait for key, trait in job.removes.items() if key in written},
        {key: trait for key, trait in job.brings.items() if key not in meant},
    )


def does_job(line: Expr, sources: Sequence[Expr], target: Expr, strict: bool = False) -> bool:
    """Whether `line`, which is equal to `target`, is as far along.

    With `strict`, it must also look more like the target than like anything before it.
    """
    if form(line) == form(target):
        return True
    before = _spellings(sources, target)
    if form(line) in map(form, before) or size(line) > _LONGEST * size(target) + _SLACK:
        return False
    if any(left_to_do(job_of(sources, target), line)):
        return False
    if job_of(sources[-1:], target).removes and not strict:
        return True
    return likeness(line, target) > max(likeness(line, source) for source in before)


def undifferentiated(expr: Expr) -> tuple[int, int]:
    """How many definitions, and how much in all, still stand under a derivative."""
    bodies = [part.body for part in written_parts(expr) if isinstance(part, lang.Derivative)]
    calls = [part for body in bodies for part in written_parts(body) if isinstance(part, lang.Call)]
    return sum(bool(call.arguments) for call in calls), sum(map(size, bodies))
