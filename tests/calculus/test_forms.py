"""Results come out in the form that a person writes."""

import pytest

from derivations.calculus import (
    CalculusError,
    NotLinear,
    NotQuadratic,
    collect,
    coordinate_problem,
    differentiate,
    differentiation_steps,
    expand,
    leading_part,
    matrix_form,
    solve_linear,
    split_objective,
    tidy,
)
from derivations.language import (
    Definition,
    Det,
    Diag,
    Eq,
    Identity,
    Index,
    Neg,
    Norm,
    Ones,
    Size,
    Sum,
    Trace,
    Var,
    exp,
    log,
    named,
    norm1,
    norm2,
    sign,
)

m, d, n = Size("m"), Size("d"), Size("n")
i, j, k = Index("i", m), Index("j", d), Index("k", d)
X, y, w, x, c = Var("X", m, d), Var("y", m), Var("w", d), Var("x", m), Var("c", d)
W, Y, A, B, C = Var("W", d, n), Var("Y", m, n), Var("A", d, d), Var("B", n, n), Var("C", m, m)
lam, alpha, s, b, z = map(Var, (r"\lambda", r"\alpha", "s", "b", "z"))
sigma = Definition(r"\sigma", [z], 1 / (1 + exp(-z)))
r = y - X @ w
ridge = norm2(r) + lam * norm2(w)
line = Sum((s * x[i] + b - y[i]) ** 2, i)
rss = Sum((y[i] - Sum(X[i, j] * w[j], j)) ** 2, i)
p = sigma(X[i, :] @ w)
mean = named(r"\bar{y}", Sum(y[i], i) / m)
rho = Sum(X[i, j] * (y[i] - Sum(X[i, k] * w[k], k, skip=j)), i)


@pytest.mark.parametrize(
    ("expr", "wanted"),
    [
        (1 * X.T.T @ w + 0 * y, X @ w),
        (Neg(-s) * 2 * (-3 * b), -(6 * s * b)),
        (y - X @ Identity(d) @ w, r),
        (s * s / 2 + s**2 / 2, s**2),
        (X.T @ (2 * y - 2 * X @ w) / 2, X.T @ r),
        (Sum(-2 * x[i], i), -(2 * Sum(x[i], i))),
        (Eq(0 + s, b * 1), Eq(s, b)),
        (s / 0, s / 0),
    ],
    ids=str,
)
def test_tidy(expr, wanted):
    assert tidy(expr) == wanted


@pytest.mark.parametrize(
    ("expr", "wanted"),
    [
        (norm2(r), y.T @ y - 2 * y.T @ X @ w + w.T @ X.T @ X @ w),
        (Sum(s * x[i] + b - y[i], i), s * Sum(x[i], i) + m * b - Sum(y[i], i)),
        (Sum(y[i] - mean, i), Sum(y[i], i) - m * mean),
        (Sum(w[j], j) + Sum(w[k], k), 2 * Sum(w[j], j)),
        (Trace(A @ X.T @ X) - Trace(X @ A @ X.T), tidy(0)),
    ],
    ids=str,
)
def test_expand(expr, wanted):
    assert expand(expr) == wanted


def test_expanding_too_much_is_refused():
    with pytest.raises(CalculusError, match="more than"):
        expand((A + A.T + X.T @ X) ** 30)


@pytest.mark.parametrize(
    ("expr", "variable", "wanted"),
    [
        (ridge, w, -(2 * X.T @ r) + 2 * lam * w),
        (differentiate(ridge, w), w, 2 * X.T @ X + 2 * lam * Identity(d)),
        (line, s, 2 * Sum((s * x[i] + b - y[i]) * x[i], i)),
        (rss, w[j], -(2 * Sum((y[i] - Sum(X[i, k] * w[k], k)) * X[i, j], i))),
        (w.T @ A @ w, w, (A + A.T) @ w),
        (norm2(Y - X @ W), W, -(2 * X.T @ (Y - X @ W))),
        (log(Det(A)), A, A.inv.T),
        (norm1(w), w, sign(w)),
        (Ones(m).T @ exp(X @ w), w, X.T @ exp(X @ w)),
        (Sum(y[i] * log(p) + (1 - y[i]) * log(1 - p), i), w, Sum((y[i] - p) * X[i, :].T, i)),
        (norm2(named("r", r)), w, -(2 * X.T @ named("r", r))),
        ((b - mean) ** 2, b, 2 * (b - mean)),
    ],
    ids=str,
)
def test_differentiate(expr, variable, wanted):
    assert differentiate(expr, variable) == wanted


def test_symmetry_merges_the_two_halves():
    assert differentiate(r.T @ C @ r, w, symmetric=[C]) == -(2 * X.T @ C @ r)


def test_the_variable_itself_is_symmetric_only_after_differentiating():
    other = Var("D", d, d)
    assert differentiate(Trace(other @ A.T) + log(Det(A)), A, symmetric=[A]) == other + A.inv


def test_a_derivative_without_a_formula_is_refused():
    with pytest.raises(CalculusError, match="no formula"):
        differentiate(Norm(w, 0), w)


def test_steps_teach_the_chain_rule():
    steps = differentiation_steps(ridge, w)
    assert steps[-1][0] == differentiate(ridge, w)
    assert "term by term" in steps[0][1] and "chain rule" in steps[1][1]


@pytest.mark.parametrize(
    ("objective", "variable", "wanted"),
    [
        (ridge, w, Eq((X.T @ X + lam * Identity(d)) @ w, X.T @ y)),
        (norm2(r) / m + lam * norm2(w), w, Eq((X.T @ X + m * lam * Identity(d)) @ w, X.T @ y)),
        (line / m, b, Eq(m * b, Sum(y[i] - s * x[i], i))),
        (norm2(Y - X @ W), W, Eq(X.T @ X @ W, X.T @ Y)),
        (norm2(Y - X @ W), X, Eq(X @ W @ W.T, Y @ W.T)),
    ],
    ids=str,
)
def test_collect(objective, variable, wanted):
    assert collect(Eq(differentiate(objective, variable), 0), variable) == wanted


def test_solve_linear():
    assert solve_linear(Eq(X.T @ r, 0), w) == (X.T @ X).inv @ X.T @ y
    assert solve_linear(Eq(2 * s * b, 4 * lam), b) == 2 * lam / s


@pytest.mark.parametrize(
    ("equation", "variable", "message"),
    [
        (Eq(s**2, 1), s, "not linear"),
        (Eq(w + sign(w), c), w, "not linear"),
        (Eq(b, 1), s, "does not depend"),
        (s > 0, s, "not an equation"),
        (Eq(X @ w, y), w, "not square"),
        (Eq(A @ W + W @ B, 0), W, "Sylvester"),
    ],
    ids=str,
)
def test_what_is_not_linear_is_refused(equation, variable, message):
    with pytest.raises(NotLinear, match=message):
        solve_linear(equation, variable)


@pytest.mark.parametrize(
    ("penalty", "weights"),
    [
        (lam * norm1(w), lam),
        (lam * (alpha * norm1(w) + (1 - alpha) / 2 * norm2(w)), lam * alpha),
        (lam * Sum(c[j] * abs(w[j]) + w[j] ** 2, j), lam * c),
        (norm1(Diag(c) @ w), abs(c)),
        (c.T @ abs(w), c),
        (norm2(w), tidy(0)),
    ],
    ids=str,
)
def test_l1_weights(penalty, weights):
    assert split_objective(norm2(r) + penalty, w).weights == weights


@pytest.mark.parametrize("penalty", [norm1(A @ w), norm1(w - c), norm1(w) ** 2], ids=str)
def test_other_absolute_values_are_refused(penalty):
    with pytest.raises(NotQuadratic):
        split_objective(norm2(r) + penalty, w)


@pytest.mark.parametrize("loss", [norm2(r), rss], ids=["matrix", "sum"])
def test_coordinate_problem_has_the_articles_form(loss):
    squares = Sum(X[i, j] ** 2, i)
    assert coordinate_problem(loss / 2 + lam * norm1(w), w, j) == (squares, rho, lam)
    net = loss / (2 * m) + lam * (alpha * norm1(w) + (1 - alpha) / 2 * norm2(w))
    wanted = (1 / m * squares + lam * (1 - alpha), 1 / m * rho, lam * alpha)
    assert coordinate_problem(net, w, j) == wanted


def test_matrix_form_and_leading_part():
    assert matrix_form(rss + lam * Sum(w[j] ** 2, j)) == ridge
    assert leading_part(ridge + c.T @ w, w) == norm2(X @ w) + lam * norm2(w)
