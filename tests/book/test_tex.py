import re
import subprocess

import pytest

from derivations.book import BookError, write_book
from derivations.book.pdf import compile_tex
from derivations.render.formats import render

HOSTILE = r"\input{secret} ^^5cinput $x% & #1 }{ _ ~ [a] XᵀX ≥ ‖w‖², naïve Żółć"
COMPLAINTS = (
    r"Overfull \\[hv]box.*|.*undefined.*|.*multiply defined.*|.*same identifier.*|Float too.*"
)


def text_of(pdf, require_tool):
    run = subprocess.run([require_tool("pdftotext"), pdf, "-"], capture_output=True, check=True)
    return run.stdout.decode()


def test_the_whole_book_compiles_cleanly(catalogue, tmp_path, require_tool):
    require_tool("pdflatex")
    write_book(catalogue, tmp_path, "tex")
    log = compile_tex(tmp_path)
    assert re.findall(COMPLAINTS, log) == []
    assert "Scaled down" not in log
    text = text_of(tmp_path / "book.pdf", require_tool)
    assert len(re.findall(r"^Figure \d+:", text, re.MULTILINE)) == 8
    assert "Scaling conventions" in text


def test_users_text_and_names_stay_text(own, tmp_path, require_tool):
    require_tool("pdflatex")
    write_book([own(HOSTILE, name=r"\input{secret}")], tmp_path, "tex", title=HOSTILE)
    (tmp_path / "secret.tex").write_text("LEAKED")
    assert re.findall(COMPLAINTS, compile_tex(tmp_path)) == []
    text = text_of(tmp_path / "book.pdf", require_tool)
    assert "LEAKED" not in text
    assert r"\input{secret}" in text
    assert "Żółć" in text


def test_fragments_and_shown_latex_go_into_a_teachers_notes(catalogue, tmp_path, require_tool):
    require_tool("pdflatex")
    chosen = [
        each
        for each in catalogue
        if each.id in ("ridge-solution", "ridge-gradient", "eigenvalue-shift")
    ]
    write_book(chosen, tmp_path / "book", "tex")
    documents = {
        "fragments": (
            r"\newcommand{\DerivedDirectory}{book/}\input{book/preamble}",
            r"\input{book/results/ridge-solution}\input{book/figures/spectrum}",
        ),
        "pasted": (r"\usepackage{amsmath,amssymb}", render(catalogue, "latex")),
    }
    for name, (preamble, body) in documents.items():
        source = (
            rf"\documentclass{{article}}{preamble}\begin{{document}}{body}" + "\n\\end{document}"
        )
        (tmp_path / f"{name}.tex").write_text(source, encoding="utf-8")
        assert "undefined" not in compile_tex(tmp_path, name)
        assert "Derivation." in text_of(tmp_path / f"{name}.pdf", require_tool)


def test_other_alphabets_come_out_or_get_a_clear_message(own, tmp_path, require_tool):
    require_tool("lualatex")
    try:
        pdf = write_book([own("Квадрат суммы")], tmp_path, "pdf")
    except BookError as error:
        assert "apt install" in str(error)
    else:
        assert "Квадрат суммы" in text_of(pdf, require_tool)


def test_a_character_that_no_font_has_is_named(own, tmp_path, require_tool):
    require_tool("lualatex")
    with pytest.raises(BookError, match=r"U\+10FFF0|texlive-luatex"):
        write_book([own("Private \U0010fff0")], tmp_path, "pdf")


def test_right_to_left_text_is_refused(own, tmp_path):
    with pytest.raises(BookError, match="right-to-left"):
        write_book([own("שלום")], tmp_path, "tex")


def test_without_tex_only_pdf_fails_and_says_what_to_install(own, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert write_book([own()], tmp_path, "tex").exists()
    with pytest.raises(BookError, match="apt install texlive"):
        write_book([own()], tmp_path, "pdf")
