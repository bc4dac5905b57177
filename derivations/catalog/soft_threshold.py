"""The soft threshold: the answer to the lasso problem in one variable."""

from derivations.authoring import Derivation, at_least, derivation, equals
from derivations.catalog.symbols import lam, soft_threshold, subgradient_conditions
from derivations.language import Cases, Eq, Implies, UniqueMinimiser, Var

a, u, z = Var("a"), Var("u"), Var("z")


@derivation("soft-threshold-cases", "The soft threshold", given=[lam >= 0], source="A91")
def soft_threshold_cases(d: Derivation) -> None:
    """The soft threshold moves a number towards zero by λ, and stops at zero."""
    value = d.keep(
        "value",
        d.let("S", soft_threshold.body, "The soft threshold.", of=soft_threshold.parameters.args)(
            z, lam
        ),
    )
    branches = (z - lam, z > lam), (0, abs(z) <= lam), (z + lam, z < -lam)
    reasons = (
        "Above λ the sign is 1, and the maximum is z − λ.",
        "Within λ of zero the maximum is 0.",
        "Below −λ the sign is −1, and the maximum is −z − λ.",
    )
    for (result, condition), why in zip(branches, reasons, strict=True):
        d.step(Implies(condition, Eq(value, result)), why, ())
    d.conclude(Eq(value, Cases(*branches)), "Every z falls in one of the three cases.", ())


@derivation(
    "soft-threshold-minimum",
    "The soft threshold minimises",
    given=[a > 0, lam >= 0],
    source="A89-91",
)
def soft_threshold_minimum(d: Derivation) -> None:
    """A parabola plus λ times an absolute value has a corner at zero, so setting a derivative to
    zero is not enough. Compare the candidate with every other point instead."""
    q = d.let("q", a * u**2 / 2 - z * u + lam * abs(u), "The objective in one variable.", of=u)
    best = d.let("s", d.keep("minimiser", soft_threshold(z, lam) / a), "The candidate.")
    pull = d.let("g", z - a * best, "What the threshold takes off z.")
    conditions = d.conclude(
        subgradient_conditions(pull, best, lam),
        "Go through the three cases of the threshold.",
        soft_threshold_cases,
    )
    support = d.step(
        lam * (abs(u) - abs(best)) >= pull * (u - best),
        "So the line through s with slope g stays below the penalty.",
        conditions,
        opaque=[pull, best],
    )
    growth = d.chain(
        q(u) - q(best),
        equals(
            a * (u - best) ** 2 / 2 + lam * (abs(u) - abs(best)) - pull * (u - best),
            "Expand the square about s.",
            (),
            best,
        ),
        at_least(
            a * (u - best) ** 2 / 2,
            "The other terms are together not negative.",
            support,
            [pull, best],
        ),
    )
    d.conclude(growth, "So q grows at least like a parabola on both sides of s.")
    d.conclude(
        UniqueMinimiser(q(u), u, soft_threshold(z, lam) / a), "The square is zero only at s.", ()
    )
