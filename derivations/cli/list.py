"""`derive list`."""

from __future__ import annotations

import click

from derivations.cli.terminal import say, say_json


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
def command(as_json: bool) -> None:
    """List the results in the catalogue, chapter by chapter, without checking them."""
    from derivations.catalog import CHAPTERS, RESULTS

    if as_json:
        results = [
            {
                "id": theorem.id,
                "title": theorem.title,
                "chapter": chapter.title,
                "expected": theorem.expected,
                "corrected_by": theorem.corrected_by,
            }
            for chapter in CHAPTERS
            for theorem in chapter.theorems
        ]
        say_json({"results": results})
        return
    width = max(map(len, RESULTS))
    for chapter in CHAPTERS:
        say(chapter.title)
        for theorem in chapter.theorems:
            mistake = " (a mistake)" if theorem.expected == "refuted" else ""
            say(f"  {theorem.id:{width}}  {theorem.title}{mistake}")
        say()
    say("`derive check ID` checks a result, and `derive show ID` shows its steps.")
