"""Reading what a learner types: a statement, a chain, `= …`, or only what fills the blank."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from derivations import language as lang
from derivations.authoring.record import Rule
from derivations.language import Expr, Formula, Rel
from derivations.latex import Ambiguous, Scope, Unread, read_in
from derivations.latex.scope import name_of
from derivations.latex.statements import STATEMENTS, parse
from derivations.latex.tokens import tokenize
from derivations.latex.vocabulary import RELATIONS
from derivations.teach.frames import BLANK, answer_frame, blanks_in
from derivations.teach.tasks import Task

#: Stands for the left side that a line such as `= …` leaves out.
_LEFT = r"\Upsilon_{left}"
#: Letters that need no introduction: I, T, E, e, d and the usual indices.
_STANDARD = "itedjk"
_ARROWS = (r"\implies", r"\iff")


def links_of(line: Formula) -> tuple[Formula, ...]:
    """The parts of a line that are marked one by one."""
    return line.args if isinstance(line, lang.And) and line.args else (line,)


def read_line(task: Task, text: str, earlier: Sequence[Formula] = ()) -> list[Formula]:
    """Each plausible reading of `text`, the likeliest first.

    `earlier` are the learner's accepted lines for this task. Raises what the reader raises.
    """
    if (place := text.find(BLANK)) >= 0:
        raise Unread("a blank is still to be filled in", text, place, place + len(BLANK))
    # Spaces take the place of what is dropped, so that an error points at the right spot.
    source = text.replace("$", " ")
    try:
        first = next((t for t in tokenize(source) if t.kind != "gap" and t.text != "&"), None)
        if first is not None and first.text in _ARROWS:
            source = " " * first.end + source[first.end :]
        elif first is not None and first.text in RELATIONS:
            return _continued(task, " " * first.start + source[first.start :], earlier)
        return _whole(task, source) if parse(source).kind in STATEMENTS else [_filled(task, source)]
    except Unread as error:
        error.text = text
        raise
    except (lang.ShapeError, Ambiguous):
        # The shape of a symbol that the lesson does not have was only a guess.
        letters = {name_of(name).letter.lower() for name in _names(task)} | set(_STANDARD)
        tokens = tokenize(source)
        # A word before a bracket, or with a backslash, is a function.
        used = [
            token.text
            for token, after in zip_longest(tokens, tokens[1:])
            if token.kind == "letter"
            or (
                token.kind == "word"
                and source[token.start] != "\\"
                and not (after and after.text == "(")
            )
        ]
        _refuse([letter for letter in used if letter.lower() not in letters])
        raise


def _names(task: Task) -> set[str]:
    named = lang.Variable | lang.Unknown | lang.Definition
    return {part.name for part in task.vocabulary.walk() if isinstance(part, named)}


def _refuse(strangers: Sequence[str]) -> None:
    if strangers:
        names = sorted({str(lang.Var(name)) for name in strangers})
        raise Unread(f"this lesson has no symbol {' or '.join(names)}")


def require_familiar(task: Task, line: Formula) -> None:
    """Raise `Unread` if the line has a symbol that means nothing in the lesson."""
    used = [v.name for v in line.free if not isinstance(v, lang.Index)]
    used += [part.name for part in line.walk() if isinstance(part, lang.Unknown)]
    _refuse([name for name in used if name not in _names(task)])


def _readings(scopes: Sequence[Scope], source: str) -> list[Formula]:
    readings = [read_in(scopes[0], source)]
    for scope in scopes[1:]:
        with suppress(Unread, Ambiguous, lang.ShapeError):
            readings.append(read_in(scope, source))
    every = (each for reading in readings for each in (reading, *reading.alternatives))
    return list(dict.fromkeys(each.claim for each in every))


def _whole(task: Task, source: str) -> list[Formula]:
    lines = (_undecorated(task, line) for line in _readings(task.scopes, source))
    return [_about_optimum(task, line) for line in lines]


def _undecorated(task: Task, line: Formula) -> Formula:
    """Where w is to be solved for, ŵ or w* means w, unless it already means something."""
    unknown = task.goal.args[1] if task.rule == Rule.SOLVE else None
    if not isinstance(line, Rel) or not isinstance(unknown, lang.Var):
        return line
    left = line.lhs
    name = left.definition.name if isinstance(left, lang.Call) else getattr(left, "name", "")
    is_new = left not in lang.Items(task.statement, *task.known).walk()
    if is_new and left.shape == unknown.shape and name:
        if name_of(name).letter == name_of(unknown.name).letter:
            return Rel(line.op, unknown, line.rhs)
    return line


def _about_optimum(task: Task, line: Formula) -> Formula:
    """Where an optimum is asked for, `w = …` says where it is."""
    goal = task.goal
    if not isinstance(goal, lang.Optimum):
        return line
    equations = [link for link in links_of(line) if isinstance(link, Rel) and link.op == "="]
    values = {equation.lhs: equation.rhs for equation in equations}
    if len(values) < len(links_of(line)) or set(values) != set(goal.variables):
        return line
    point = [values[variable] for variable in goal.variables]
    return type(goal)(goal.objective, goal.variables, point, goal.constraint)


def _left_side(task: Task, earlier: Sequence[Formula]) -> Expr | None:
    last = links_of(earlier[-1])[-1] if earlier else None
    if isinstance(last, Rel) and task.starts and last.rhs.shape == task.starts[-1].value.shape:
        # Only a line of the calculation is continued, not a remark made on the side.
        reached = [link for line in earlier for link in links_of(line) if isinstance(link, Rel)]
        if any(link.lhs == start.value for link in reached for start in task.starts):
            return last.rhs
    return task.goal.lhs if isinstance(task.goal, Rel) and task.starts else None


def _continued(task: Task, source: str, earlier: Sequence[Formula]) -> list[Formula]:
    left = _left_side(task, earlier)
    if left is None:
        if source.lstrip().startswith("=") and len(blanks_in(answer_frame(task))) == 1:
            return [_filled(task, source.replace("=", " ", 1))]
        raise Unread("this step needs a left side too", source, 0, 0)
    stand_in = lang.Var(_LEFT, *left.shape)
    scopes = [replace(s, objects={**s.objects, name_of(_LEFT): stand_in}) for s in task.scopes]
    try:
        readings = _readings(scopes, f"{_LEFT} {source}")
    except Unread as error:
        shift = len(_LEFT) + 1
        error.start, error.end = max(error.start - shift, 0), max(error.end - shift, 0)
        raise
    return [lang.substitute(each, {stand_in: left}) for each in readings]


def _filled(task: Task, source: str) -> Formula:
    frame = answer_frame(task)
    blanks, tree = blanks_in(frame), parse(source)
    if (
        isinstance(frame, lang.Optimum)
        and tree.kind == "group"
        and len(tree.parts) == len(blanks) > 1
    ):
        texts = (source[part.start : part.end] for part in tree.parts)
        point = list(map(task.scopes[0].read_expression, texts, blanks))
        return type(frame)(frame.objective, frame.variables, point, frame.constraint)
    if len(blanks) != 1:
        raise Unread("this step needs a whole statement, with a sign such as =", source, 0, 0)
    value = task.scopes[0].read_expression(source, like=blanks[0])
    return _put(frame, blanks[0], lang.as_expr(value))


def _put(node: lang.Node, blank: Expr, value: Expr) -> Formula:
    """Unlike a substitution, this lets the value use the variables bound around the blank."""
    if node == blank:
        return value  # type: ignore[return-value]
    if blank not in node.free:
        return node  # type: ignore[return-value]
    parts = (_put(arg, blank, value) if isinstance(arg, lang.Node) else arg for arg in node.args)
    return type(node)(*parts)  # type: ignore[return-value]
