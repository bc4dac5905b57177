"""What each link is: a definition, a condition, an identity, or a line that follows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from derivations.latex.declaring import rule_in
from derivations.latex.errors import Unread
from derivations.latex.evidence import core
from derivations.latex.formulas import EQUALS
from derivations.latex.laws import is_normal
from derivations.latex.optima import unknowns_of
from derivations.latex.scope import Rule
from derivations.latex.syntax import NOTHING, Name, Tree, contains, relation, unbracketed
from derivations.latex.unparse import shown
from derivations.notes import cues, unknowns
from derivations.notes.context import (
    ORDERS,
    Context,
    Known,
    Objective,
    is_moment,
    letters_in,
    use_of,
)
from derivations.notes.judging import Outcome, Standard, judge, unchecked
from derivations.notes.link import Use
from derivations.notes.passages import Chain, Step
from derivations.notes.questions import Question
from derivations.verdict import Result, Verdict

_ASSIGNS = (":=", r"\leftarrow", r"\equiv")
_COMPARES = (*EQUALS, *ORDERS, r"\ne", r"\prec", r"\preceq")
_PARAMETERS = frozenset(r"w b \beta \theta \mu \alpha W B \Theta".split())
_COUNTS = frozenset("ijklmnN")


@dataclass
class _Progress:
    """What is known of a chain so far."""

    #: The definition that it is building.
    rule: Rule | None = None
    #: The link that was last refuted.
    broken: Step | None = None


@dataclass
class Checker:
    context: Context = field(default_factory=Context)
    progress: dict[Chain, _Progress] = field(default_factory=dict)

    def check(self, step: Step) -> Outcome:
        left, right = step.sides
        for side in (right, left):
            if isinstance(side, Unread):
                place = side.text, side.start, side.end
                return Outcome(Result(Verdict.UNREAD, reason=side.message, place=place))
        assert isinstance(left, Tree) and isinstance(right, Tree)
        state = self.progress.setdefault(step.chain, _Progress())
        outcome = _Link(self.context, step, left, right, state).outcome()
        if step.number == len(step.chain.sides) - 1:
            del self.progress[step.chain]
        return outcome

    def anticipate(self, step: Step, left: Tree, right: Tree) -> None:
        """Takes in a declaration or a bound ahead of its turn."""
        link = _Link(self.context, step, left, right, _Progress())
        if link.sign == r"\in" or (link.sign == r"\sim" and not link.is_derived_law()):
            link.declaration()
        elif link.sign in ORDERS:
            link.bound()


def _is_zero(tree: Tree | Unread) -> bool:
    return isinstance(tree, Tree) and (tree.text == "0" or tree.name.letter == "0")


def _is_probability(tree: Tree) -> bool:
    """P(Y = 1 | x) says what a symbol is for, and gives no formula."""
    call = tree.kind == "apply" or (tree.kind == "function" and tree.text == "Pr")
    return call and contains(tree, "conditional", "chain")


def _derivative_in(tree: Tree | Unread) -> Tree | None:
    """The derivative that this side is, perhaps times a constant."""
    if not isinstance(tree, Tree):
        return None
    while tree.kind in ("minus", "product", "pick"):
        tree = tree[0] if tree.kind == "pick" else tree[-1]
    return tree if tree.kind == "derivative" else None


def lists_entries(left: Tree, right: Tree) -> bool:
    """Whether left = right only shows how an array is laid out, as in y = (y₁, …, yₙ)ᵀ."""
    array = core(right)
    if array.kind not in ("matrix", "group", "family") or left.kind != "symbol":
        return False
    if (
        array.kind == "group"
        and len(array.parts) == 1
        and array[0].kind not in ("series", "symbol")
    ):
        return False
    own = left.name.letter.lower()
    return (
        contains(array, "dots")
        or (contains(array, "series") and left.name.letter in letters_in([array]))
        or array.text == r"\{"
        or array.kind == "family"
        or any(
            node.kind == "symbol" and node.name.letter.lower() == own and node.parts
            for node in array.walk()
        )
    )


class _Link:
    def __init__(
        self, context: Context, step: Step, left: Tree, right: Tree, state: _Progress
    ) -> None:
        self.context, self.step, self.state, self.scope = context, step, state, context.scope
        self.left, self.right, self.sign = left, right, step.sign.text
        self.passage, self.chain = step.passage, step.chain
        self.tree = relation(left, self.sign, right)
        self.claim = relation(left, "=" if self.sign in (*EQUALS, *_ASSIGNS) else self.sign, right)
        self.first = step.number == 1
        self.sentence = self.passage.sentence
        self.inline = not self.passage.maths.display
        self.in_case = bool(self.chain.guards or cues.CASE.search(self.sentence)) or (
            self.inline and self.passage.after.lstrip().startswith("时")
        )

    def use(self, what: str) -> Use:
        return use_of(self.passage, self.step.sign.start, what)

    def assumed(self, reason: str) -> Outcome:
        return unchecked(self.tree, Verdict.ASSUMED, reason)

    def outcome(self) -> Outcome:
        if (
            self.sign in (r"\in", r"\sim", r"\notin", r"\subset", r"\subseteq", r"\perp")
            and self.right.kind != "optimum"
        ):
            return self.declaration()
        if "optimum" in (unbracketed(self.left).kind, unbracketed(self.right).kind):
            return self.optimum()
        if is_normal(self.left) and is_normal(self.right) and self.sign == "=":
            self.claim = relation(self.left, r"\sim", self.right)
            return self.law()
        if self.sign not in (*_COMPARES, *_ASSIGNS):
            return unchecked(
                self.tree, Verdict.UNDECIDED, "only equations and inequalities are checked"
            )
        if self.claim[1].text != "=":
            return self.bound() or self.relation()
        found = (self.first and self.naming()) or self.set_to_zero() or self.relation()
        self.remember_derivative()
        return found

    def declaration(self) -> Outcome:
        subject = self.chain.sides[0] if self.sign == r"\in" else self.left
        tree = relation(subject if isinstance(subject, Tree) else self.left, self.sign, self.right)
        stated = self.sign in (r"\in", r"\sim")
        if self.sign == r"\sim" and self.is_derived_law():
            return self.law()
        if stated:
            self.context.declare(
                tree, self.use(f"what is said of {shown(tree[0].literal)}"), self.passage
            )
            if tree[0].kind == "symbol" and self.inline:
                self.context.describe_symbol(self.passage, tree[0])
        return self.assumed("a declaration")

    def is_derived_law(self) -> bool:
        left = self.left
        return left.kind != "symbol" or bool(left.name.accents) or left.name in self.scope.rules

    def law(self) -> Outcome:
        """The distribution of something that is made from other random variables."""
        facts = () if is_normal(self.left) else tuple(self.context.facts_about([self.claim]))
        questions = [Question(self.claim, facts)]
        if recent := tuple(each for each in self.recent() if not each.local):
            questions.append(Question(self.claim, facts + recent[-1:], refutes=False))
        return judge(self.context, questions, self.standard(not self.in_case))

    def bound(self) -> Outcome | None:
        """λ > 0 is a standing condition, unless it is about a symbol with a formula."""
        sides = [side for side in self.chain.sides if isinstance(side, Tree)]
        valued = [side for side in sides if side.free]
        if len(valued) != 1 or valued[0].kind != "symbol" or len(sides) != len(self.chain.sides):
            return None
        subject = valued[0]
        if not self.inline and any(self.scope.rules_for(subject.name)):
            return None
        if not self.in_case and self.sign in ORDERS:
            known = self.context.bounds.get(subject.literal)
            tree = Tree("and", [known.tree, self.tree]) if known and not self.first else self.tree
            use = self.use(f"the bound on {shown(subject.literal)}")
            self.context.bounds[subject.literal] = Known(tree, use, self.passage)
        return self.assumed("a condition")

    def naming(self) -> Outcome | None:
        """A first link whose left side is a name: a definition, an update or a solution."""
        left, right = self.left, self.right
        if lists_entries(left, right):
            self.scope.rules.pop(left.literal, None)
            (self.scope.vectors if left.parts else self.scope.arrays).add(left.name)
            if (
                core(right).kind == "group"
                and len(core(right).parts) == 1
                and core(right)[0].kind == "symbol"
            ):
                self.scope.vectors.discard(left.name)
            return self.assumed("shows how an array is laid out")
        unknown = unknowns.solves_for(self.context, left)
        earlier = [
            node
            for node in right.walk()
            if node.kind == "symbol"
            and node.name.plain == left.name.plain
            and node.parts[len(node.text) :] == left.parts[len(left.text) :]
        ]
        if (
            left.kind == "symbol"
            and earlier
            and (self.sign in _ASSIGNS or left.text or right.kind == "sum" and right[0] in earlier)
        ):
            return self.update()
        if left.text and self.sign == r"\leftarrow":
            return self.assumed("an assignment")
        if unknown is not None and right.free and not self.is_defined_here():
            return self.solution()
        rule = self.rule()
        if rule is None:
            return self.assumed("an assignment") if self.sign == r"\leftarrow" else None
        passing = self.inline and right.kind == "symbol" and not cues.DEFINES.search(self.sentence)
        if not right.free or (passing and not cues.WHERE.match(self.sentence)):
            return self.value(rule)
        old = (
            self.scope.function(rule.name, len(rule.parameters))
            if rule.parameters is not None
            else self.scope.rules.get(rule.name)
        )
        if (
            old is not None
            and old.origin == rule.origin
            or old is not None
            and old.body == rule.body
        ):
            self.state.rule = old
            self.scope.define(old)
            return self.assumed(f"defines {shown(rule.name)}")
        if self.sign not in _ASSIGNS and (old is not None or self.is_determined(rule)):
            follows = self.follows() and not cues.STATED.search(self.sentence)
            standard = self.standard(follows, inner_signs=old is not None)
            questions = self.plainly()[: 2 * (old is not None)] + [*self.from_equations()][:2]
            found = judge(self.context, questions, standard) if questions else None
            if found and (found.holds or found.verdict == Verdict.REFUTED):
                if old is None or left.kind == "function":
                    self.define(rule)
                return found
        self.define(rule)
        return self.assumed(f"defines {shown(rule.name)}" + " anew" * (old is not None))

    def is_defined_here(self) -> bool:
        return bool(cues.DEFINES.search(self.sentence)) and not cues.ZERO.search(self.sentence)

    def is_determined(self, rule: Rule) -> bool:
        """Whether the line before it is an equation that could be solved for this name."""
        latest = self.context.equations[-1] if self.context.equations else None
        return bool(
            latest and rule.parameters is None and rule.name in latest.tree.free and self.follows()
        )

    def rule(self) -> Rule | None:
        left, right = self.left, self.right
        if left.kind == "function" and left.text == "log" and left[0] == left[1] == NOTHING:
            left, right = (
                unbracketed(left[2]),
                Tree("function", [NOTHING, NOTHING, Tree("group", [right], "(")], "exp"),
            )
            if (left[0] if left.kind == "apply" else left).name.letter not in ("L", "l", r"\ell"):
                return None
        if (
            is_moment(left)
            and not self.scope.function(Name("E"))
            and not (
                left.kind == "apply"
                and left[1].name.letter in _PARAMETERS
                and not left[1].name.accents
            )
        ):
            return None
        rule = rule_in(self.scope, left, right)
        if rule is None or (left.kind == "symbol" and left.name.letter in _COUNTS and self.inline):
            return None
        return replace(rule, origin=self.use(f"the definition of {shown(rule.name)}"))

    def value(self, rule: Rule) -> Outcome:
        """x = 2 is an example or a case, and is not kept beyond its paragraph."""
        if rule.parameters is None:
            self.context.equations.append(
                Known(self.claim, self.use("the value there"), self.passage, local=True)
            )
        return self.assumed(f"gives {shown(rule.name)} a value")

    def define(self, rule: Rule) -> None:
        self.state.rule = rule
        if (
            _is_probability(rule.body)
            or self.chain.guards
            or (
                self.inline and self.in_case and rule.parameters is None and len(rule.body.free) < 2
            )
        ):
            return
        self.context.define(rule)
        self.maybe_objective(rule)

    def maybe_objective(self, rule: Rule) -> None:
        name = rule.name
        usual = name.letter in ("J", "L", "E", "Q", "R", "S", "C", r"\ell", "l") or name.is_word
        spoken = cues.OPTIMISES.search(self.sentence)
        if (
            not (usual or (spoken and rule.parameters))
            or rule.indices
            or not contains(rule.body, "fold", "norm", "transpose", "power", "prime", "function")
        ):
            return
        found = [
            each
            for each in rule.parameters or ()
            if each.kind == "symbol" and self.scope.depends(rule.body, each.name)
        ]
        likely = [
            each
            for each in found
            if each.name.letter in _PARAMETERS or each.name.letter == r"\sigma"
        ]
        if not likely and (not found or all(each.name.letter == r"\lambda" for each in found)):
            inside = (
                node
                for node in rule.body.walk()
                if node.is_letter and node.name.letter in ("w", r"\beta", r"\theta")
            )
            likely = list(dict.fromkeys(inside))[:1]
        if not (likely or (found and spoken)):
            return
        head = self.chain.sides[0]
        assert isinstance(head, Tree)
        upward = (
            bool(cues.MAXIMISES.search(self.sentence))
            or head.kind == "function"
            or name.letter == r"\ell"
        )
        use = replace(rule.origin, what=f"the objective {shown(name)}")
        self.context.pose(
            Objective(head, tuple(likely or found), use, self.passage.section, upward)
        )

    def update(self) -> Outcome:
        claim = (
            None
            if contains(self.right, "derivative")
            else unknowns.descent_step(self.context, self.claim)
        )
        objective = self.context.objective
        if claim is None or objective is None:
            return self.assumed("an update rule")
        hidden = self.hidden() | unknowns.names_of(self.context, list(objective.unknowns))
        found = judge(
            self.context,
            [Question(claim, (), hidden, None, (objective.use,))],
            replace(
                self.standard(objective.section == self.passage.section and objective.explicit),
                loose=True,
            ),
        )
        return found if found.verdict != Verdict.UNDECIDED else self.assumed("an update rule")

    def solution(self) -> Outcome:
        context = self.context
        hidden = self.hidden() | unknowns.names_of(context, context.unknowns())
        derived = list(self.from_equations())
        optimal = list(unknowns.about_optimum(context, self.claim, hidden))
        objective = context.objective
        near = objective is not None and objective.section >= self.passage.section - 2
        optimal = [replace(each, refutes=each.refutes and near) for each in optimal]
        questions = (
            derived + optimal if context.stationary or context.gradients else optimal + derived
        )
        if any(self.scope.rules_for(self.left.literal)):
            questions.append(Question(self.claim, hidden=frozenset(), refutes=False))
        presented = self.follows() or self.sign == r"\leftarrow"
        found = judge(context, questions, self.standard(presented)) if questions else None
        rule = self.rule() if self.sign != r"\leftarrow" else None
        if rule is not None and not self.chain.guards:
            self.state.rule = rule
            context.define(rule)
            context.solved.add(rule.name)
        self.remember_equation()
        if found is None or (
            found.verdict == Verdict.UNDECIDED and rule is not None and not presented
        ):
            return self.assumed(f"defines {shown(self.left.literal)}")
        return found

    def optimum(self) -> Outcome:
        left, right = unbracketed(self.left), unbracketed(self.right)
        previous = self.context.objective
        if left.kind == right.kind == "optimum" and left[1].kind == "apply":
            head = left[1]
            known = self.scope.function(head[0].literal, len(head.parts) - 1)
            if (known is None or len(known.parameters or ()) != len(head.parts) - 1) and (
                rule := rule_in(self.scope, head, right[1])
            ):
                self.context.define(
                    replace(rule, origin=self.use(f"the definition of {shown(rule.name)}"))
                )
                pose(self.context, right, self.use("the objective"), self.passage.section)
                return self.assumed(f"defines {shown(rule.name)}")
        for side in (left, right):
            if side.kind == "optimum" and (previous is None or side[1] != previous.body):
                pose(self.context, side, self.use("the objective"), self.passage.section)
        other = right if left.kind == "optimum" else left
        if other.kind in ("symbol", "apply") or (
            other.kind == "group" and all(part.kind == "symbol" for part in other.parts)
        ):
            for part in other.parts if other.kind == "group" else [other]:
                self.scope.rules.pop(part.literal, None)
            return self.assumed("names an optimum")
        if left.kind == right.kind == "optimum" and not left.text.startswith("arg"):
            # Authors write min f = min g for two problems that have the same solutions.
            left, right = (
                Tree("optimum", side.parts, "arg" + side.text.removeprefix("arg"))
                for side in (left, right)
            )
        claim = relation(left, "=" if self.sign == r"\in" else self.claim[1].text, right)
        if (
            left.kind == "optimum" != right.kind
            and not left.text.startswith("arg")
            and self.first
            and contains(right, "fold", "norm", "transpose")
            and any(each.name in right.free for each in unknowns_of(left))
        ):
            rule = rule_in(self.scope, left[1], right)
            if rule is not None:
                self.context.define(
                    replace(rule, origin=self.use(f"the definition of {shown(rule.name)}"))
                )
                return self.assumed(f"defines {shown(rule.name)}")
        varied = [
            each for side in (left, right) if side.kind == "optimum" for each in unknowns_of(side)
        ]
        hidden = self.hidden() | unknowns.names_of(self.context, varied)
        found = judge(self.context, [Question(claim, hidden=hidden)], self.standard(True))
        head = self.chain.sides[0]
        if (
            right.kind != "optimum"
            and isinstance(head, Tree)
            and head.kind == "symbol"
            and (rule := rule_in(self.scope, head, right))
        ):
            self.context.define(
                replace(rule, origin=self.use(f"the definition of {shown(rule.name)}"))
            )
            self.context.solved.add(rule.name)
        return found

    def set_to_zero(self) -> Outcome | None:
        """A derivative, or what it came to, that is equated to zero is a condition."""
        sides = self.chain.sides
        if not (_is_zero(self.left) or _is_zero(self.right)):
            return None
        other = self.right if _is_zero(self.left) else self.left
        slopes = [each for side in sides if (each := _derivative_in(side))]
        if not slopes:
            return None
        if (
            self.first
            and _derivative_in(other)
            and self.sign != "!="
            and not cues.ZERO.search(self.sentence)
        ):
            found = judge(self.context, self.plainly()[:1], Standard(follows=False))
            if found.verdict == Verdict.PROVED:
                return found
        if len(sides) == 2:
            variable = _variable_of(self.context, slopes[0])
            if variable is not None and variable not in self.context.gradients:
                self.context.differentiate(
                    variable, other, self.use("the derivative, set to zero"), self.passage
                )
        self.context.stationary |= not self.chain.guards
        return self.assumed("a condition: the derivative is set to zero")

    def remember_derivative(self) -> None:
        sides = self.chain.sides
        slope = _derivative_in(sides[_is_zero(sides[0])])
        if slope is None or len(slope[0].parts) > 1 or _is_zero(self.right) or _is_zero(self.left):
            return
        variable = _variable_of(self.context, slope)
        if variable is not None and not self.in_case:
            was = self.context.stationary and not self.first
            self.context.differentiate(
                variable, self.right, self.use("the derivative, set to zero"), self.passage
            )
            self.context.stationary = (
                was or any(map(_is_zero, sides)) or bool(cues.ZERO.search(self.sentence))
            )

    def follows(self) -> bool:
        led = self.chain.follows or bool(cues.FOLLOWS.search(self.sentence))
        return led and not self.in_case

    def standard(self, follows: bool, algebra: bool = False, inner_signs: bool = False) -> Standard:
        after = self.passage.after[:200] if not self.inline else ""
        denied = cues.DENIED.search(self.sentence + after) and not self.passage.deliberate
        loose = bool(cues.LOOSE.search(self.passage.before[-250:] + after))
        return Standard(
            (follows or self.passage.deliberate) and not denied,
            algebra and not self.inline,
            loose,
            inner_signs,
        )

    def hidden(self) -> frozenset[Name]:
        """Models of the data, and definitions of what the chain differentiates in."""
        sides = [
            side
            for side in self.chain.sides[max(0, self.step.number - 8) : self.step.number + 1]
            if isinstance(side, Tree)
        ]
        slopes = [node for side in sides for node in side.walk() if node.kind == "derivative"]
        variables = [each for slope in slopes if (each := _variable_of(self.context, slope))]
        varied = {
            twin
            for each in variables
            for name in (each.name, each.literal)
            for twin in name.twins()
        }
        random = any(is_moment(node) for side in sides for node in side.walk())
        own = (
            {self.state.rule.name}
            if self.state.rule and self.state.rule.parameters is None
            else set()
        )
        return frozenset(
            (varied | own | (set() if random and not slopes else self.context.models))
            & self.scope.rules.keys()
        )

    def guards(self) -> tuple[Known, ...]:
        return tuple(
            Known(each, self.use("its own condition"), local=True)
            for each in self.chain.guards
            if each.kind != "label"
        )

    def as_identity(self) -> Iterator[Question]:
        context, hidden, guards = self.context, self.hidden(), self.guards()
        reached = {name for tree in self.scope.behind([self.claim]) for name in tree.free}
        in_use = frozenset(name for name in self.scope.rules if reached.intersection(name.twins()))
        varies = contains(self.claim, "derivative")
        if in_use - hidden and not varies and not any(map(is_moment, self.claim.walk())):
            yield Question(self.claim, guards, in_use, shortcut=True)
        yield Question(
            self.claim,
            guards,
            hidden
            | (
                context.solved & in_use
                if not any(map(is_moment, self.claim.walk()))
                else frozenset()
            ),
        )
        if (hidden | context.solved) & in_use:
            yield Question(
                self.claim,
                guards,
                context.models & in_use if varies else frozenset(),
                refutes=not varies,
            )
        facts = tuple(context.facts_about([self.claim]))
        random = any(map(is_moment, self.claim.walk()))
        if facts or (random and context.independence):
            yield Question(
                self.claim, guards + facts, hidden, context.independence if random else None
            )
        if in_use - hidden:
            stale = ("it holds if the symbols in it are not as they were defined before",)
            yield Question(
                self.claim, guards, in_use, notes=stale * varies, proves=not varies, refutes=False
            )

    def plainly(self) -> list[Question]:
        return [each for each in self.as_identity() if not each.shortcut]

    def recent(self) -> list[Known]:
        """The earlier equations that share a symbol with this link."""
        letters = letters_in(self.scope.behind([self.claim])) - _COUNTS
        return [
            each
            for each in self.context.equations
            if letters & letters_in([each.tree])
            and (
                not each.local
                or (
                    each.passage
                    and self.passage.paragraph - each.passage.paragraph
                    <= (each.passage.maths.display or not self.inline)
                )
            )
        ]

    def from_equations(self) -> Iterator[Question]:
        """The link as a consequence of the line before, of a zero derivative, or of a system."""
        context = self.context
        solving = [each for each in context.unknowns() if unknowns.spellings(self.claim, each)]
        claim, notes = unknowns.respelled(self.claim, context.unknowns() if solving else [])
        hidden = self.hidden() | (
            unknowns.names_of(context, context.unknowns()) if solving else frozenset()
        )
        recent = self.recent()
        displays = [tuple(group) for _, group in groupby(recent, lambda each: each.passage)]
        sets: list[tuple[Known, ...]] = []
        if solving and context.gradients and (context.stationary or context.objective):
            letters = {each.name.letter for each in context.unknowns()}
            sets.append(
                tuple(
                    known
                    for variable, known in context.gradients.items()
                    if variable.name.letter in letters
                )
            )
        sets += [tuple(recent[-1:]), *displays[:-4:-1]]
        optimised = context.objective and (
            context.objective.explicit
            or context.stationary
            or cues.OPTIMISES.search(self.sentence)
            or cues.ZERO.search(self.sentence)
        )
        if (
            solving
            and context.objective
            and optimised
            and not context.objective.constrained
            and self.claim[1].text == "="
        ):
            sets.append(unknowns.stationary_point(context.objective))
        sets.append(tuple(recent) + tuple(context.facts_about([claim])))
        for premises in dict.fromkeys(filter(None, sets)):
            # A name that the premise has just been solved for is still free in that premise.
            named = {
                each.tree[0].literal for each in premises if each.tree.kind == "chain"
            } & self.scope.rules.keys()
            sure = not any(each.local for each in premises)
            yield Question(
                claim, self.guards() + premises, hidden | named, notes=notes, refutes=sure
            )

    def remember_equation(self) -> None:
        claim, _ = unknowns.respelled(self.claim, self.context.unknowns())
        use = self.use("the equation there")
        if is_moment(self.left) and not contains(self.right, "function") and not self.in_case:
            self.context.facts[self.left, "moment"] = Known(self.claim, use, self.passage)
        elif not contains(self.claim, "dots", "integral", "limit") and not any(
            map(_is_probability, self.claim.walk())
        ):
            self.context.equations.append(
                Known(claim, use, self.passage, local=self.in_case or self.inline)
            )

    def relation(self) -> Outcome:
        """A link between two expressions."""
        context, state = self.context, self.state
        head = self.chain.sides[0]
        computes = _derivative_in(self.left) is not None or is_moment(self.left)
        recent = self.recent()
        if self.first and any(each.tree == self.claim for each in recent):
            return self.assumed("repeats an earlier line")
        computes = computes and not any(
            self.left in each.tree.walk() and each.tree[0] != self.left
            for each in recent
            if not each.local
        )
        derived = not self.first or (
            computes and not (is_moment(self.left) and cues.ASSUMES.search(self.sentence))
        )
        slope = any(_derivative_in(side) for side in self.chain.sides[:2])
        ends_in_zero = _is_zero(self.chain.sides[-1]) or _is_zero(head)
        identity = self.plainly()
        equations = list(self.from_equations())
        if derived:
            if slope:
                solving = {known.use for known in context.gradients.values()} | {
                    each.use
                    for each in context.equations
                    if any(unknowns.spellings(each.tree, u) for u in context.unknowns())
                }
                equations = [
                    each
                    for each in equations
                    if not any(
                        p.use in solving or contains(p.tree, "derivative") and _is_zero(p.tree[-1])
                        for p in each.premises
                    )
                ]
            questions = identity + [replace(each, refutes=False) for each in equations[-2:]]
        else:
            presented = self.follows() or (
                ends_in_zero and context.stationary and bool(cues.ZERO.search(self.sentence))
            )
            equations = [replace(each, refutes=each.refutes and presented) for each in equations]
            if self.claim[1].text != "=":
                identity = [replace(each, refutes=False) for each in identity]
            questions = identity[:1] + equations + identity[1:]
        stated = bool(cues.ASSUMES.search(self.sentence)) and not derived
        standard = self.standard(
            derived or not (stated or self.in_case),
            algebra=derived and not self.in_case and not ends_in_zero,
        )
        standard = replace(standard, loose=standard.loose or (ends_in_zero and not self.first))
        shortcuts = [each for each in self.as_identity() if each.shortcut]
        found = judge(context, shortcuts + questions, standard)
        if found.verdict == Verdict.REFUTED:
            found = self.unless_inherited(found, identity[0])
        if (
            found.verdict == Verdict.UNDECIDED
            and state.rule is not None
            and self.right.free
            and self.sign in EQUALS
        ):
            found = self.continued(state.rule) or found
        if (
            not self.first
            and not found.holds
            and is_moment(self.left)
            and not any(map(is_moment, self.right.walk()))
        ):
            self.remember_equation()
        is_identity = found.verdict == Verdict.PROVED and not found.result.used
        if (self.first or _is_zero(self.right)) and not is_identity and not slope:
            self.remember_equation()
        if (
            found.verdict == Verdict.UNDECIDED
            and not derived
            and (
                stated
                or self.sign == "!="
                or (cues.STATED.search(self.sentence) and not self.follows())
            )
        ):
            return self.assumed("a condition")
        return found

    def unless_inherited(self, found: Outcome, question: Question) -> Outcome:
        """A wrong side breaks the links on both sides of it; only the first is reported."""
        broken, self.state.broken = self.state.broken, self.step
        if (
            broken is None
            or broken.number != self.step.number - 1
            or not isinstance(sound := broken.sides[0], Tree)
        ):
            return found
        skipping = replace(question, claim=relation(sound, self.claim[1].text, self.right))
        if not judge(self.context, [skipping], Standard(follows=False)).holds:
            return found
        line = broken.passage.maths.locate(broken.sign.start).line
        reason = f"its left side has the slip of line {line}; its right side is right again"
        return unchecked(self.tree, Verdict.UNDECIDED, reason)

    def continued(self, rule: Rule) -> Outcome | None:
        """In a = b = c, where b = c cannot be derived, a is c from here on."""
        head = self.chain.sides[0]
        assert isinstance(head, Tree)
        naming = _Link(self.context, self.step, head, self.right, self.state)
        if (new := naming.rule()) is not None and not contains(
            self.right, "dots", "integral", "limit", "conditional"
        ):
            solved = rule.name in self.context.solved
            naming.define(new) if not solved else self.context.scope.define(new)
        middle = rule_in(self.scope, self.left, self.right)
        if middle is None or any(self.scope.rules_for(middle.name)):
            return None
        self.context.define(
            replace(middle, origin=self.use(f"the definition of {shown(middle.name)}"))
        )
        return self.assumed(f"defines {shown(middle.name)}")


def _variable_of(context: Context, slope: Tree) -> Tree | None:
    variable = core(slope[0][0])
    if variable == NOTHING:
        operand = core(slope[1])
        if operand.kind == "apply" and len(operand.parts) == 2:
            variable = operand[1]
        elif context.objective is not None:
            variable = context.objective.unknowns[0]
    return variable if variable.kind == "symbol" else None


def pose(context: Context, optimum: Tree, use: Use, section: int) -> None:
    varied = unknowns_of(optimum)
    if not varied:
        inside = (
            node
            for node in optimum[1].walk()
            if node.is_letter and node.name.letter in ("w", r"\beta", r"\theta")
        )
        varied = list(dict.fromkeys(inside))[:1]
    limits = any(part.kind == "chain" and part[1].text != r"\in" for part in optimum[0].parts)
    if varied:
        context.pose(
            Objective(
                optimum[1], tuple(varied), use, section, optimum.text.endswith("max"), True, limits
            )
        )
