"""Checking documents side by side. A worker sends back finished text, never a proof."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from derivations.cli.options import CheckOptions
from derivations.cli.progress import Progress
from derivations.notes.check import check_document
from derivations.notes.documents import Document
from derivations.render.notes import Tally, link_json, link_place, link_text
from derivations.verdict import Verdict


@dataclass(frozen=True)
class Report:
    tally: Tally
    #: Where the refutations are that the author did not intend.
    slips: list[str]
    #: The same links in each form that the options ask for.
    messages: list[tuple[Verdict, str]]
    results: list[dict[str, Any]]
    html: str


def report_on(document: Document, number: int, options: CheckOptions) -> Report:
    links = check_document(document, document.given)
    slips, messages, html = [], [], ""
    for link in links:
        verdict = link.result.verdict
        slip = verdict == Verdict.REFUTED and not link.deliberate
        unsettled = verdict in (Verdict.TESTED, Verdict.UNDECIDED, Verdict.UNREAD)
        if slip:
            slips.append(str(link_place(link)))
        shown = slip or options.verbose or (unsettled and (options.strict or not options.quiet))
        if shown and not options.as_json:
            brief = not (slip or options.verbose)
            messages.append((verdict, link_text(link, document.format, brief=brief)))
    if options.html is not None:
        from derivations.render.notes_html import article_html

        html = article_html(document, links, f"step-{number}")
    results = [link_json(link) for link in links] if options.as_json else []
    return Report(Tally.of(links), slips, messages, results, html)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def report_on_all(documents: Sequence[Document], options: CheckOptions) -> list[Report]:
    sizes = [sum(len(maths.text) for maths in document.maths()) + 1 for document in documents]
    jobs = min(options.jobs or _cores(), sum(size > 1 for size in sizes))
    with Progress() as progress:
        if jobs <= 1:
            reports = []
            for number, document in enumerate(documents):
                progress.show(document.name, sum(sizes[:number]), sum(sizes))
                reports.append(report_on(document, number, options))
            return reports
        # Ctrl-C reaches every process; the workers leave it to this one, which ends them.
        ignore_interrupts = signal.SIGINT, signal.SIG_IGN
        with ProcessPoolExecutor(jobs, None, signal.signal, ignore_interrupts) as pool:
            try:
                # The longest go first, so that no core is left with one at the end.
                order = sorted(range(len(documents)), key=lambda number: -sizes[number])
                futures = {n: pool.submit(report_on, documents[n], n, options) for n in order}
                while wait(futures.values(), timeout=0.25).not_done:
                    done = sum(sizes[n] for n, future in futures.items() if future.done())
                    progress.show(f"{len(documents)} files", done, sum(sizes))
            except BaseException:
                for worker in multiprocessing.active_children():
                    worker.terminate()
                raise
        return [futures[number].result() for number in range(len(documents))]
