import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

from derivations.notes.documents import parse_document
from derivations.render.notes_maths import typeset


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_each_step_has_its_mark_and_its_details(derive, example):
    run = derive("check", example, "--json", "--html", "report.html")
    verdicts = [result["verdict"] for result in json.loads(run.stdout)["results"]]
    page = elements(Path("report.html").read_text(encoding="utf-8"))
    marks = [a["class"] for tag, a in page if tag == "mtext" and "class" in a]
    details = [a for tag, a in page if tag == "details"]
    assert marks == [f"mark {verdict}" for verdict in verdicts]
    assert [a["class"] for a in details] == verdicts
    assert [a["href"] for _, a in page if "href" in a] == [
        f"#{a['id']}" for a in details if "open" in a
    ]


def test_a_report_replaces_only_a_report(derive, example, write):
    assert derive("check", example, "--html", write("mine.html", "<p>Mine</p>")).exit_code == 2
    assert Path("mine.html").read_text() == "<p>Mine</p>"
    assert [derive("check", example, "--html", "new.html").exit_code for _ in range(2)] == [1, 1]


def test_without_a_name_it_goes_to_standard_output(derive, example):
    page = derive("check", example, "--html").stdout
    assert page.startswith("<!doctype html>")
    assert derive("check", "--html", example).stdout == page


@pytest.mark.parametrize("name", ["<u>.md", "<u>.tex"])
def test_the_authors_text_stays_text_and_nothing_is_fetched(derive, write, name):
    text = r"""# <u>
\section{<u>} <u onclick="f()"> ![a](picture.png) [a](javascript:f()) [a](b "$1+1=2$")
$$x = \text{<u>} \tag{<u>}$$ $<u> = {$ <!-- given: <u> -->
```
<u>
```
"""
    page = elements(derive("check", write(name, text), "--html").stdout)
    steps = json.loads(derive("check", name, "--json").stdout)["results"]
    assert not {"u", "img", "script", "link"} & {tag for tag, _ in page}
    assert not [a for _, a in page if "onclick" in a or "javascript" in a.get("href", "")]
    assert sum(tag == "details" for tag, _ in page) == len(steps)


@pytest.mark.parametrize(
    "latex",
    [
        r"$$\begin{split}a&=b\\&=c\end{split}$$",
        r"\begin{eqnarray}a&=&b\unknown\end{eqnarray}",
        r"\begin{gather}a=b\\c=d\end{gather}",
        r"$\mbox{var}\Big{(}x\Big{)}$",
        r"$\left[\right(x{\right)}^2$",
    ],
)
def test_what_tex_accepts_is_typeset(latex):
    (maths,) = parse_document(latex).maths()
    assert typeset(maths, []).startswith("<math")
