"""Sums, products, quotients and powers, with the shapes that they force."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from derivations.language import (
    ONE,
    SCALAR,
    Add,
    Div,
    Entry,
    Eq,
    Expr,
    Func,
    Hadamard,
    Max,
    Neg,
    Num,
    Pow,
    Shape,
    Succeq,
    Table,
    Var,
    axes,
    constant_value,
    describe_shape,
    exp,
    multiply_all,
    norm2,
    sqrt,
)
from derivations.latex import calls, derivatives, guessing, indexing, naming
from derivations.latex.errors import Ambiguous, Misfit
from derivations.latex.evidence import core
from derivations.latex.parser import covered
from derivations.latex.ranges import subscripts_in
from derivations.latex.reader import Reader, reads
from derivations.latex.statements import STATEMENTS
from derivations.latex.syntax import (
    NOTHING,
    Name,
    Tree,
    number,
    product,
    symbol,
    total,
    unbracketed,
)
from derivations.latex.unparse import shown


def spot(tree: Tree, what: str) -> tuple[str, Tree]:
    """The key of a choice about this piece of syntax, wherever it is repeated."""
    return what, tree


@reads("number")
def read_number(reader: Reader, tree: Tree) -> Expr:
    return Num(tree.text)


@reads("minus")
def read_minus(reader: Reader, tree: Tree) -> Expr:
    return Neg(reader.read(tree[0]))


def _summed(terms: Sequence[Tree]) -> list[Tree]:
    return [node for term in terms for node in term.walk() if node.kind == "fold"]


@reads("sum")
def read_sum(reader: Reader, tree: Tree) -> Expr:
    if reader.lenient and (wide := covered(list(tree.parts), everything=True)) != list(tree.parts):
        if reader.choose(spot(tree, "reach"), ("one term", "all"), 2, 2) == "all":
            reader.note("an operator without brackets covers all the terms after it")
            if _summed(wide) != _summed(tree.parts):
                reader.strains["a sum without brackets covers terms that lack its index"] = None
            return reader.read(total(wide))
    terms = [reader.read(term[0] if term.kind == "minus" else term) for term in tree.parts]
    fitted = reader.alike(terms, "add", spread=tree)
    pairs = zip(tree.parts, fitted, strict=True)
    return Add(*(Neg(value) if term.kind == "minus" else value for term, value in pairs))


def with_core(tree: Tree, inner: Tree) -> Tree:
    """The exponents and subscripts of `tree`, around `inner`."""
    return (
        inner if core(tree) is tree else tree.having([with_core(tree[0], inner), *tree.parts[1:]])
    )


def separated(reader: Reader, parts: Sequence[Tree]) -> list[Tree]:
    """The factors, with a(b + c) taken apart and each operator cut to its reach."""
    out: list[Tree] = []
    rest = list(reversed(parts))
    while rest:
        part = rest.pop()
        inner = core(part)
        following = core(rest[-1]) if rest else NOTHING
        if (
            part.name == Name("1", "bold")
            and not part.parts
            and unbracketed(following).kind in STATEMENTS
        ):
            continue
        if part.is_letter and part.name == Name(r"\Delta") and following.kind == "symbol":
            if not (reader.lenient or naming.is_known(reader, part.name)):
                hint = r"\Delta \in \mathbb{R}"
                raise Ambiguous("give a change such as Δx one letter, or declare Δ", hint)
        if inner.kind == "apply" and not calls.is_call(reader, inner):
            group = Tree("group", inner.parts[1:], inner.text)
            rest += [with_core(part, group), inner[0]]
        elif part.kind == "power" and following.kind == "group" and calls.takes_power(reader, part):
            out.append(
                with_core(
                    rest.pop(),
                    part.having([Tree("apply", [part[0], *following.parts], "("), part[1]]),
                )
            )
        elif (
            part.kind == "derivative"
            and following.kind == "group"
            and (call := derivatives.at_point(reader, part, following))
        ):
            out.append(with_core(rest.pop(), call))
        elif part.kind == "derivative" and part.text in ("nabla", "partial"):
            first, *others = derivatives.narrowed(reader, part)
            out.append(first)
            rest += reversed(others)
        elif part.kind == "function" and part[2].kind == "product":
            first, *others = separated(reader, part[2].parts)
            if (
                others
                and reader.choose(
                    spot(part, "reach"), ("all", "first"), 1 + (first.kind != "number")
                )
                == "first"
            ):
                reader.note(f"{part.text} without brackets covers only the next factor")
                part, rest = part.having([part[0], part[1], first]), rest + others[::-1]
            out.append(part)
        else:
            out.append(part)
    return out


def _runs(parts: Sequence[Tree], *signs: str) -> list[list[Tree]]:
    runs: list[list[Tree]] = [[]]
    for part in parts:
        if part.kind == "operator" and part.text in signs:
            runs.append([])
        else:
            runs[-1].append(part)
    return runs


@reads("product", "apply", "power", "transpose", "prime", "marked", "derivative", "function")
def factor(reader: Reader, tree: Tree) -> Expr:
    parts = separated(reader, tree.parts if tree.kind == "product" else [tree])
    if reader.scope.einstein and (summed := _einstein(reader, parts)):
        return reader.read(summed)
    return _run(reader, parts, tree)


def _einstein(reader: Reader, parts: list[Tree]) -> Tree | None:
    seen = Counter(name for part in parts for name in subscripts_in(part))
    twice = [
        n
        for n, count in seen.items()
        if count > 1 and n not in reader.locals and n.letter in "ijkl"
    ]
    if not twice or reader.choose("Einstein", ("summed", "free"), 2) == "free":
        return None
    reader.note("an index that is repeated in a product is summed over")
    index = Tree("symbol", name=twice[0])
    return Tree("fold", [index, NOTHING, NOTHING, product(parts), Tree("list")], r"\sum")


def _run(reader: Reader, parts: list[Tree], whole: Tree) -> Expr:
    signs = {part.text for part in parts if part.kind == "operator"}
    if r"\otimes" in signs:
        raise Ambiguous("Kronecker products are not checked")
    if signs & {r"\odot", r"\oslash"}:
        return _entrywise_product(reader, parts, whole)
    if "/" in signs:
        return _slashed(reader, parts, whole)
    values: list[Expr] = []
    for run in _runs(parts, r"\cdot", r"\times"):
        factors = [_single(reader, part) for part in run]
        if values and not all(value.is_scalar for value in values):
            left, right = multiplied(reader, values), multiplied(reader, factors)
            if left.shape[1] == right.shape[1] == ONE and SCALAR not in (left.shape, right.shape):
                if r"\times" in signs and left.shape[0] == Num(3):
                    raise Ambiguous("cross products are not checked")
                values, factors = [_dot(reader, left, right, whole)], []
        values += factors
    return multiplied(reader, values)


def _dot(reader: Reader, left: Expr, right: Expr, whole: Tree) -> Expr:
    left, right = reader.alike([left, right], "take the dot product of")
    options = ("dot", "entrywise") if reader.lenient else ("dot",)
    if reader.choose(spot(whole, "dot"), options, cost=2) == "dot":
        return left.T @ right
    return Hadamard(left, right)


def _entrywise_product(reader: Reader, parts: list[Tree], whole: Tree) -> Expr:
    k = max(n for n, part in enumerate(parts) if part.text in (r"\odot", r"\oslash"))
    near = len(parts) > 3 and reader.choose(spot(whole, "⊙"), ("runs", "neighbours")) != "runs"
    first, last = (k - 1, k + 2) if near else (0, len(parts))
    left, right = _run(reader, parts[first:k], whole), _run(reader, parts[k + 1 : last], whole)
    left, right = reader.alike([left, right], "multiply the entries of")
    found = Hadamard(left, right) if parts[k].text == r"\odot" else quotient(reader, left, right)
    outer = [[_run(reader, run, whole)] if run else [] for run in (parts[:first], parts[last:])]
    return multiplied(reader, [*outer[0], found, *outer[1]])


def _slashed(reader: Reader, parts: list[Tree], whole: Tree) -> Expr:
    """In a/bc the c may be above or below the line."""
    k = max(n for n, part in enumerate(parts) if part.kind == "operator" and part.text == "/")
    below = _runs(parts[k + 1 :], r"\cdot", r"\times")[0]
    plain = [core(part).kind in ("symbol", "number") for part in below]
    count = plain.index(False) if False in plain else len(plain)
    if count > 1:
        numeric = (
            parts[k - 1].kind == below[0].kind == "number" and below[1].name.letter not in "nmN"
        )
        options = ("first", "all") if numeric else ("all", "first")
        count = count if reader.choose(spot(whole, "/"), options, 2) == "all" else 1
        reader.note(f"{'only one factor' if count == 1 else 'the whole product'} after / divides")
    stop = k + 1 + max(count, 1)
    found = quotient(
        reader, _run(reader, parts[:k], whole), _run(reader, parts[k + 1 : stop], whole)
    )
    rest = parts[stop + (stop < len(parts) and parts[stop].kind == "operator") :]
    return multiplied(reader, [found, _run(reader, rest, whole)]) if rest else found


def multiplied(reader: Reader, factors: list[Expr]) -> Expr:
    """A product from the left. A row that cannot follow starts a scalar, as in A xᵀy."""
    shape, k = SCALAR, 0
    factors = list(factors)
    while k < len(factors):
        right = reader.now(factors[k]).shape
        if SCALAR in (shape, right):
            shape = right if shape == SCALAR else shape
        elif right[0] == ONE != shape[1] and (stop := _scalar_run(factors, k)):
            factors[k:stop] = [multiplied(reader, factors[k:stop])]
        elif reader.agree(shape[1], right[0]):
            shape = reader.sizes.now(shape[0]), reader.sizes.now(right[1])
        elif _omits_transpose(reader, shape, right):
            factors[: k + 1] = [multiplied(reader, factors[:k]).T, factors[k]]
            return multiplied(reader, factors)
        else:
            message = f"cannot multiply {describe_shape(shape)} by {describe_shape(right)}"
            raise reader.clash(message, *factors[: k + 1])
        k += 1
    return multiply_all([reader.now(each) for each in factors])


def _omits_transpose(reader: Reader, left: Shape, right: Shape) -> bool:
    """In notes, wx for two vectors is their dot product."""
    if not reader.lenient or not left[1] == right[1] == ONE:
        return False
    if any(
        name.is_capital and name.letter != "Y" and not v.is_scalar and ONE in v.shape
        for v, name in reader.guessed.items()
    ):
        return False
    if reader.choose("bare dot product", ("no", "yes"), cost=4) == "no":
        return False
    reader.note("two vectors side by side are their dot product")
    return True


def _scalar_run(factors: list[Expr], first: int) -> int:
    ends = (
        k + 1
        for k in range(first + 1, len(factors))
        if factors[k].shape[0] != ONE == factors[k].shape[1]
    )
    return next(ends, 0)


def quotient(reader: Reader, top: Expr, bottom: Expr) -> Expr:
    if bottom.is_scalar:
        return Div(top, bottom)
    if ONE not in bottom.shape and not top.is_scalar:
        raise Misfit("a matrix is in a denominator: write its inverse on one side")
    if ONE not in bottom.shape:
        raise Misfit("a matrix is in a denominator: write its inverse")
    if not top.is_scalar:
        top, bottom = reader.alike([top, bottom], "divide the entries of")
    if any(variable in reader.guessed and not variable.is_scalar for variable in bottom.free):
        if reader.choose(("entrywise", bottom.shape), ("no", "yes"), cost=3) == "no":
            raise Misfit("a vector is in a denominator")
    reader.note("division by a vector is entry by entry")
    i, j = axes(bottom, top)
    return Table((top if top.is_scalar else top[i, j]) / bottom[i, j], i, j)


@reads("frac")
def read_fraction(reader: Reader, tree: Tree) -> Expr:
    return quotient(reader, reader.read(tree[0]), reader.read(tree[1]))


@reads("root")
def read_root(reader: Reader, tree: Tree) -> Expr:
    if tree[1] == NOTHING or tree[1].text == "2":
        return sqrt(calls.of_entries(reader, reader.read(tree[0]), "root"))
    if tree[1].kind != "number" or tree[1].text[-1] in "13579":
        raise Ambiguous(
            "only even roots are checked: write a power, and say that the base is positive"
        )
    return Pow(reader.scalar(tree[0], "what is under a root"), 1 / reader.read(tree[1]))


def _single(reader: Reader, tree: Tree) -> Expr:
    with reader.blaming():
        if tree.kind == "apply":
            return calls.called(reader, tree[0], tree.parts[1:])
        if tree.kind == "function":
            return calls.standard(reader, tree)
        if tree.kind == "derivative":
            return derivatives.derivative(reader, tree)
        if tree.kind == "pick":
            return indexing.picked_from(reader, reader.read(tree[0]), tree.parts[1:])
        if (whole := _entry_of_whole(reader, tree)) is not None:
            return whole
        if tree.kind in _POSTFIX:
            return _POSTFIX[tree.kind](reader, tree)
    return reader.read(tree)


def _entry_of_whole(reader: Reader, tree: Tree) -> Expr | None:
    """A^{-1}_{ij} is an entry of the inverse. With the subscript first, it only may be."""
    turned = tree.kind == "transpose"
    power = tree[0] if turned else tree
    inverted = power.kind == "power" and power[1] == Tree("minus", [number(1)])
    base = power[0] if inverted else power
    scripts = base.parts[base.kind == "pick" :]
    if not (turned or inverted) or base.kind not in ("symbol", "pick") or len(scripts) != 2:
        return None
    entry = reader.read(base)
    if not isinstance(entry, Entry) or not entry.arg.is_square or base.text:
        return None
    script_last = tree.end - scripts[-1].end <= len("}")
    options = ("whole", "entry") if script_last else ("entry", "whole")
    if reader.choose((tree, script_last), options, 2 - script_last) == "entry":
        return None
    matrix = entry.arg.inv if inverted else entry.arg
    return Entry(matrix.T if turned else matrix, entry.row, entry.column)


def _transpose(reader: Reader, tree: Tree) -> Expr:
    power = Name("T") in reader.evidence.sizes or naming.is_known(reader, Name("T"))
    power = power or (Name("T") in reader.evidence.bare and not reader.lenient)
    if tree.text == "T" and power and not guessing.is_array(reader, Name("T")):
        euler = tree[0].is_letter and tree[0].name == Name("e")
        euler = euler and not naming.is_known(reader, tree[0].name)
        base = exp(1) if euler else reader.read(tree[0])
        plain = all(variable.is_scalar for variable in base.free)
        if base.is_scalar and (plain or unbracketed(tree[0]).kind != "product"):
            exponent = reader.scalar(symbol("T"), "an exponent")
            return exp(exponent) if euler else Pow(base, exponent)
    reader.turned = tree[0]
    if (tree[0].kind, tree[0].text) == ("number", "1"):
        return naming.value(reader, Name("1", "bold"), tree).T
    return reader.read(tree[0]).T


def _prime(reader: Reader, tree: Tree) -> Expr:
    """A transpose, or a new name. A derivative has its argument, and is read as a call."""
    inner, primes = tree, ""
    while inner.kind == "prime":
        inner, primes = inner[0], primes + "'"
    if inner.kind != "symbol":
        reader.turned = tree[0]
        base = reader.read(tree[0])
        if base.is_scalar and not any(not part.is_scalar for part in base.free):
            raise Misfit("a prime on a scalar bracket may be a derivative: write d/dx")
        return base.T
    name = inner.name._replace(upper=inner.name.upper + primes)
    renamed = inner.named(name)
    if naming.is_known(reader, name) or naming.is_known(reader, renamed.literal):
        return reader.read(renamed)
    if rule := reader.scope.function(inner.literal, 1):
        return calls.called(reader, tree, rule.parameters or ())
    transposes = len(primes) == 1 and name.letter != "I"
    if (
        transposes
        and reader.choose(("prime", inner.name), ("transpose", "name"), 1 + reader.lenient)
        == "transpose"
    ):
        base = reader.read(inner)
        if not base.is_scalar:
            return base.T
    reader.note(f"{shown(name)} is a symbol of its own")
    if reader.lenient:
        reader.doubt(f"the prime of {shown(name)} may be a derivative")
    return reader.read(renamed)


def _marked(reader: Reader, tree: Tree) -> Expr:
    base = reader.read(tree[0])
    if tree.text == "+" and base.is_scalar:
        return Max(base, 0)
    raise Ambiguous(f"the mark {tree.text} on a bracket is not checked")


def _is_euler(reader: Reader, base: Tree) -> bool:
    if not base.is_letter or base.name != Name("e"):
        return False
    # Notes often name a residual e, and go on to write exponentials.
    reused = reader.lenient and base.name in reader.scope.rules
    known = naming.is_known(reader, base.name) and not reused
    return not known or not naming.value(reader, base.name).is_scalar


def _power(reader: Reader, tree: Tree) -> Expr:
    base, exponent = tree.parts
    if base.kind == "symbol" and exponent.kind == "number":
        whole = base.literal._replace(upper=exponent.text)
        if naming.is_known(reader, whole) and not base.name.upper:
            return naming.value(reader, whole)
    if _is_euler(reader, base) and not (
        exponent.text == "2"
        and (
            naming.is_known(reader, base.name)
            or (base.name in reader.evidence.uncalled and reader.lenient)
        )
    ):
        return exp(calls.of_entries(reader, reader.read(exponent), "exponential"))
    if (sample := _sample(reader, tree)) is not None:
        return reader.read(sample)
    if (inside := calls.power_inside(reader, tree)) is not None:
        return reader.read(inside)
    value, power = reader.read(base), reader.scalar(exponent, "an exponent")
    if value.is_scalar:
        rooted = isinstance(value, Func) and value.name == "sqrt" and base.kind == "symbol"
        return value.args[1] if rooted and exponent.text == "2" else Pow(value, power)
    amount = constant_value(power)
    if ONE not in value.shape:
        if amount is not None and amount.denominator == 2:
            root = matrix_root(reader, value)
            return root if amount.numerator == 1 else Pow(root, amount.numerator)
        if amount is None or amount.denominator != 1:
            raise Misfit("only whole powers of a matrix are checked")
        return Pow(reader.square(value, "a power or an inverse"), power)
    options = ["norm", "entries"] if amount == 2 else ["none", "entries"]
    if base.is_letter and value in reader.guessed and not guessing.is_array(reader, base.name):
        options = list(dict.fromkeys(["none", *options]))
    meaning = reader.choose(spot(tree, "power"), options, cost=2)
    if meaning == "none" or (amount == -1 and not reader.lenient):
        raise reader.clash(f"cannot raise {describe_shape(value.shape)} to a power", value)
    if meaning == "norm":
        reader.note("the square of a vector is its squared length")
        return norm2(value)
    reader.note("a power of a vector is taken entry by entry")
    i, j = axes(value, power)
    return Table(Pow(value[i, j], power), i, j)


def matrix_root(reader: Reader, matrix: Expr) -> Expr:
    """The positive semidefinite square root, as a symbol that satisfies its definition."""
    matrix = reader.square(matrix, "a square root")
    if not isinstance(matrix, Var) or matrix.random or reader.varying:
        raise Misfit("only the root of a matrix that is a plain, fixed symbol is checked")
    root = Var(f"{{{matrix.name}}}^{{1/2}}", *matrix.shape)
    reader.implied |= dict.fromkeys((Eq(matrix, root @ root), Eq(root.T, root), Succeq(root, 0)))
    reader.note(f"{root} is the positive semidefinite root of {matrix}")
    return root


def _sample(reader: Reader, tree: Tree) -> Tree | None:
    """In notes, x^i may be sample i."""
    base, exponent = tree.parts
    if not (reader.lenient and base.kind == "symbol" and exponent.is_letter and not base.text):
        return None
    if exponent.name.letter not in "ijkltn":
        return None
    sample = exponent.name.letter == "i" and (base.name.letter in "xy" or base.name.font == "bold")
    options = ("sample", "power") if sample or exponent.name.letter == "t" else ("power", "sample")
    if reader.choose(("above", exponent.name), options, 2) == "power":
        return None
    if exponent.name.letter == "t" and guessing.is_array(reader, base.name):
        if reader.choose("t", ("step", "transpose"), 2) == "transpose":
            return Tree("transpose", [base])
    return Tree("symbol", [exponent, *base.parts], "^", base.name)


_POSTFIX = {"power": _power, "transpose": _transpose, "prime": _prime, "marked": _marked}
