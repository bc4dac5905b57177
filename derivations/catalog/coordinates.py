"""Arguments that serve any objective which is quadratic plus an L1 penalty."""

from derivations import calculus
from derivations.authoring import Derivation, at_least, equals
from derivations.catalog import soft_threshold as scalar
from derivations.catalog.soft_threshold import soft_threshold_minimum
from derivations.catalog.symbols import (
    features,
    j,
    lam,
    soft_threshold,
    subgradient_conditions,
    u,
    w,
)
from derivations.language import (
    Definition,
    Eq,
    Expr,
    ForAll,
    Formula,
    Iff,
    Minimiser,
    UniqueMinimiser,
    Unit,
    Var,
    norm1,
    substitute,
)


def along_coordinate(loss: Definition, value: Expr | int) -> Expr:
    """The objective with weight j set to `value`."""
    return loss(w + (value - w[j]) * Unit(j, features))


def coordinate_update(
    d: Derivation, loss: Definition, scale: Expr | None = None
) -> tuple[Expr, Formula]:
    """The minimiser in weight j, and the step that proves it so. `scale` clears a denominator."""
    value = scalar.u
    scaled = loss.body if scale is None else scale * loss.body
    a, z, threshold = calculus.coordinate_problem(scaled, w, j)
    rho = d.let(
        r"\rho_j", z, "How well feature j matches what the other features leave unexplained."
    )
    parabola = a * value**2 / 2 - rho * value + threshold * abs(value)
    change = along_coordinate(loss, value) - loss(w - w[j] * Unit(j, features))
    d.chain(
        change if scale is None else scale * change,
        equals(
            parabola,
            "Set weight j to u, and keep the terms that depend on u.",
            (),
        ),
    )
    with d.suppose(
        a > 0, why="Suppose that the parabola is not flat.", then="This is the update."
    ) as update:
        at = {scalar.a: a, scalar.z: rho, lam: threshold}
        new = soft_threshold(rho, threshold) / a
        known = d.recall(
            soft_threshold_minimum,
            "This is the problem in one variable.",
            at,
            part=2,
            stating=UniqueMinimiser(parabola, value, new),
        )
        d.step(
            UniqueMinimiser(along_coordinate(loss, value), value, new),
            "The two objectives differ by a constant.",
            known,
            opaque=new,
        )
    return new, update.statement


def optimality_conditions(d: Derivation, loss: Definition) -> None:
    """Show that the subgradient conditions are necessary and sufficient."""
    smooth, weight = calculus.split_objective(loss.body, w)
    slope = calculus.tidy(-d.differentiate(smooth, w))
    g = d.let("g", d.keep("slope", slope), "Minus the gradient of the smooth part.", of=w)(w)
    conditions = d.keep(
        "conditions", ForAll(j, subgradient_conditions(g[j], w[j], d.keep("threshold", weight)))
    )
    best = Minimiser(loss(w), w, w)

    with d.suppose(
        best, why="Let w be a minimiser.", then="So the conditions are necessary."
    ) as necessary:
        with d.suppose(for_any=j, why="Take any feature j.", then="The conditions hold for it."):
            _one_coordinate(d, loss, best, g[j], weight)

    with d.suppose(
        conditions, why="Now let w meet the conditions.", then="So they are sufficient."
    ) as sufficient:
        with d.suppose(
            for_any=u, why="Take any other weights u.", then="They do no better."
        ) as beaten:
            below = d.step(
                ForAll(j, weight * (abs(u[j]) - abs(w[j])) >= g[j] * (u[j] - w[j])),
                "In each entry, the line with slope g stays below the penalty.",
                conditions,
                opaque=g,
            )
            bend = substitute(calculus.leading_part(smooth, w), {w: u - w})
            d.chain(
                loss(u) - loss(w),
                equals(
                    bend + weight * (norm1(u) - norm1(w)) - g.T @ (u - w),
                    "Expand the smooth part about w.",
                    (),
                ),
                at_least(bend, "Add up the bounds on the entries.", below, g),
                at_least(0, "Squared lengths are not negative.", ()),
            )
        d.step(best, "So w is a minimiser.", beaten.statement)
    d.conclude(
        Iff(best, conditions), "Both directions hold.", [necessary.statement, sufficient.statement]
    )


def _one_coordinate(d: Derivation, loss: Definition, best: Formula, g: Expr, weight: Expr) -> None:
    t = Var("t")
    a = d.let("a", calculus.coordinate_problem(loss.body, w, j).a, "The curvature along weight j.")
    curved = d.step(a >= 0, "It is made of squares.", ())
    with d.suppose(
        for_any=t, why="Move weight j by any amount t.", then="The objective cannot fall."
    ) as moves:
        moved = w + t * Unit(j, features)
        worse = d.instance(best, moved, why="Compare with the minimiser.")
        d.chain(
            a * t**2 / 2 - g * t + weight * (abs(w[j] + t) - abs(w[j])),
            equals(loss(moved) - loss(w), "This is the change in the objective.", ()),
            at_least(0, "The change is not negative.", worse),
        )
    d.step(a + 1 > 0, "So a slightly steeper parabola is never flat.", curved, opaque=a)
    at = {scalar.a: a + 1, scalar.z: (a + 1) * w[j] + g, lam: weight}
    s = d.let(
        "s",
        substitute(soft_threshold_minimum.check().values["minimiser"], at),
        "A soft-threshold step, with that parabola.",
    )
    cited = d.recall(
        soft_threshold_minimum,
        "The threshold meets its own conditions.",
        at,
        part=0,
        stating=subgradient_conditions(g - (a + 1) * (s - w[j]), s, weight),
    )
    tried = d.instance(moves.statement, s - w[j], why="Try the move to s.")
    still = d.step(
        Eq(s, w[j]),
        "Any other s would lower the objective.",
        [cited, tried, curved],
        opaque=[s, a, g],
    )
    d.step(
        subgradient_conditions(g, w[j], weight),
        "Put this into the conditions on s.",
        [cited, still],
        opaque=[s, a, g],
    )
