"""Functions: the standard ones, those that the text defines, and those that it leaves open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

from derivations.language import (
    ONE,
    SCALAR,
    ZERO,
    Call,
    Cases,
    Covariance,
    Definition,
    Det,
    Diag,
    Diagonal,
    Expect,
    Expr,
    Func,
    Index,
    Largest,
    Max,
    Min,
    Node,
    RandomVar,
    Rank,
    Smallest,
    Sum,
    Trace,
    Unknown,
    Var,
    axes,
    exp,
    fresh,
    log,
    sqrt,
    zero,
)
from derivations.language.formulas import TRUE
from derivations.latex import guessing, indexing, naming
from derivations.latex.errors import MOST_CALLS, Ambiguous, Misfit
from derivations.latex.evidence import FUNCTION_LETTERS, MOMENTS, core
from derivations.latex.ranges import subscripts_in
from derivations.latex.reader import Reader
from derivations.latex.scope import PARAMETERS, Rule, family
from derivations.latex.statements import STATEMENTS
from derivations.latex.syntax import NOTHING, Name, Tree, replaced, symbol
from derivations.latex.unparse import shown, unparse

_ARITHMETIC = ("symbol", "number", "sum", "minus", "product", "power", "group", "apply")
_INDICATORS = (Name("1", "bold"), Name("I", "bb"), Name("I"), Name("I", "bold"))


def rule_for(reader: Reader, head: Tree, count: int | None = None) -> Rule | None:
    """The definition of f, of h_θ, or of the family f_i."""
    if head.kind != "symbol" or head.literal in reader.locals:
        return None
    rule = reader.scope.function(head.literal, count)
    if rule is None and reader.lenient and not head.parts and head.name.letter in "fgh":
        # h for h_θ, once the subscript has been dropped.
        spellings = (head.name._replace(lower=letter) for letter in PARAMETERS)
        rule = next(filter(None, (reader.scope.function(each, count) for each in spellings)), None)
    if rule is None and head.parts:
        rule = reader.scope.function(family(head.name), count)
        return rule if rule and len(rule.indices) == len(head.parts) else None
    return rule if rule and not rule.indices else None


def is_function(reader: Reader, head: Tree) -> bool:
    known = reader.scope.objects.get(head.literal)
    declared = isinstance(known, Definition | Unknown) or head.literal in reader.scope.signatures
    return declared or rule_for(reader, head) is not None


def is_call(reader: Reader, tree: Tree) -> bool:
    """Whether f(…) is a function's value, and not a product."""
    head, arguments = core(tree[0]), tree.parts[1:]
    name, evidence = head.literal, reader.evidence
    if len(arguments) != 1 or arguments[0].kind in (*STATEMENTS, "conditional", "series"):
        return True
    argument = arguments[0]
    itself = argument.kind == "sum" and any(
        part.kind == "symbol" and part.literal == name
        for term in argument.parts
        for part in (term[0] if term.kind == "minus" else term,)
    )
    if is_function(reader, head):
        valued = name in reader.scope.shapes or name in reader.scope.rules
        if not (
            reader.lenient
            and (valued or name in evidence.uncalled or head.parts)
            and argument.kind == "sum"
        ):
            return not itself
    elif itself or naming.is_size(reader, name) or name in reader.locals:
        return False
    elif name.is_word and not (name in evidence.uncalled and argument.kind == "sum"):
        return True
    valued = name in evidence.uncalled or any(map(reader.scope.knows, (name, head.name)))
    usual = head.name.letter in FUNCTION_LETTERS or name == Name("E")
    if valued and not reader.lenient:
        return False
    lone = argument.kind == "symbol"
    likely = lone or (
        usual
        and not valued
        and not (head.parts and argument.kind == "sum" and head.name.letter in "pq")
    )
    if not (usual or lone or is_function(reader, head)) or (likely and not reader.lenient):
        return likely
    options = ("call", "product") if likely else ("product", "call")
    rivals = 1 + (reader.lenient and (usual or lone) and not (lone and not valued))
    return reader.choose(("call", tree[0], argument), options, rivals, 4) == "call"


def takes_power(reader: Reader, power: Tree) -> bool:
    """Whether f²(x) is the square of f(x)."""
    base = power[0]
    if base.kind != "symbol" or power[1].kind != "number" or naming.is_known(reader, base.literal):
        return False
    if base.name.letter == r"\sigma":
        return is_function(reader, base) and reader.choose("σ²", ("call", "product"), 2) == "call"
    return is_function(reader, base) or base.name.letter in ("Bias", "bias")


def power_inside(reader: Reader, power: Tree) -> Tree | None:
    """log(x)², E(X - μ)² and tr(A)⁻¹ may have the power inside."""
    base = power[0]
    if base.kind == "apply" and base[0].name == Name("E") and not is_function(reader, base[0]):
        base = Tree("function", [NOTHING, NOTHING, Tree("group", base.parts[1:], base.text)], "E")
    if base.kind != "function" or base[2].kind != "group" or len(base[2].parts) != 1:
        return None
    compound = base[2][0].kind == "sum"
    if base.text == "E" and compound and (base[2].text == "(" or reader.lenient):
        options = ("inside", "outside")[:: 1 if base[2].text == "(" else -1]
    elif base.text == "log":
        options = ("inside", "outside") if power[1].kind != "number" else ("outside", "inside")
    elif base.text == "tr" and power[1].kind == "minus":
        options = ("inside", "outside")
    else:
        return None
    if base.text != "E" and not reader.lenient:
        options = ("outside", "inside")
    side = reader.choose(("power", power), options, 2)
    reader.note(f"the power after {base.text}(…) is taken {side} it")
    return (
        base.having([base[0], base[1], Tree("power", [base[2], power[1]])])
        if side == "inside"
        else None
    )


def of_entries(reader: Reader, operand: Expr, what: str) -> Expr:
    """`operand`, unless a function of it may be a matrix function."""
    if operand.is_square and not operand.is_scalar and not reader.scope.objects:
        raise Misfit(f"the {what} of a square matrix may or may not be entry by entry")
    return operand


def arguments_of(operand: Tree) -> Sequence[Tree]:
    listed = operand.kind == "group" and len(operand.parts) != 1
    return (
        operand.parts
        if listed
        else [operand[0] if operand.kind == "group" and operand[0].kind != "series" else operand]
    )


def standard(reader: Reader, tree: Tree) -> Expr:
    name, below, above = tree.text, tree[0], tree[1]
    if name in ("Pr", r"\partial"):
        if name != "Pr":
            raise Ambiguous("subdifferentials are not checked")
        return _open(reader, symbol("P"), arguments_of(tree[2]))
    if above != NOTHING:
        if above.kind == "minus":
            raise Ambiguous("inverse functions are not checked")
        return reader.read(
            Tree("power", [Tree("group", [tree.having([below, NOTHING, tree[2]])], "("), above])
        )
    if name in MOMENTS:
        return _moment(reader, tree)
    if below != NOTHING and name != "log":
        raise reader.unread(f"the subscript of {name} is not understood", below)
    arguments = arguments_of(tree[2])
    if name in ("max", "min"):
        return _extreme(
            reader,
            name,
            [reader.read(each) for each in arguments]
            if len(arguments) > 1 and all(a.kind != "series" for a in arguments)
            else [reader.read(tree[2])],
        )
    operand = reader.read(arguments[0] if len(arguments) == 1 else tree[2])
    if name in ("tr", "det"):
        return (Trace if name == "tr" else Det)(
            reader.square(operand, "a trace" if name == "tr" else "a determinant")
        )
    if name == "rank":
        return Rank(operand)
    if name == "diag":
        return _diag(reader, operand)
    if len(arguments) != 1 or name == "arg":
        raise reader.unread(f"{name} takes one argument", tree)
    if name == "tan":
        return Func("sin", operand) / Func("cos", reader.scalar(arguments[0], "an angle"))
    found = Func(name, of_entries(reader, operand, name) if name in ("exp", "log") else operand)
    return (
        found
        if below == NOTHING or below.name == Name("e")
        else found / log(reader.scalar(below, "a base"))
    )


def _diag(reader: Reader, operand: Expr) -> Expr:
    if ONE in operand.shape:
        return Diag(operand if operand.shape[1] == ONE else operand.T)
    diagonal = Diagonal(reader.square(operand, "a diagonal"))
    if reader.choose(("diag", operand.shape), ("vector", "matrix")) == "vector":
        return diagonal
    reader.note("diag of a matrix is that matrix with zeros off its diagonal")
    return Diag(diagonal)


def _extreme(reader: Reader, name: str, values: list[Expr]) -> Expr:
    if len(values) > 1:
        arrays = iter(
            reader.alike([v for v in values if not v.is_scalar], "compare the entries of")
        )
        return (Max if name == "max" else Min)(
            *(v if v.is_scalar else next(arrays) for v in values)
        )
    if indexing.rank_of(values[0]) != 1:
        raise Misfit(f"{name} needs two arguments, or a vector")
    index = axes(values[0])[values[0].shape[0] == ONE]
    return (Largest if name == "max" else Smallest)(values[0][index], index)


def _moment(reader: Reader, tree: Tree) -> Expr:
    name, arguments = tree.text, list(arguments_of(tree[2]))
    if len(reader.evidence.moment_scripts - {NOTHING}) > 1:
        raise Ambiguous("expectations over different variables are not checked")
    if tree[0] != NOTHING:
        reader.note("the expectation is over everything that is random")
        reader.doubt("an expectation is over some of the variables only")
    if arguments and arguments[0].kind == "conditional":
        fixed = {each.plain for each in arguments[0][1].free}
        if any(reader.scope.chance.get(each) or each in reader.evidence.alone for each in fixed):
            raise Ambiguous("conditional expectations are not checked")
        if any(part.kind != "symbol" for part in arguments[0][1].parts):
            raise Ambiguous("conditional expectations are not checked")
        reader.note("what an expectation is conditioned on is taken as fixed")
        arguments = list(arguments[0][0].parts)
    values = [reader.read(argument) for argument in arguments]
    chancy = {variable.name for value in values for variable in value.free if variable.random}
    if not reader.lenient and set() < chancy & {name.latex for name in tree[0].free} < chancy:
        raise Ambiguous("an expectation over only some of the random variables is not checked")
    if len(values) not in {"Cov": (1, 2), "Corr": (2,)}.get(name, (1,)):
        raise reader.unread(f"{name} has the wrong number of arguments", tree)
    if name == "E":
        return Expect(values[0])
    if name == "Corr":
        return Covariance(*values) / sqrt(Covariance(values[0]) * Covariance(values[1]))
    return sqrt(Covariance(*values)) if name == "SD" else Covariance(*values)


def called(reader: Reader, head: Tree, arguments: Sequence[Tree]) -> Expr:
    from derivations.latex.derivatives import primed

    if head.kind == "prime":
        return primed(reader, head, arguments)
    if not is_function(reader, head):
        if (
            head.name == Name("E")
            and not naming.is_known(reader, head.name)
            and len(arguments) == 1
        ):
            below = head[0] if head.parts else NOTHING
            return _moment(
                reader, Tree("function", [below, NOTHING, Tree("group", arguments, "(")], "E")
            )
        if head.name in _INDICATORS and len(arguments) == 1 and arguments[0].kind in STATEMENTS:
            return indicator(reader, arguments[0])
    rule = rule_for(reader, head, len(arguments))
    if rule is not None and not any(
        each.kind in (*STATEMENTS, "conditional") for each in arguments
    ):
        kept = _kept(reader, rule, arguments)
        values = [reader.read(argument) for _, argument in kept]
        found = by_rule(reader, head, rule, [parameter for parameter, _ in kept], values)
        return _open(reader, head, arguments) if found is None else found
    known = reader.scope.objects.get(head.literal)
    if isinstance(known, Definition | Unknown) or _convention(reader, head, len(arguments)):
        return applied(reader, head, [reader.read(argument) for argument in arguments])
    return _open(reader, head, arguments)


def indicator(reader: Reader, condition: Tree) -> Expr:
    from derivations.latex.formulas import formula

    return Cases((ONE, formula(reader, condition)), (ZERO, TRUE))


def _kept(reader: Reader, rule: Rule, arguments: Sequence[Tree]) -> list[tuple[Tree, Tree]]:
    """The parameters that stand for values, each with its argument.

    The data in L(β; {x_n}) only decorates, and an indexed parameter that is passed as it is
    keeps its index.
    """
    parameters, name = rule.parameters or (), shown(rule.name)
    if len(parameters) != len(arguments):
        if not reader.lenient or not (
            set(parameters) <= set(arguments) or set(arguments) <= set(parameters)
        ):
            if not reader.lenient:
                raise Ambiguous(f"{name} is defined with {len(parameters)} arguments")
            raise Ambiguous(f"{name} is used with other arguments than it was defined with")
        arguments = parameters
    kept = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        decorates = parameter.kind != "symbol" or (
            reader.lenient and not reader.scope.depends(rule.body, parameter.name)
        )
        decorates = decorates or (
            is_function(reader, parameter)
            and any(n.kind == "apply" and n[0] == parameter for n in rule.body.walk())
        )
        if not decorates and not (parameter == argument and subscripts_in(parameter)):
            kept.append((parameter, argument))
        elif parameter != argument:
            reader.doubt(f"{name} is used with other arguments than it was defined with")
    return kept


def applied(reader: Reader, head: Tree, values: list[Expr]) -> Expr:
    """A function at values that are already read."""
    known = reader.scope.objects.get(head.literal)
    if isinstance(known, Definition):
        if len(values) == len(known.parameters):
            pairs = zip(known.parameters, values, strict=True)
            values = [v if p.is_scalar else reader.alike([p, v], "swap")[1] for p, v in pairs]
        return known(*values)
    if isinstance(known, Unknown):
        if len(values) == len(known.arguments):
            pairs = zip(known.arguments, values, strict=True)
            values = [zero(old.shape) if new == ZERO else new for old, new in pairs]
        return Unknown(known.name, *values)
    rule = rule_for(reader, head, len(values))
    if rule is not None and len(rule.parameters or ()) == len(values):
        if (found := by_rule(reader, head, rule, rule.parameters or (), values)) is not None:
            return found
    if rule is None and (make := _convention(reader, head, len(values))):
        found = make(values[0])
        return indexing.entry(reader, found, head.parts) if head.parts else found
    _allow_unknown(reader, head)
    return Unknown(head.literal.latex, *values)


def by_rule(
    reader: Reader, head: Tree, rule: Rule, parameters: Sequence[Tree], values: list[Expr]
) -> Expr | None:
    names = [parameter.literal for parameter in parameters]
    values = [
        zero(naming.value(reader, name).shape)
        if value == ZERO and guessing.is_array(reader, name)
        else value
        for name, value in zip(names, values, strict=True)
    ]
    places = {
        n: indexing.index_value(reader, p) for n, p in zip(rule.indices, head.parts, strict=False)
    }
    outer = {name for part in rule.parameters or () for name in subscripts_in(part)}
    places |= {name: reader.locals[name] for name in outer if name in reader.locals}

    def define(shapes: list[tuple[Expr, Expr]]) -> Definition:
        kinds = [RandomVar if value.random and _averages(rule.body) else Var for value in values]
        variables = [
            kind(n.latex, *shape) for kind, n, shape in zip(kinds, names, shapes, strict=True)
        ]
        bound = places | dict(zip(names, variables, strict=True))
        with reader.binding(bound, only=True), reader.varied(*names, hold=False):
            found: Definition = naming.shared(
                Definition(head.literal.latex, variables, reader.read(rule.body))
            )
        return found

    def make() -> Definition:
        shapes = [reader.now(value).shape for value in values]
        # A polynomial of a square matrix multiplies matrices.
        square = all(rows == columns for rows, columns in shapes) and not reader.lenient
        if square and all(node.kind in _ARITHMETIC for node in rule.body.walk()):
            if not any(n == Name("e") or reader.scope.function(n) for n in rule.body.free):
                try:
                    return define(shapes)
                except Misfit as misfit:
                    misfit.firm = False
                    raise
        if set(shapes) - {SCALAR} and _acts_on_entries(reader, rule, names):
            return define([SCALAR] * len(values))
        return define(shapes)

    shapes = tuple((value.shape, value.random) for value in values)
    key = (rule, head.literal, shapes, tuple(names), tuple(places.values()), reader.held)
    definition = reader.remembered(key, lambda: naming.unfolded(reader, rule, make))
    if definition is not None and _calls_in(definition) > MOST_CALLS:
        raise Ambiguous(f"{shown(rule.name)} unfolds to more than {MOST_CALLS} uses of functions")
    return None if definition is None else definition(*map(reader.now, values))


@lru_cache(maxsize=1 << 12)
def _calls_in(node: Node) -> int:
    if isinstance(node, Call) and not node.arguments:
        return 0
    return isinstance(node, Call) + sum(map(_calls_in, node.children))


def _averages(body: Tree) -> bool:
    return any(node.text in MOMENTS or node.name == Name("E") for node in body.walk())


def _acts_on_entries(reader: Reader, rule: Rule, names: list[Name]) -> bool:
    """Whether nothing in the definition is a vector, as in σ(z) = 1/(1 + e^{-z})."""
    for node in (node for tree in reader.scope.behind([rule.body]) for node in tree.walk()):
        if node.kind in ("transpose", "prime", "norm", "inner", "fold", "pick"):
            return False
        if node.text in ("tr", "det", r"\odot", *MOMENTS):
            return False
    for node in rule.body.walk():
        if node.kind == "symbol" and node.literal not in names:
            if (
                node.name in names
                or guessing.is_array(reader, node.name)
                or (node.name in reader.scope.rules and not node.name.accents)
            ):
                return False
    return not any(name.font == "bold" or name.is_capital for name in names)


def _convention(reader: Reader, head: Tree, count: int) -> Callable[[Expr], Expr] | None:
    """The usual meaning of σ, softmax and the like, when the text gives none."""
    word = head.name.letter.lower()
    if count != 1 or head.name.accents or head.literal in reader.scope.signatures:
        return None
    z = Var("z")
    bodies = {
        **dict.fromkeys((r"\sigma", "sigmoid", "logistic", "expit"), lambda: 1 / (1 + exp(-z))),
        "logit": lambda: log(z / (1 - z)),
        "softplus": lambda: log(1 + exp(z)),
        "relu": lambda: Max(z, 0),
    }
    if word in bodies and not head.parts and head.name.letter != r"\Sigma":
        definition = Definition(head.name.latex, [z], bodies[word]())
        reader.note(f"{definition} is taken as usual")
        if word == r"\sigma":
            reader.doubt("σ may be another function than the logistic one")
        return definition
    if word not in ("softmax", "logsumexp", "lse"):
        return None

    def on_vector(value: Expr) -> Expr:
        if value.shape[1] != ONE or value.is_scalar:
            raise Misfit(f"{word} needs a vector")
        vector = Var("z", value.shape[0])
        k = fresh(Index("k", value.shape[0]), vector)
        whole = Sum(exp(vector[k]), k)
        body = exp(vector) / whole if word == "softmax" else log(whole)
        return Definition(head.name.latex, [vector], body)(value)

    return on_vector


def _allow_unknown(reader: Reader, head: Tree) -> None:
    name = head.literal
    if signature := reader.scope.signatures.get(name):
        reader.use(signature[0].origin)
        if signature[1].parts:
            raise Ambiguous(f"{shown(name)} has vector values and no formula, which is not checked")
    elif reader.lenient:
        reader.doubt(f"{shown(name)} has no formula here")
    elif name.letter in ("f", "g", "h") and not name.accents:
        reader.note(f"{shown(name)} is taken to be any smooth function")
    else:
        hint = rf"{name.latex}(x) = \dots"
        raise Ambiguous(f"{shown(name)} is used as a function: define it, or declare it", hint)


def _open(reader: Reader, head: Tree, arguments: Sequence[Tree]) -> Expr:
    """A function with no formula: an unknown function of its arguments, or in notes a quantity."""
    _allow_unknown(reader, head)
    name, call = head.literal, Tree("apply", [head, *arguments], "(")
    moving = [each for each in sorted(reader.varying) if reader.scope.depends(call, each)]
    plain = not any(
        node.kind in (*STATEMENTS, "conditional", "series") for a in arguments for node in a.walk()
    )
    special = (
        name.font == "bold"
        or name in reader.evidence.arrays
        or name.plain in reader.evidence.averaged
    )
    if (
        reader.lenient
        and (special or not plain)
        and not moving
        and not (reader.varying and not special)
    ):
        return _quantity(reader, call)
    if special and reader.lenient and name.plain not in reader.evidence.averaged:
        raise Ambiguous(f"{shown(name)} has vector values and no formula, which is not checked")
    if not plain:
        leaves = _leaves(arguments)
        pattern = unparse(replaced(Tree("list", arguments), dict.fromkeys(leaves, Tree("blank"))))
        name, arguments = name._replace(upper=pattern.replace(r"\cdot", "")), leaves
    extra = [
        symbol(each) for each in sorted(reader.varying) if reader.lenient and each not in moving
    ]
    scripts = [
        part
        for part in head.parts
        if part.kind == "symbol" and part.free & (reader.locals.keys() | reader.varying)
    ]
    values = [reader.read(argument) for argument in (*arguments, *scripts, *extra)]
    if signature := reader.scope.signatures.get(head.literal):
        if len(values) == 1 and signature[0].parts != (Tree("any"),):
            wanted = Var("?", *naming.shape_of(reader, signature[0]))
            values = reader.alike([wanted, values[0]], f"give {shown(name)}, in place of")[1:]
    return Unknown(name.latex, *values)


def _leaves(trees: Sequence[Tree]) -> list[Tree]:
    found: list[Tree] = []
    for tree in trees:
        structural = tree.kind in (*STATEMENTS, "conditional", "list")
        found += _leaves(tree.parts) if structural else [tree] * (tree.kind != "sign")
    return found


def _quantity(reader: Reader, call: Tree) -> Expr:
    """φ(x_i), f̂(x) or P(y | x) as a symbol of its own, indexed as its arguments are."""
    head = call[0].literal
    reader.harmless.add(f"{shown(head)} has no formula here")
    indices = [
        symbol(name) for name in sorted(call.free) if isinstance(reader.locals.get(name), Expr)
    ]
    text = unparse(replaced(call, dict.fromkeys(indices, Tree("blank"))))
    name = Name(text.replace(r"_{\cdot}", "_{.}").replace(r"\cdot", "."), "as written")
    vector = head.font == "bold" or head in reader.evidence.arrays
    kind = reader.choose(("kind", head), ("vector", "scalar") if vector else ("scalar",), cost=3)
    rank = len(indices) + (kind == "vector")
    if rank > 2:
        raise Ambiguous("arrays with more than two indices are not checked")
    sizes = [reader.sizes.of((name, kind, axis)) for axis in range(rank)]
    array = (RandomVar if guessing.is_random(reader, head) else Var)(name.letter, *sizes)
    reader.guessed[array] = head
    if not indices:
        return array
    lines = [*indices, Tree("all")] if kind == "vector" else indices
    picked = indexing.entry(reader, array, lines)
    return picked.T if kind == "vector" else picked
