import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.language import symbols
from derivations.language.latex import name_latex
from derivations.language.text import name_text

HARMLESS = {*symbols.SYMBOLS, *symbols.WORDS, *symbols.ACCENTS, *symbols.FONTS, *symbols.TEXT_FONTS}


@pytest.mark.parametrize(
    ("name", "latex", "text"),
    [
        (r"\hat{\beta}", r"\hat{\beta}", "β̂"),
        (r"\bar x", r"\bar{x}", "x̄"),
        (r"\lambda_{\max}", r"\lambda_{\max}", "λₘₐₓ"),
        ("w^*", "w^*", "w*"),
        ("w'", "w'", "w′"),
        ("x̄", r"\bar{x}", "x̄"),
        ("λ₁", r"\lambda_{1}", "λ₁"),
        ("beta0", r"\beta_0", "β₀"),
        ("w_12", "w_{12}", "w₁₂"),
        ("RSS", r"\mathrm{RSS}", "RSS"),
        (r"w_{\text{new}}", r"w_{\text{new}}", "w_{new}"),
    ],
)
def test_names(name, latex, text):
    assert (name_latex(name), name_text(name)) == (latex, text)


PIECES = [r"\input", r"\def", r"\hat", r"\text", r"\alpha", r"\mathbf", *"\\{}^^_'$%#&~x5c \n<`权"]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_name_runs_a_command_or_leaves_its_formula(name):
    latex = name_latex(name)
    assert set(re.findall(r"\\[A-Za-z]+|\\.?", latex)) <= HARMLESS
    assert not re.search(r"\^\^|[$%#&~\n<`]", latex)
    depth = 0
    for character in latex:
        depth += (character == "{") - (character == "}")
        assert depth >= 0
    assert depth == 0
