"""The notation that all chapters share."""

from derivations.language import (
    Definition,
    Eq,
    Expr,
    Formula,
    Identity,
    Implies,
    Index,
    Max,
    Ne,
    Size,
    Var,
    norm1,
    norm2,
    sign,
)

#: The numbers of samples and of features. The second is written d; `d` itself is the derivation.
m, features = Size("m"), Size("d")
i, j, k = Index("i", m), Index("j", features), Index("k", features)

X, y = Var("X", m, features), Var("y", m)
w, u, v, h = (Var(name, features) for name in "wuvh")
b = Var("b")
lam, alpha, mu = Var(r"\lambda"), Var(r"\alpha"), Var(r"\mu")
identity = Identity(features)
gram = X.T @ X

_z, _t = Var("z"), Var("t")
soft_threshold = Definition("S", (_z, _t), sign(_z) * Max(abs(_z) - _t, 0))

rss = norm2(y - X @ w)
ridge_objective = rss + lam * norm2(w)
lasso_objective = rss / 2 + lam * norm1(w)
elastic_net_objective = rss / (2 * m) + lam * (alpha * norm1(w) + (1 - alpha) / 2 * norm2(w))


def subgradient_conditions(slope: Expr, point: Expr, weight: Expr) -> Formula:
    """`slope` is that of a line which touches weight·|x| from below at `point`."""
    away = Implies(Ne(point, 0), Eq(slope, weight * sign(point)))
    return away & Implies(Eq(point, 0), abs(slope) <= weight)
