"""The harmless TeX macros that may stand in a name, and their Unicode forms."""

from __future__ import annotations

import re


def _table(listing: str) -> dict[str, str]:
    words = listing.split()
    return {"\\" + macro: symbol for macro, symbol in zip(words[::2], words[1::2], strict=True)}


GREEK = _table("""
    alpha α beta β gamma γ delta δ varepsilon ε epsilon ϵ zeta ζ eta η theta θ vartheta ϑ iota ι
    kappa κ varkappa ϰ lambda λ mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ
    upsilon υ varphi φ phi ϕ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ
    Upsilon Υ Phi Φ Psi Ψ Omega Ω
""")
SYMBOLS = GREEK | _table("""
    ell ℓ hbar ℏ imath ı jmath ȷ aleph ℵ infty ∞ star ⋆ ast ∗ prime ′ dagger † circ ∘ bullet •
    perp ⊥ top ⊤ parallel ∥ pm ± mp ∓ times × cdot · div ÷ neg ¬ setminus ∖ sharp ♯ flat ♭
    le ≤ ge ≥ ne ≠ approx ≈ equiv ≡ sim ∼ propto ∝ ll ≪ gg ≫ succ ≻ prec ≺ succeq ⪰ preceq ⪯
    in ∈ notin ∉ subset ⊂ subseteq ⊆ cup ∪ cap ∩ emptyset ∅ forall ∀ exists ∃ land ∧ lor ∨
    to → leftarrow ← mapsto ↦ leftrightarrow ↔ Rightarrow ⇒ Leftarrow ⇐ Leftrightarrow ⇔
    Longrightarrow ⟹ Longleftrightarrow ⟺ uparrow ↑ downarrow ↓ nabla ∇ partial ∂ sum ∑ prod ∏
    int ∫ surd √ odot ⊙ otimes ⊗ oplus ⊕ langle ⟨ rangle ⟩ Vert ‖ mid ∣ cdots ⋯ vdots ⋮ ldots …
    lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ checkmark ✓ square □ blacksquare ∎
""")
MACROS = {symbol: macro for macro, symbol in SYMBOLS.items()} | {"−": "-", "⋅": r"\cdot"}
WORDS = {"\\" + word: word for word in ("max", "min", "sup", "inf", "log", "exp")}
ACCENTS = _table("""
    hat \u0302 widehat \u0302 bar \u0304 overline \u0304 tilde \u0303 widetilde \u0303 dot \u0307
    ddot \u0308 check \u030c breve \u0306 vec \u20d7 mathring \u030a underline \u0332
""")
FONTS = {"\\math" + font for font in ("bf", "rm", "it", "sf", "tt", "cal", "bb", "frak", "scr")}
FONTS |= {r"\boldsymbol", r"\bm"}
TEXT_FONTS = {r"\text", r"\textrm", r"\textbf", r"\textit", r"\operatorname"}

SUBSCRIPTS = dict(
    zip(
        "0123456789+−=()aehijklmnoprstuvxβγρφχ",
        "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ",
        strict=True,
    )
)
SUPERSCRIPTS = dict(
    zip(
        "0123456789+−=()abcdefghijklmnoprstuvwxyzT",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ",
        strict=True,
    )
)


def lowered(text: str) -> str:
    """`text` as a subscript: ᵢ where Unicode has the letters, else _d or _{k≠j}."""
    return _script(text, SUBSCRIPTS, "_")


def raised(text: str) -> str:
    return text if set(text) <= set("*∗⋆′†") else _script(text, SUPERSCRIPTS, "^")


def _script(text: str, small: dict[str, str], mark: str) -> str:
    tight = re.sub(r" ?([^\w ]) ?", r"\1", text).replace("-", "−").replace("⊤", "T")
    if all(character in small for character in tight):
        return "".join(small[character] for character in tight)
    return mark + (tight if len(tight) == 1 else f"{{{tight}}}")
