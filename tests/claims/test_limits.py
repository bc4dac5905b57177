"""Claims at and past the limits get an answer or a refusal, and never the wrong verdict."""

import pytest

from derivations import prove

SQUARE = [r"A \in \mathbb{R}^{n \times n}", r"B \in \mathbb{R}^{n \times n}"]
VECTOR = [r"x \in \mathbb{R}^n"]
UNSETTLED = {"tested", "undecided", "unread"}


def nested(opener, core, closer, depth):
    return opener * depth + core + closer * depth


def names(count):
    return [f"a_{{{k}}}" for k in range(count)]


def doubling(step, depth, first="a_{0} = x"):
    return [first, *(step.replace("@", str(k + 1)).replace("#", str(k)) for k in range(depth))]


def both(name, left, right, given=()):
    """An identity, and the same with 1 added to one side."""
    return [
        pytest.param(f"{left} = {right}", given, "proved", id=name),
        pytest.param(f"{left} = {right} + 1", given, "refuted", id=f"{name}, false"),
    ]


LONG_SUM = names(600)
BINOMIALS = [f"({name} + 1)" for name in names(40)]
SUMS = "".join(rf"\sum_{{{index}=1}}^n " for index in "ijklpqrstuvw")
TOWER = nested("x^{", "x", "}", 12)
CHAINED = [rf"a_{{{k}}} < a_{{{k + 1}}}" for k in range(200)]
HUGE = "1" + "0" * 150

LARGE = [
    *both("power", "(a+b+c+d)^{1000}", "(d+c+b+a)^{1000}"),
    *both("split power", "(a+b+c+d)^{1000}", "(a+b+c+d)^{999} (a+b) + (a+b+c+d)^{999} (c+d)"),
    *both("huge exponent", f"x^{{{HUGE}}} x", f"x^{{{HUGE} + 1}}"),
    *both("brackets", nested("(", "x", ")", 35), "x"),
    *both("long sum", "+".join(LONG_SUM), "+".join(reversed(LONG_SUM))),
    *both("repeated term", "+".join("x" * 4000), "4000 x"),
    *both("repeated factor", " ".join("x" * 4000), "x^{4000}"),
    *both("repeated division", "/".join("x" * 2000), "x^{-1998}"),
    *both("binomials", "".join(BINOMIALS), "".join(reversed(BINOMIALS))),
    *both("nested sums", SUMS + "1", "n^{12}"),
    *both("long range", r"\sum_{i=1}^{1000000000} 1", "1000000000"),
    *both("long product", r"\prod_{i=1}^{1000000000} x", "x^{1000000000}"),
    *both("tower", TOWER, f"1 \\cdot {TOWER}", ["x > 0"]),
    *both("number tower", "9^{9^{9^{9}}}", r"9 \cdot 9^{9^{9^{9}} - 1}"),
    *both("exponentials", nested(r"\exp(", "x", ")", 15), nested("e^{", "x", "}", 15)),
    *both("fractions", nested(r"\frac{1}{1+", "x", "}", 18), nested("1/(1+", "x", ")", 18)),
    *both("bars", nested(r"\left|1-", "x", r"\right|", 15), nested("|(", "x", "-1)|", 15)),
    *both("doubling sums", "a_{18}", "2^{18} x", doubling("a_{@} = a_{#} + a_{#}", 18)),
    *both("doubling products", "a_{18}", "x^{262144}", doubling("a_{@} = a_{#} a_{#}", 18)),
    *both("deep definitions", "a_{199}", "2^{199} x", doubling("a_{@} = a_{#} + a_{#}", 199)),
    *both(
        "doubling calls",
        "f_{18}(x)",
        "x + 2^{18}",
        doubling("f_{@}(t) = f_{#}(f_{#}(t))", 18, "f_{0}(t) = t + 1"),
    ),
    *both("matrix power", r"\operatorname{tr}(A^{1000})", r"\operatorname{tr}(A^{999} A)", SQUARE),
    *both("power of a sum", r"\det((A+B)^{40})", r"\det(B+A)^{40}", SQUARE),
    *both("huge matrix power", rf"\det(A^{{{HUGE}}})", rf"\det(A)^{{{HUGE}}}", SQUARE),
    *both("matrix word", rf"\det({'A B ' * 300})", r"\det(A B)^{300}", SQUARE),
    *both("huge size", "x^T x", r"\|x\|^2", [r"x \in \mathbb{R}^{1000000000}"]),
    *both("far entry", "x_{1000000000} + 0", "x_{1000000000}", VECTOR),
    *both("derivatives", r"\frac{d}{dx} " * 30 + "e^x", "e^x"),
    *both("primes", "f" + "'" * 30 + "(x)", "e^x", ["f(x) = e^x"]),
    *both("order of a derivative", r"\frac{d^{1000}}{dx^{1000}} e^x", "e^x"),
    pytest.param("a_{0} < a_{200}", CHAINED, "proved", id="200 givens"),
    pytest.param("a_{0} + 1 < a_{0}", CHAINED, "refuted", id="200 givens, false"),
    pytest.param(" = ".join("x" * 2000), [], "proved", id="long chain"),
    pytest.param(r"\max(" + ",".join(LONG_SUM) + r") \ge a_{7}", [], "proved", id="long maximum"),
]

PAST_A_LIMIT = {
    "brackets": (nested("(", "x", ")", 10_000) + " = x", []),
    "short brackets": (nested("(", "x", ")", 4000) + " = x", []),
    "braces": (nested("{", "x+1", "}", 4000) + " = x", []),
    "open brackets": ("(" * 9000, []),
    "signs": ("-" * 9000 + "x = x", []),
    "scripts": (nested("x_{", "i", "}", 2000) + " = x", []),
    "tower": (nested("x^{", "x", "}", 2000) + " = x", []),
    "accents": (r"\hat" * 2000 + " x = x", []),
    "fonts": (r"\mathbf" * 1200 + " x = x", []),
    "functions": (r"\log" * 2000 + " x = x", []),
    "primes": ("f" + "'" * 9000 + "(x) = 0", []),
    "implications": (r" \implies ".join(["x>0"] * 700), []),
    "environments": (nested(r"\begin{split}", "(" * 50, r"\end{split}", 400), []),
    "digits": ("9" * 5000 + " > 0", []),
    "length": ("x+" * 1_000_000 + "x = x", []),
    "givens": ("x = x", ["x > 0"] * 100_000),
}


@pytest.mark.parametrize(("claim", "given", "right"), LARGE)
def test_a_large_claim_is_answered_or_declined(claim, given, right):
    result = prove(claim, given)
    assert result.verdict in {right, *UNSETTLED}
    assert result.verdict in str(result)
    assert result.verdict in (right, "tested") or result.reason
    assert "disagree" not in result.reason


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_claim_past_a_limit_is_unread(name):
    result = prove(*PAST_A_LIMIT[name])
    assert result.verdict == "unread"
    assert result.reason in str(result)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("(a+b+c+d)^{1000} = a^{1000} + b^{1000} + c^{1000} + d^{1000}", "refuted"),
        (nested("(", "x", ")", 35) + " = x", "proved"),
        ("+".join("x" * 1000) + " = 1000 x", "proved"),
    ],
    ids=["power", "brackets", "sum"],
)
def test_size_alone_does_not_stop_a_verdict(claim, verdict):
    assert prove(claim).verdict == verdict
