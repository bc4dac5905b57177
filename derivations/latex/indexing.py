"""Subscripts: which are part of a name, and whether the rest pick an entry, a row or a column."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.language import (
    ONE,
    Column,
    Delta,
    Entry,
    Expr,
    Identity,
    Index,
    Max,
    Num,
    Ones,
    Row,
    Size,
    Unit,
    Zero,
    describe_shape,
    integer_terms,
    named,
)
from derivations.language.expressions import tidy_integer
from derivations.latex import guessing, naming
from derivations.latex.errors import Ambiguous, Misfit
from derivations.latex.evidence import sampled
from derivations.latex.reader import Reader, reads
from derivations.latex.scope import Rule
from derivations.latex.syntax import Name, Tree, number, symbol, unbracketed
from derivations.latex.unparse import shown

_LINES = {"member": "row {} of {}, as a column", "column": "column {} of {}", "row": "row {} of {}"}


def rank_of(expr: Expr) -> int:
    return sum(size != ONE for size in expr.shape)


def index_value(reader: Reader, tree: Tree) -> Expr:
    """A subscript as a whole number; a letter that means nothing else is a free index."""
    fresh = {
        name: naming.free_index(reader, name)
        for name in tree.free
        if not naming.is_known(reader, name) and not naming.is_size(reader, name)
    }
    if reader.lenient:
        fresh |= {
            name: naming.free_index(reader, name)
            for name in tree.free
            if name not in reader.locals and not naming.is_size(reader, name)
        }
    with reader.binding(dict(fresh)):
        found = reader.read(tree)
    if integer_terms(found) is None:
        raise Misfit(f"{found} cannot be an index")
    return found


def position(reader: Reader, tree: Tree, size: Expr) -> Expr:
    """The place on an axis of `size` entries. An open size and an open range settle each other."""
    place, sizes = index_value(reader, tree), reader.sizes
    terms = {atom: n for atom, n in (integer_terms(place) or {}).items() if n}
    indices = [atom for atom in terms if isinstance(atom, Index)]
    if len(indices) == 1 and terms[indices[0]] == 1:
        index, shift = indices[0], terms.get(ONE, 0)
        from_zero = index.low == ONE and shift == -1 and tree.is_letter
        if from_zero or (index.low == Num(0) and not shift):
            top = tidy_integer(index.high + int(not from_zero))
            if sizes.agree(top, size):
                sizes.count_from_zero(top)
                reader.note(f"entries that are counted from 0 are numbered from 1 to {top}")
        else:
            _cover(reader, _top(index), size)
    elif isinstance(place, Size) and sizes.is_open(size):
        sizes.agree(place, size)
    if sizes.now(size) in sizes.from_zero and (not indices or _is_ranged(reader, tree, indices[0])):
        return tidy_integer(place + 1)
    return place


def _is_ranged(reader: Reader, tree: Tree, index: Index) -> bool:
    return (
        bool(tree.free & reader.locals.keys())
        and all(reader.sizes.now(size) != index.high for _, size in reader.unranged)
        and not (
            index.low == ONE
            and index.high in reader.sizes.from_zero
            and reader.locals.get(tree.name) == index
        )
    )


def _top(index: Index) -> Expr:
    """The largest size that the range of `index` leads to: that of i, for j up to i - 1."""
    terms = integer_terms(index.high) or {}
    outer = [atom for atom, n in terms.items() if isinstance(atom, Index) and n > 0]
    if outer:
        return _top(outer[0])
    rising = [n * atom for atom, n in terms.items() if n > 0]
    return tidy_integer(sum(rising[1:], rising[0])) if rising else ONE


def _cover(reader: Reader, top: Expr, size: Expr) -> None:
    if reader.sizes.agree(top, size) or not reader.lenient:
        return
    if isinstance(top, Size) and isinstance(size, Size):
        reader.doubt(f"a sum up to {top} picks from {size} entries")
        reader.sizes.agree(top, size, merge=True)


def holder(reader: Reader, name: Name, rank: int) -> Expr:
    """The vector or matrix whose entries are written with `name`: x_ij is an entry of X."""
    twins = name.twins(capitals=rank == 2)
    if reader.lenient and rank == 1 and name.letter in ("y", "Y"):
        twins += name._replace(letter=name.letter.swapcase()).twins()
    seen = [twin for twin in twins if twin in reader.evidence.bare and twin.letter != "I"]
    for twin in [twin for twin in twins if naming.is_known(reader, twin)] + seen:
        rule = reader.scope.rules.get(twin)
        if rule and rule.indices and len(rule.indices) != rank:
            continue
        if (
            reader.lenient
            and rule
            and twin.letter != name.letter
            and twin not in seen
            and not rule.indices
        ):
            continue
        if rank_of(found := naming.value(reader, twin)) == rank:
            return found
    if rank == 1:
        return guessing.of_kind(reader, name.plain, "vector")
    whole = (name.capital() if len(name.letter) == 1 else name).plain
    found = guessing.of_kind(reader, whole, "matrix")
    for twin in name.twins():
        if (fact := reader.scope.members.get(twin)) and len(fact.parts) == 1:
            by_column = reader.chosen.get(("line", twin)) and _line(reader, twin, None) == "column"
            reader.sizes.agree(found.shape[not by_column], naming.shape_of(reader, fact)[0])
    return found


def _holds(reader: Reader, name: Name, rank: int) -> bool:
    """Whether an array of this rank is known or in use under this name."""
    scope = reader.scope
    if rank == 2 and any(
        len(use) == 2 and all(part.is_letter and part.name.letter in "ijklmn" for part in use)
        for use in reader.evidence.scripts.get(name.plain, ())
    ):
        return True
    for twin in name.twins(capitals=rank == 2):
        if found := [table[twin] for table in (reader.locals, scope.objects) if twin in table]:
            if isinstance(found[0], Expr) and rank_of(found[0]) == rank:
                return True
        elif twin in scope.shapes:
            if len([part for part in scope.shapes[twin].parts if part.text != "1"]) == rank:
                return True
        elif twin in scope.rules and scope.rules[twin].indices:
            if len(scope.rules[twin].indices) == rank:
                return True
        elif twin in scope.rules or twin in reader.evidence.bare:
            if guessing.is_array(reader, twin) and twin.is_capital == (rank == 2):
                return True
    return False


def _is_index(reader: Reader, tree: Tree, part: Tree) -> bool:
    if part.kind in ("label", "number") or not part.free:
        return part.kind == "all"
    if any(
        isinstance(reader.locals.get(name), Expr) and _counts(reader.locals[name])
        for name in part.free
    ):
        return True
    if any(naming.is_free_index(reader, name) for name in part.free):
        declared = part.free & (reader.scope.ranges.keys() | reader.evidence.summed.keys())
        steps = part.free & reader.evidence.counters and not declared
        return not steps
    if any(isinstance(reader.scope.objects.get(name), Index) for name in part.free):
        return True
    # x_n and v_ab are entries only if there is an array for them to be entries of.
    free = all(
        naming.is_size(reader, name) or not naming.is_known(reader, name) for name in part.free
    )
    letters = all(len(name.letter) == 1 and not name.font for name in part.free)
    lower = part not in tree.parts[: len(tree.text)]
    valued = reader.evidence.uncalled | reader.evidence.counters
    unused = all(naming.is_size(reader, name) for name in part.free & valued)
    return free and letters and lower and unused and _holds(reader, tree.name, len(tree.parts))


def _counts(expr: Expr) -> bool:
    return integer_terms(expr) is not None


def _indices(reader: Reader, tree: Tree) -> list[int]:
    """The positions of the scripts that pick, as opposed to those that name."""
    picks = [k for k, part in enumerate(tree.parts) if _is_index(reader, tree, part)]
    above = len(tree.text)
    numbers = [k for k, part in enumerate(tree.parts) if part.kind == "number" and k >= above]
    if not numbers or len(picks) + len(numbers) > 2:
        return picks
    if any(tree[k].text == "0" for k in numbers) and not reader.sizes.from_zero:
        return picks
    if picks:
        return (
            sorted(picks + numbers)
            if _holds(reader, tree.name, 2) or len(numbers) + len(picks) == len(tree.parts)
            else picks
        )
    lined = (
        any(part.is_letter for use in reader.evidence.scripts[tree.name] for part in use)
        if tree.name in reader.evidence.scripts
        else False
    )
    held = _holds(reader, tree.name, len(numbers)) or lined
    if not held or (tree.name.font == "bold" and not lined and not tree.name.is_capital):
        return []
    declared = not reader.lenient and any(map(reader.scope.knows, tree.name.twins()))
    options = ("entry",) if declared else ("entry", "name")
    return (
        numbers
        if reader.choose(("numbered", tree.name), options, 1 + reader.lenient) == "entry"
        else []
    )


@reads("symbol")
def read_symbol(reader: Reader, tree: Tree) -> Expr:
    name, literal = tree.name, tree.literal
    if not tree.parts:
        return naming.value(reader, name, tree)
    bound = any(name in reader.locals and _counts(reader.locals[name]) for name in tree.free)
    if (
        literal in reader.locals
        or literal in reader.scope.objects
        or (reader.scope.knows(literal) and not bound)
    ):
        return naming.value(reader, literal)
    if (special := _special(reader, tree)) is not None:
        return special
    digits = len(tree.parts) > 1 and not tree.text and literal.lower.isdigit()
    if digits and literal.lower[0] != "0" and _holds(reader, name, 1):
        if not _holds(reader, name, 2):
            tree = tree.having([number(int(literal.lower))])
    picks = _indices(reader, tree)
    if not picks and _is_power(reader, tree):
        return reader.read(Tree("power", [symbol(name), tree[0]]))
    name = tree.labelled([k for k in range(len(tree.parts)) if k not in picks])
    if not picks:
        return naming.value(reader, name)
    return _picked(reader, tree, name, [tree[k] for k in picks])


def _is_power(reader: Reader, tree: Tree) -> bool:
    """x^{(2)} is a name, but beside a plain number x it may be a power."""
    name = tree.name
    if reader.lenient or len(tree.parts) != len(tree.text) or tree[0].kind == "label":
        return False
    if name == Name("e"):
        return not naming.is_known(reader, name)
    if name not in reader.evidence.bare or guessing.is_array(reader, name):
        return False
    return reader.choose(("bracketed", name), ("name", "power"), 2) == "power"


def _special(reader: Reader, tree: Tree) -> Expr | None:
    """I_n, 1_n, Kronecker's delta and the unit vectors, unless the letter is in other use."""
    name, parts = tree.name, tree.parts
    condition = unbracketed(parts[0])
    if name.letter in ("1", "I") and len(parts) == 1 and condition.kind == "chain":
        from derivations.latex.calls import indicator

        return indicator(reader, condition)
    if (
        name.accents
        or name.upper
        or tree.text
        or any(naming.is_known(reader, t) for t in name.twins())
    ):
        return None
    if (
        name.letter in "I10"
        and all(part.free <= reader.evidence.sizes for part in parts)
        and not (tree.free & reader.locals.keys())
        and not any(naming.is_free_index(reader, each) for each in tree.free)
        and not (len(parts) > 1 and name.letter == "I" and parts[0] != parts[1])
    ):
        whole = parts[0]
        sides = (
            [p for p in whole.parts if p.kind != "operator"]
            if whole.kind == "product" and whole[1].kind == "operator"
            else parts
        )
        if all(part.kind != "label" for part in sides):
            sizes = [naming.size(reader, side) for side in sides]
            return (
                Identity(sizes[0])
                if name.letter == "I"
                else (Ones if name.letter == "1" else Zero)(*sizes)
            )
    if name == Name(r"\delta") and len(parts) == 2:
        places = [index_value(reader, part) for part in parts]
        tops = [place.high for place in places if isinstance(place, Index)]
        if len(tops) == 2:
            reader.sizes.agree(*tops)
        return Delta(*places)
    if name.plain == Name("e") and len(parts) == 1 and name not in reader.evidence.bare:
        vector = (
            name.font == "bold" or name in reader.evidence.vectors or bool(reader.scope.objects)
        )
        options = ("unit", "entry") if vector or reader.evidence.has_arrays else ("entry",)
        if (
            parts[0].kind != "label"
            and reader.choose("unit", options[:: 1 if vector else -1], 2) == "unit"
        ):
            size = reader.sizes.of((id(tree), "unit"))
            reader.note("e with a subscript is a unit vector")
            return Unit(position(reader, parts[0], size), reader.sizes.now(size))
    return None


def _member(reader: Reader, tree: Tree, rule: Rule, parts: Sequence[Tree]) -> Expr | None:
    """One of a family of vectors or matrices that a rule defines, such as z_n = Bx_n."""
    places = {
        name: index_value(reader, part) for name, part in zip(rule.indices, parts, strict=False)
    }
    name = symbol(rule.name, *parts[: len(rule.indices)]).literal

    def make() -> Expr:
        with reader.binding(places, only=True):
            return named(name.latex, reader.read(rule.body))

    if (
        rule.name.plain in reader.held
        and reader.memo.setdefault(("held", rule), (name, []))[0] != name
    ):
        raise Ambiguous(f"a derivative in one {shown(rule.name)} of another is not checked")
    with reader.varied(*[name] * (rule.name.plain in reader.held)):
        return naming.held_variable(reader, name, lambda: naming.unfolded(reader, rule, make))


def _line(reader: Reader, name: Name, part: Tree | None, above: bool = False) -> str:
    """What one subscript picks: an entry of a vector, or a row or a column of a matrix."""
    scope, evidence = reader.scope, reader.evidence
    written = sampled(name) if above else name
    key = ("line", written)
    if key in reader.offered:
        return reader.choose(key, *reader.offered[key])
    declared = next((scope.members[twin] for twin in (name,) if twin in scope.members), None)
    lines = (
        ["column", "member"]
        if part is not None and part.name.letter in ("j", "k") and not above
        else ["member", "column"]
    )
    matrix = _holds(reader, name, 2)
    lines = [*lines, "row"] if matrix else ["member", *["row"] * reader.lenient]
    used = written in evidence.vectors or (above and written in scope.vectors)
    rivals = len(lines) if matrix else 1
    if declared is not None:
        options = (
            ["entry"] if not declared.parts else ["whole"] if len(declared.parts) > 1 else lines
        )
        if reader.lenient:
            options = list(dict.fromkeys([*options, "entry", *lines]))
    elif _holds(reader, name, 1) and not (used and (reader.lenient or not scope.knows(name))):
        options, rivals = ["entry", *lines * (reader.lenient or not scope.knows(name))], 1
        rivals += reader.lenient and (name.font == "bold" or name in scope.vectors)
    elif (
        used
        or name.font == "bold"
        or name in scope.vectors
        or (matrix and (name.is_capital or not reader.lenient))
    ):
        options = [*lines, *["entry"] * (not scope.knows(name) or reader.lenient)]
        options += ["whole"] * name.is_capital
        if name.is_capital and not matrix and name.letter != "X":
            options, rivals = ["whole", *options[:-1]], 1
        rivals = len(options) if reader.lenient and not used else rivals
    else:
        options, rivals = ["entry", *lines], 1
    return reader.choose(key, options, rivals, 2 if used else 1)


def _picked(reader: Reader, tree: Tree, name: Name, parts: list[Tree]) -> Expr:
    for twin in name.twins():
        rule = reader.scope.rules.get(twin)
        fits = (
            rule and rule.indices and len(rule.indices) <= len(parts) and twin not in reader.locals
        )
        if (
            rule
            and fits
            and (twin == name or len(rule.indices) < len(parts))
            and naming.defined(reader, rule) is None
        ):
            if (found := _member(reader, tree, rule, parts)) is not None:
                rest = parts[len(rule.indices) :]
                return entry(reader, found, rest) if rest else found
    if len(parts) > 2:
        raise Ambiguous("arrays with more than two indices are not checked")
    if len(parts) == 2:
        return entry(reader, holder(reader, name, 2), parts)
    above = parts[0] in tree.parts[: len(tree.text)]
    member = (sampled(name) if above else name) in reader.evidence.vectors
    member = member and (above or (reader.lenient and name not in reader.locals))
    if name in reader.locals and reader.locals[name].is_scalar and not above:
        raise Misfit(f"{shown(name)} is a number here, and has no entries")
    own = naming.value(reader, name) if naming.is_known(reader, name) else None
    if own is not None and rank_of(own) == 1 and not member:
        return entry(reader, own, parts)
    line = _line(reader, name, parts[0], above)
    if line == "entry":
        return entry(reader, holder(reader, name, 1), parts)
    if line == "whole":
        return _whole(reader, tree, name, parts[0])
    matrix = holder(reader, name, 2)
    place = position(reader, parts[0], matrix.shape[line == "column"])
    reader.note(f"{shown(tree.literal)} is " + _LINES[line].format(place, matrix))
    if line == "column":
        return Column(matrix, place)
    return Row(matrix, place) if line == "row" else Row(matrix, place).T


def _whole(reader: Reader, tree: Tree, name: Name, part: Tree) -> Expr:
    """A_k as one matrix, which is right as long as k stays put."""
    if part.free & reader.locals.keys() or (
        reader.varying
        and len(set(reader.evidence.scripts.get(tree.name, ()))) > 1
        and name.plain in reader.varying
    ):
        raise Misfit("a family of matrices is not checked")
    if fact := reader.scope.members.get(name):
        return guessing.variable(reader, tree.literal, naming.shape_of(reader, fact))
    return guessing.of_kind(reader, tree.literal, "matrix")


def entry(reader: Reader, array: Expr, parts: Sequence[Tree]) -> Expr:
    rows, columns = array.shape
    if len(parts) == 2 and "all" in (parts[0].kind, parts[1].kind):
        if parts[0].kind == "all":
            return Column(array, position(reader, parts[1], columns))
        return Row(array, position(reader, parts[0], rows))
    if len(parts) == 2 and (rank_of(array) == 2 or reader.scope.objects):
        return Entry(array, *map(position, (reader, reader), parts, array.shape))
    if len(parts) != 1 or (rank_of(array) != 1 and not (reader.scope.objects and array.is_scalar)):
        wanted = "one subscript" if len(parts) == 1 else f"{len(parts)} subscripts"
        raise Misfit(f"cannot pick with {wanted} from {describe_shape(array.shape)}")
    if columns == ONE:
        return Entry(array, position(reader, parts[0], rows))
    return Entry(array, 1, position(reader, parts[0], columns))


@reads("pick")
def read_pick(reader: Reader, tree: Tree) -> Expr:
    from derivations.latex.products import factor

    return factor(reader, tree)


def picked_from(reader: Reader, array: Expr, parts: Sequence[Tree]) -> Expr:
    """(…)_i, or the positive part (…)₊."""
    if len(parts) == 1 and parts[0].text == "+":
        return Max(array, 0)
    if any(part.kind == "label" for part in parts):
        raise Ambiguous("the reader does not know what this subscript says of the bracket")
    return entry(reader, array, parts)
