"""Claims of every kind that the evaluator covers, each with its truth."""

from fractions import Fraction

from derivations.language import *  # noqa: F403

# ruff: noqa: E501, F405

m, d, n = Size("m"), Size("d"), Size("n")
i, j, k = Index("i", m), Index("j", d), Index("k", d)
a, b, c, s, t, z = (Var(name) for name in "abcstz")
lam, lam2, mu, alpha, sigma = (
    Var(name) for name in (r"\lambda", r"\nu", r"\mu", r"\alpha", r"\sigma")
)
X, x, y, r = Var("X", m, d), Var("x", m), Var("y", m), Var("r", m)
w, u, v, g = (Var(name, d) for name in "wuvg")
A, B, C = (Var(name, d, d) for name in "ABC")
Id, Im = Identity(d), Identity(m)
eps, Z, U = RandomVar(r"\epsilon", m), RandomVar("Z"), RandomVar("U")
Y = RandomVar("Y", m)
half = Fraction(1, 2)

rss = norm2(y - X @ w)
lasso, ridge = rss / 2 + lam * norm1(w), rss + lam * norm2(w)
net = rss / (2 * m) + lam * (alpha * norm1(w) + (1 - alpha) / 2 * norm2(w))
soft = Definition("S", (z, t), sign(z) * Max(abs(z) - t, 0))
ols = (X.T @ X).inv @ X.T
pull = X[:, j].T @ (y - X @ v)
kkt = ForAll(j, And(abs(pull) <= lam, Implies(Ne(v[j], 0), Eq(pull, lam * sign(v[j])))))
is_lasso = [lam > 0, Minimiser(lasso, w, v)]
white = [Eq(Expect(eps), 0), Eq(Expect(eps @ eps.T), sigma**2 * Im)]
mean = Sum(x[i], i) / m


def symmetric(matrix):
    return Eq(matrix, matrix.T)


def omega(at):
    return Unknown(r"\Omega", at)


def f(at):
    return Unknown("f", at)


two_penalties = [
    lam >= 0,
    lam < lam2,
    Minimiser(rss + lam * omega(w), w, u),
    Minimiser(rss + lam2 * omega(w), w, v),
]
two_lassos = [*is_lasso, lam2 > lam, Minimiser(rss / 2 + lam2 * norm1(w), w, u)]
eigenpair = [Eq(X.T @ X @ v, mu * v), Ne(v, 0)]
simplex = [ForAll(j, w[j] >= 0), Eq(Sum(w[j], j), 1)]
score = Eq(Derivative(y.T @ X @ w - Sum(exp(X @ w)[i], i), w), 0)
traces = [Trace(A**p) if p > 1 else Trace(A) for p in range(1, 5)]

# fmt: off
TRUE_CLAIMS = {
    "ridge-gradient": (Eq(Derivative(ridge, w), -2 * X.T @ (y - X @ w) + 2 * lam * w), []),
    "ridge-hessian": (Eq(hessian(ridge, w), 2 * (X.T @ X + lam * Id)), []),
    "log-det": (Eq(Derivative(log(Det(A)), A), A.inv.T), [Det(A) > 0]),
    "inverse-in-scalar": (Eq(Derivative((A + t * Id).inv, t), -(A + t * Id) ** -2), []),
    "chain-rule": (Eq(Derivative(f(t**2), t), 2 * t * Derivative(f(s), s, t**2)), []),
    "abs-slope": (Eq(Derivative(abs(t), t), sign(t)), []),
    "softplus": (Eq(log(1 + exp(t + 1000)) - log(1 + exp(-t - 1000)), t + 1000), []),
    "cauchy-schwarz": (abs(x.T @ y) <= Norm(x) * Norm(y), []),
    "log-bound": (log(t) <= t - 1, []),
    "huge-power": (Eq((a + b + c + s) ** 1000, (s + c + b + a) ** 1000), []),
    "ridge-solution": (UniqueMinimiser(ridge, w, (X.T @ X + lam * Id).inv @ X.T @ y), [lam > 0]),
    "soft-threshold": (UniqueMinimiser((t - z) ** 2 / 2 + lam * abs(t), t, soft(z, lam)), [lam > 0]),
    "least-norm": (Minimiser(norm2(w), w, X.T @ (X @ X.T).inv @ y, Eq(X @ w, y)), []),
    "poisson": (Maximiser(Sum(x[i] * t - exp(t), i), t, log(mean)), [mean > 0]),
    "variance-mle": (Maximiser(-m * log(t) - norm2(x) / t, t, norm2(x) / m), []),
    "lasso-kkt": (Iff(Minimiser(lasso, w, v), kkt), [lam > 0]),
    "lasso-kkt-necessary": (kkt, is_lasso),
    "lasso-kkt-sufficient": (Minimiser(lasso, w, v), [lam > 0, kkt]),
    "lasso-lambda-max": (
        Iff(Minimiser(lasso, w, 0), ForAll(j, lam >= abs(X[:, j].T @ y))), [lam > 0]),
    "lasso-orthonormal": (Minimiser(lasso, w, soft(X.T @ y, lam)), [lam > 0, Eq(X.T @ X, Id)]),
    "lasso-max-features": (Norm(v, 0) <= Min(m, d), [lam > 0, UniqueMinimiser(lasso, w, v)]),
    "lasso-constraint-penalty": (
        Exists(lam, And(lam >= 0, Minimiser(lasso, w, v))),
        [t > 0, Minimiser(rss, w, v, norm1(w) <= t)]),
    "ridge-constraint-penalty": (
        Exists(lam, And(lam >= 0, Minimiser(ridge, w, v))),
        [t > 0, Minimiser(rss, w, v, norm2(w) <= t)]),
    "penalty-constraint": (Minimiser(rss, w, v, norm1(w) <= norm1(v)), is_lasso),
    "ridge-penalty-constraint": (
        Minimiser(rss, w, v, norm2(w) <= norm2(v)), [lam > 0, Minimiser(ridge, w, v)]),
    "penalty-monotone": (omega(v) <= omega(u), two_penalties),
    "grouping": (
        abs(v[j] - v[k]) <= Norm(X[:, j] - X[:, k]) * Norm(y) / (m * lam * (1 - alpha)),
        [lam > 0, alpha >= 0, alpha < 1, Minimiser(net, w, v)]),
    "normal-equations": (Iff(Minimiser(rss, w, v), Eq(X.T @ X @ v, X.T @ y)), []),
    "same-optima": (SameOptima(rss / m, rss, w), []),
    "likelihood-optima": (SameOptima(exp(-rss / sigma**2), rss, w, "max", "min"), []),
    "eigenvalue-shift": (Iff(Eigenvalue(mu, X.T @ X), Eigenvalue(mu + lam, X.T @ X + lam * Id)), []),
    "eigenvalue-sign": (mu >= 0, [Eigenvalue(mu, X.T @ X)]),
    "eigenvector": (Eq((X.T @ X + lam * Id).inv @ v, v / (mu + lam)), [lam > 0, *eigenpair]),
    "null-vector": (Exists(v, And(Ne(v, 0), Eq(X @ v, 0))), [d > m]),
    "dependent-columns": (Not(Invertible(X.T @ X)), [Ne(v, 0), Eq(X @ v, 0)]),
    "form-given": (Trace(A) >= 0, [ForAll(v, v.T @ A @ v >= 0)]),
    "definite-form-given": (Invertible(A), [ForAll(v, Implies(Ne(v, 0), v.T @ A @ v > 0))]),
    "trivial-null-space": (m >= d, [ForAll(v, Implies(Eq(X @ v, 0), Eq(v, 0)))]),
    "inverse-order": (Succeq(B.inv, A.inv), [symmetric(A), symmetric(B), Succ(B, 0), Succeq(A, B)]),
    "semidefinite-null": (Eq(A @ v, 0), [Succeq(A, 0), Eq(v.T @ A @ v, 0)]),
    "step-size": (t * norm2(X @ w) <= norm2(w), [t > 0, Succeq(Id - t * X.T @ X, 0)]),
    "commuting": (Eq((A + B) ** 2, A**2 + 2 * A @ B + B**2), [Eq(A @ B, B @ A)]),
    "idempotent": (Eq(Trace(A), Rank(A)), [Eq(A @ A, A)]),
    "orthogonal": (Eq(Det(A) ** 2, 1), [Eq(A.T @ A, Id)]),
    "singular": (Rank(A) < d, [Eq(Det(A), 0)]),
    "rank-one": (Eq(A @ A, Trace(A) * A), [Eq(Rank(A), 1)]),
    "unit-vector": (abs(w[j]) <= 1, [Eq(Norm(w), 1)]),
    "simplex": (norm2(w) <= 1, simplex),
    "labels": (Eq(norm2(y), Sum(y[i], i)), [ForAll(i, Or(Eq(y[i], 0), Eq(y[i], 1)))]),
    "standardised": (
        Eq(Trace(X.T @ X), m * d),
        [ForAll(j, Eq(Sum(X[i, j], i), 0)), ForAll(j, Eq(Sum(X[i, j] ** 2, i), m))]),
    "many-rows": (m * m >= 900, [m >= 30]),
    "function-value": (Eq(f(0) * f(t), 0), [Eq(f(0), 0)]),
    "unbiased": (Eq(Expect(ols @ Y), w), [Eq(Y, X @ w + eps), *white]),
    "ols-covariance": (Eq(Covariance(ols @ (X @ w + eps)), sigma**2 * (X.T @ X).inv), white),
    "chi-square": (Eq(Covariance(norm2(eps)), 2 * m * sigma**4), [Normal(eps, 0, sigma**2 * Im)]),
    "lognormal": (Eq(Expect(exp(Z)), exp(mu + sigma**2 / 2)), [Normal(Z, mu, sigma**2)]),
    "half-normal": (Eq(Expect(abs(Z)), sigma * sqrt(2 / Pi())), [sigma > 0, Normal(Z, 0, sigma**2)]),
    "rectified-square": (Eq(Expect(Max(Z, 0) ** 2), sigma**2 / 2), [Normal(Z, 0, sigma**2)]),
    "white-entries": (
        Eq(Covariance(Sum(eps[i], i)), m * sigma**2),
        [ForAll(i, Eq(Covariance(eps[i]), sigma**2)),
         ForAll(i, ForAll(other := Index("l", m), Implies(Ne(i, other), Eq(Covariance(eps[i], eps[other]), 0))))]),
    "independent": (Eq(Expect(Z**2 * U**2), Expect(Z**2) * Expect(U**2)), [Independent(Z, U)]),
    "uncorrelated": (
        Eq(Covariance(Z + U), Covariance(Z) + Covariance(U)), [Eq(Covariance(Z, U), 0)]),
    "jensen": (exp(Expect(Z)) <= Expect(exp(Z)), []),
    "gaussian-image": (
        Normal(Y, X @ w, sigma**2 * Im), [Normal(eps, 0, sigma**2 * Im), Eq(Y, X @ w + eps)]),
    "best-constant": (Minimiser(Expect((Z - c) ** 2), c, Expect(Z)), []),
    "defined-by-exp": (Eq(log(s / (1 - s)), t), [Eq(s, exp(t) / (1 + exp(t)))]),
    "logit": (Eq(s, 1 / (1 + exp(-w.T @ u))), [Eq(log(s / (1 - s)), w.T @ u)]),
    "score-equation": (Eq(w.T @ X.T @ y, w.T @ X.T @ exp(X @ w)), [score]),
    "narrow-range": (t < 1, [t > 0, t < Num("1e-6")]),
    "unit-trace": (Trace(A.inv) >= d**2, [Succ(A, 0), Eq(Trace(A), 1)]),
    "root-two": (Eq(t**4, 4), [Eq(t**2, 2)]),
    "empty-sum": (Eq(Sum(w[k] / (d - 1), k, skip=j) * (d - 1), Sum(w[k], k) - w[j]), []),
    "empty-sum-undefined": (Eq(Sum(1 / (d - 1), k, skip=j), 1), []),
}

FALSE_CLAIMS = {
    "gradient-symmetry": (Eq(Derivative(w.T @ A @ w, w), 2 * A @ w), []),
    "ten-entries": (norm1(x) <= 3 * Norm(x), []),
    "newton-identity": (
        Eq(6 * traces[3], traces[0] ** 4 - 6 * traces[0] ** 2 * traces[1] + 3 * traces[1] ** 2
           + 8 * traces[0] * traces[2]), []),
    "near-tight": (49 * t**2 - 42 * t + 9 >= Num("1e-12"), []),
    "near-tight-pair": ((7 * s - 3) ** 2 + (11 * t - 5 * s) ** 2 >= Num("1e-9"), []),
    "near-tight-root": ((t**2 - 2) ** 2 >= Num("1e-9"), []),
    "near-tight-exp": (exp(t) >= Num("2.72") * t, []),
    "far-out": (t**2 <= 10**9 + 5 * t, []),
    "tiny-gap": (Eq(log(1 + exp(t + 1000)), t + 1000), [abs(t) < 5]),
    "threshold-tie": (abs(soft(z, lam)) > 0, [lam > 0, abs(z) >= lam]),
    "case-gap": (
        Eq(Cases((z - lam, z > lam), (0, abs(z) < lam), (z + lam, TRUE)), soft(z, lam)), [lam > 0]),
    "odd-tie": (Eq(sign(13 * s - 17 * t + 5) ** 2, 1), []),
    "boundary": (Succ(X.T @ X + lam * Id, 0), [m >= d, lam >= 0]),
    "operator-square": (Succeq(A**2, B**2), [symmetric(A), symmetric(B), Succeq(B, 0), Succeq(A, B)]),
    "tall-orthonormal": (Eq(X @ X.T, Im), [Eq(X.T @ X, Id)]),
    "indefinite-null": (Eq(A @ v, 0), [symmetric(A), Eq(v.T @ A @ v, 0)]),
    "saddle": (
        w.T @ A @ w - 2 * g.T @ w >= u.T @ A @ u - 2 * g.T @ u,
        [symmetric(A), Trace(A) > 0, Eq(A @ u, g)]),
    "oblique": (symmetric(A), [Eq(A @ A, A)]),
    "nilpotent": (Eq(A, 0), [Eq(A @ A, 0)]),
    "zero-product": (Or(Eq(A, 0), Eq(B, 0)), [Eq(A @ B, 0)]),
    "commuting-transpose": (Eq(A @ B.T, B.T @ A), [Eq(A @ B, B @ A)]),
    "rotation": (Eq(Det(A), 1), [Eq(A.T @ A, Id)]),
    "ols-unique": (UniqueMinimiser(rss, w, v), [Eq(X.T @ X @ v, X.T @ y)]),
    "lasso-unique": (UniqueMinimiser(lasso, w, v), is_lasso),
    "net-update": (
        Minimiser(
            norm2(y - t * x) / (2 * m) + lam * (alpha * abs(t) + (1 - alpha) / 2 * t**2), t,
            soft(x.T @ y, lam * alpha) / (norm2(x) + lam * (1 - alpha))),
        [lam > 0, alpha >= 0, alpha <= 1]),
    "stationary-maximum": (Minimiser(a * t**2 + b * t, t, -b / (2 * a)), []),
    "local-minimum": (Minimiser(t**2 - t**3 / 5, t, 0), []),
    "poisson": (Maximiser(Sum(x[i] * t - exp(t), i), t, log(Sum(x[i], i))), [mean > 0]),
    "negative-variance": (Maximiser(-m * log(t) - norm2(x) / t, t, -norm2(x) / m), []),
    "median": (Minimiser(Sum(abs(x[i] - t), i), t, mean), []),
    "ball": (Minimiser(norm2(w - u), w, u / Norm(u), Norm(w) <= 1), []),
    "sphere": (Maximiser(w.T @ A @ w, w, v, Eq(norm2(w), 1)),
               [symmetric(A), Eq(norm2(v), 1), Eq(A @ v, mu * v)]),
    "lasso-max-features": (Norm(v, 0) <= m, is_lasso),
    "lasso-strict-kkt": (ForAll(j, abs(pull) < lam), is_lasso),
    "lasso-kkt-half": (Minimiser(lasso, w, v), [lam > 0, ForAll(j, abs(pull) <= lam)]),
    "lasso-entries-shrink": (abs(u[j]) <= abs(v[j]), two_lassos),
    "penalty-reversed": (omega(u) <= omega(v), two_penalties),
    "ridge-never-zero": (Ne(v[j], 0), [lam > 0, Minimiser(ridge, w, v), Ne((ols @ y)[j], 0)]),
    "ridge-shrinks-all": (
        ForAll(j, abs(v[j]) <= abs(u[j])),
        [lam > 0, Invertible(X.T @ X), Minimiser(ridge, w, v), Minimiser(rss, w, u)]),
    "same-lambda": (SameOptima(rss / (2 * m) + lam * norm1(w), lasso, w), [lam > 0]),
    "wrong-sense": (SameOptima(rss, rss, w, "min", "max"), []),
    "eigenvalue-positive": (mu > 0, eigenpair),
    "eigenvalue-shift": (Eigenvalue(mu - lam, X.T @ X + lam * Id), [Eigenvalue(mu, X.T @ X)]),
    "solvable": (Exists(w, Eq(X @ w, y)), []),
    "form-symmetric": (symmetric(A), [ForAll(v, v.T @ A @ v >= 0)]),
    "simplex": (norm2(w) < 1, simplex),
    "quotient-rule": (Eq(Derivative(1 / f(t), t), Derivative(f(t), t) / f(t) ** 2), []),
    "ols-covariance": (Eq(Covariance(ols @ eps), sigma**2 * X.T @ X), white),
    "white-not-gaussian": (Eq(Covariance(norm2(eps)), 2 * m * sigma**4), white),
    "uncorrelated-squares": (
        Eq(Expect(Z**2 * U**2), Expect(Z**2) * Expect(U**2)), [Eq(Covariance(Z, U), 0)]),
    "uncorrelated-independent": (Independent(Z, U), [Eq(Covariance(Z, U), 0)]),
    "skew": (Eq(Expect(Z**3), 0), [Eq(Expect(Z), 0)]),
    "product-mean": (Eq(Expect(Z * U), Expect(Z) * Expect(U)), []),
    "mean-of-reciprocal": (Eq(Expect(1 / Z), 1 / Expect(Z)), [Z > 0]),
    "noise-free": (Eq(ols @ Y, w), [Eq(Y, X @ w + eps), Normal(eps, 0, sigma**2 * Im)]),
    "huge-power": (Eq((a + b + c + s) ** 1000, a**1000 + b**1000), []),
    "logit": (Eq(s, 1 / (1 + exp(w.T @ u))), [Eq(log(s / (1 - s)), w.T @ u)]),
    "score-equation": (Eq(Sum(y[i], i), Sum(exp(X @ w)[i], i)), [score]),
    "root-two": (t > 0, [Eq(t**2, 2)]),
    "entropy": (-Sum(w[j] * log(w[j]), j) <= 2, simplex),
    "just-inside-a-bound": (Eq(sqrt(t**2), t), [t > -Num("1e-6")]),
    "far-out-log": (log(t) <= 20, []),
    "jordan-block": (Eq(A**3, 0), [Eq(A**4, 0)]),
    "fixed-large-size": (Eq(norm2(Var("p", 784)), 1), []),
    "harmonic": (Sum(1 / i, i) <= 5, []),
    "no-variables": (Eq(Pi(), Num("3.14159265358979323846")), []),
    "fifth-entry": (Eq(x[5], x[1]), []),
}
# fmt: on
