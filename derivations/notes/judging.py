"""From the ways of taking a link to one result.

A link is proved if some plausible reading is. It is refuted only if every reading fails, and
there is also a sign that nothing was left unsaid: either one small edit makes it provable, or it
is plain algebra in which both sides hold the same symbols.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from derivations import language as lang
from derivations.language.latex import to_latex
from derivations.latex.errors import Ambiguous, Unread
from derivations.latex.search import NoReading
from derivations.latex.syntax import Tree
from derivations.latex.unparse import unparse
from derivations.notes.context import Context
from derivations.notes.effort import OutOfTime, glance, guarded, settle, settle_edit
from derivations.notes.link import Use
from derivations.notes.questions import Question, Sense, senses
from derivations.notes.slips import Slip, is_closed, is_stray, near_miss, reorderings
from derivations.notes.special import excuse
from derivations.proving import decide
from derivations.verdict import Repair, Result, Verdict

#: Failing questions for which a mending edit is looked for.
MOST_MENDED = 4
MOST_TESTED = 2


@dataclass(frozen=True)
class Outcome:
    result: Result
    uses: tuple[Use, ...] = ()
    suggestion: str | None = None

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict

    @property
    def holds(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)


def unchecked(tree: Tree, verdict: Verdict, reason: str, suggestion: str | None = None) -> Outcome:
    return Outcome(Result(verdict, reading=unparse(tree), reason=reason), (), suggestion)


@dataclass(frozen=True)
class Standard:
    """How readily a failing link may be called a slip."""

    #: Whether the text presents it as following.
    follows: bool = True
    #: Whether failing as plain algebra is enough, with no small edit that mends it.
    algebra: bool = False
    #: Whether the text lets constant factors go.
    loose: bool = False
    #: Whether only a sign inside it counts, as when a name may be defined anew.
    inner_signs: bool = False
    #: Whether the right side is worked out from the left.
    derived: bool = False
    #: Says whether the chain holds when it skips the right side.
    bridged: Callable[[], bool] | None = None
    #: Qualities, such as being centred, that the text has mentioned.
    qualities: frozenset[str] = frozenset()


@dataclass
class _Trial:
    context: Context
    #: The first reading of each question that has a counterexample.
    failed: list[tuple[Question, Sense]] = field(default_factory=list)
    #: Later readings that fail too, but that leave no symbol on one side only.
    rivals: list[tuple[Question, Sense]] = field(default_factory=list)
    #: The best that was found short of a proof; it rules out a refutation.
    fallback: Outcome | None = None
    #: Why the first question has no verdict.
    obstacle: Outcome | None = None
    misfit: str = ""
    tested: int = 0
    seen: set[Sense] = field(default_factory=set)

    def ask(self, question: Question, first: bool) -> Outcome | None:
        try:
            for number, sense in enumerate(senses(self.context, question)):
                if question.shortcut:
                    return self.shortcut(question, sense)
                if sense in self.seen:
                    return None
                self.seen.add(sense)
                outcome = self.weigh(question, sense, number)
                if outcome is not None:
                    return outcome if outcome.verdict == Verdict.PROVED else None
        except NoReading as failure:
            self.misfit = self.misfit or failure.misfit.message * first
        except (Ambiguous, Unread) as error:
            if first:
                hint = error.suggestion if isinstance(error, Ambiguous) else None
                self.obstacle = unchecked(question.claim, Verdict.UNDECIDED, error.message, hint)
        return None

    def shortcut(self, question: Question, sense: Sense) -> Outcome | None:
        if sense.reader.strains or not glance(sense.claim, sense.given).supports:
            return None
        result = settle_edit(sense.claim, sense.given)
        return _outcome(question, sense, result) if result.verdict == Verdict.PROVED else None

    def weigh(self, question: Question, sense: Sense, number: int) -> Outcome | None:
        """None if this reading fails, so that the next should be tried."""
        look = glance(sense.claim, sense.given)
        if look.counterexample:
            result = None
        elif look.agreeing:
            result = settle(sense.claim, sense.given)
        else:
            result = Result(Verdict.UNDECIDED, reading=to_latex(sense.claim), reason=look.reason)
        if result is None or result.verdict == Verdict.REFUTED:
            if number == 0:
                self.failed.append((question, sense))
            elif (
                not question.premises
                and not _lonely(sense.claim)
                and self.failed
                and _lonely(self.failed[0][1].claim)
            ):
                self.rivals.append((question, sense))
            return None
        if number and _has_lost_chance(sense):
            return None
        outcome = _outcome(question, sense, result)
        strain = _strain(question, sense, self.failed[-1][1] if number and self.failed else None)
        if strain and outcome.holds:
            doubtful = Result(Verdict.UNDECIDED, reading=result.reading, reason=strain[0])
            outcome = Outcome(doubtful, outcome.uses, strain[1])
            self.fallback = self.fallback or outcome
        elif outcome.verdict == Verdict.TESTED:
            self.tested += 1
            self.fallback = self.fallback if self.fallback and self.fallback.holds else outcome
        elif outcome.verdict == Verdict.UNDECIDED and not question.premises and not number:
            self.obstacle = self.obstacle or outcome
        return outcome


def _strain(question: Question, sense: Sense, first: Sense | None) -> tuple[str, str | None] | None:
    """Why it proves nothing that this reading holds, and a given that would settle it."""
    if not question.proves:
        return question.notes[0], None
    if sense.reader.strains:
        return f"it holds only if {next(iter(sense.reader.strains))}", None
    if first is None:
        return None
    arrays = {name for variable, name in first.reader.guessed.items() if not variable.is_scalar}
    for variable, name in sense.reader.guessed.items():
        if (
            variable.is_scalar
            and name in arrays
            and name.is_capital
            and first.reader.evidence.has_arrays
        ):
            return (
                f"it holds if {variable} is a scalar, but not for a matrix",
                rf"{name.latex} \in \mathbb{{R}}",
            )
        if variable.is_scalar and name in arrays and first.reader.evidence.capitals_meet:
            return (
                f"it holds if {variable} is a scalar, but not for a matrix",
                rf"{name.latex} \in \mathbb{{R}}",
            )
    return None


def _has_lost_chance(sense: Sense) -> bool:
    """Nobody means a variance or an expectation in which nothing is random."""
    return bool(sense.reader.evidence.averaged) and not any(v.random for v in sense.claim.free)


def _outcome(question: Question, sense: Sense, result: Result) -> Outcome:
    needed = result.used if result.verdict == Verdict.PROVED else sense.given
    uses = [*question.uses, *sense.reader.origins, *(sense.origins.get(each) for each in needed)]
    usual = tuple(
        use.what
        for use in uses
        if use and not use.file and not use.line and use.what.endswith("usual")
    )
    notes = (*question.notes, *sense.notes, *usual, *result.notes)
    lines = [use for use in dict.fromkeys(uses) if use and use.what not in usual]
    return Outcome(replace(result, notes=notes), tuple(lines))


def is_identity(context: Context, question: Question) -> bool:
    """Whether the likeliest reading is proved."""
    try:
        sense = next(senses(context, question))
    except (NoReading, Ambiguous, Unread):
        return False
    sound = not sense.reader.strains and glance(sense.claim, sense.given).supports
    return sound and settle_edit(sense.claim, sense.given).verdict == Verdict.PROVED


def judge(context: Context, questions: Sequence[Question], standard: Standard) -> Outcome:
    """The likeliest question comes first."""
    trial = _Trial(context)
    try:
        with guarded():
            return _conclude(trial, questions, standard)
    except OutOfTime:
        reason = "it took too long to settle: put a step in between"
        return trial.fallback or unchecked(questions[0].claim, Verdict.UNDECIDED, reason)


def _conclude(trial: _Trial, questions: Sequence[Question], standard: Standard) -> Outcome:
    context = trial.context
    main = next((each for each in questions if not each.shortcut), questions[0])
    for question in questions:
        if proved := trial.ask(question, question is main):
            return proved
        # More premises rarely make a proof easier to find, and they make the search long.
        if trial.tested >= MOST_TESTED:
            break
    claim = main.claim
    if trial.fallback is not None:
        return trial.fallback
    if trial.obstacle is not None:
        return trial.obstacle
    if trial.misfit:
        slip = standard.follows and _misordered(context, questions, trial.misfit, standard.derived)
        return slip or unchecked(claim, Verdict.UNDECIDED, f"no reading fits: {trial.misfit}")
    if not trial.failed:
        return unchecked(
            claim, Verdict.UNDECIDED, "no values were found that fit the lines before it"
        )
    found = _failure(trial.failed + trial.rivals[:1], standard)
    chosen = trial.failed[0][1].reader.chosen
    forced = any(
        isinstance(key, tuple) and key[0] == "kind" and key[1].font == "bold" for key in chosen
    )
    forced = forced or bool(trial.failed[0][1].reader.strains)
    if found.verdict == Verdict.UNDECIDED and forced and standard.follows:
        return _misordered(context, questions, "the shapes do not fit", standard.derived) or found
    return found


def _failure(failed: list[tuple[Question, Sense]], standard: Standard) -> Outcome:
    candidates = [
        pair
        for pair in failed
        if pair[0].refutes and not pair[1].reader.strains and _is_about_premises(*pair)
    ]
    slip = Slip()
    for question, sense in candidates[:MOST_MENDED] if standard.follows else ():
        slip = Slip(assumption=excuse(sense, standard.qualities))
        if slip.assumption is None:
            slip = near_miss(sense, standard.loose, standard.inner_signs, standard.derived)
        if slip.assumption is not None:
            reason = f"it is false in general, but holds if {slip.assumption}"
            result = Result(Verdict.UNDECIDED, reading=to_latex(sense.claim), reason=reason)
            return replace(_outcome(question, sense, result), suggestion=to_latex(slip.assumption))
        plain = (
            standard.algebra and not question.premises and not standard.loose and is_closed(sense)
        )
        if not slip.repair and not plain and standard.bridged and question is failed[0][0]:
            plain = not standard.loose and is_stray(sense) and standard.bridged()
        if slip.repair or (plain and question is failed[0][0]):
            result = decide(sense.claim, sense.given)
            if result.verdict == Verdict.REFUTED:
                repairs = (slip.repair,) if slip.repair else ()
                return _outcome(question, sense, replace(result, repairs=repairs))
    question, sense = failed[0]
    reasons = [*sense.reader.doubts, *_one_sided(sense.claim)]
    why = f" ({reasons[0]})" if reasons else ""
    reason = f"it does not hold in general, so it may rest on something that was not read{why}"
    result = Result(Verdict.UNDECIDED, reading=to_latex(sense.claim), reason=reason)
    return replace(_outcome(question, sense, result), suggestion=_missing(sense, question))


def _is_about_premises(question: Question, sense: Sense) -> bool:
    """Whether the link could follow from these premises, going by its symbols."""
    stated = [
        each
        for each, use in sense.origins.items()
        if any(use == p.use for p in question.premises if not p.local)
    ]
    new = {v for v in sense.claim.free - lang.Items(*stated).free if isinstance(v, lang.Var)}
    return not stated or not new.intersection(_lonely(sense.claim))


def _lonely(claim: lang.Formula) -> list[lang.Variable]:
    if not isinstance(claim, lang.Rel):
        return []
    lonely = (claim.rhs.free - claim.lhs.free, claim.lhs.free - claim.rhs.free)
    return [v for side in lonely for v in sorted(side, key=str) if isinstance(v, lang.Var)]


def _one_sided(claim: lang.Formula) -> Iterator[str]:
    return (f"{variable} is on one side only" for variable in _lonely(claim))


def _missing(sense: Sense, question: Question) -> str:
    """The given to add: a definition of a symbol that comes from nowhere, or the link itself."""
    claim = sense.claim
    if isinstance(claim, lang.Rel) and claim.lhs.free:
        new = [v for v in _lonely(claim) if v not in claim.lhs.free]
        if len(new) == 1 and new[0] != claim.rhs:
            return rf"{to_latex(new[0])} = \dots"
    return unparse(question.claim)


def _misordered(
    context: Context, questions: Sequence[Question], misfit: str, derived: bool
) -> Outcome | None:
    """Shapes that cannot agree are a slip if swapping or transposing a factor mends the link."""
    claim = questions[0].claim
    for description, edited in reorderings(claim, derived):
        for question in questions:
            if not question.proves or question.shortcut or question.claim != claim:
                continue
            try:
                sense = next(senses(context, replace(question, claim=edited)))
            except (NoReading, Ambiguous, Unread):
                break
            if sense.reader.strains or glance(sense.claim, sense.given).counterexample:
                continue
            result = settle_edit(sense.claim, sense.given)
            if result.verdict == Verdict.PROVED:
                repair = Repair(description, sense.claim)
                refuted = Result(
                    Verdict.REFUTED, reading=unparse(claim), reason=misfit, repairs=(repair,)
                )
                return Outcome(refuted, _outcome(question, sense, result).uses)
    return None
