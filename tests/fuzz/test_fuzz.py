"""Mutations of real claims and notes get a verdict or a message, and never a traceback.

pytest runs a few seeds. For a long run, which prints each distinct crash or hang with its seed:

    python tests/fuzz/test_fuzz.py claims SECONDS [FIRST_SEED]
    python tests/fuzz/test_fuzz.py notes SECONDS [FIRST_SEED]
"""

import json
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner

from derivations import Verdict, prove
from derivations.cli import derive

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
LEXEME = re.compile(r"\\[A-Za-z]+|\\.|\d+|\s+|.", re.DOTALL)
MATHS = re.compile(r"(?<=\$)[^$]{3,}(?=\$)")
FRAGMENTS = r"""
    { } ( ) [ ] \{ \} | \| ^ _ & \\ , ; : ' ! . = < \le \ne \in \sim \succeq \to := \iff 0 1 -1 2
    0.5 1000000 {} () ^T ^{-1} ^0 ^{1/2} ^{n} _0 _1 _{i} _{ij} _{i+1} _{:,j} \dots \infty \cdot /
    \odot \frac \sqrt \sum \sum_{i=1}^n \prod_j \max \min_x \arg\min_w \nabla \nabla_w \partial
    \frac{d}{dx} \log \exp \det \operatorname{tr} \operatorname{diag} \mathbb{E} \operatorname{Var}
    \mathbf{1} I e \pi \bar \hat \mathbf \left \right \text \text{if} \text{and} \quad \forall
    \exists \begin{cases} \end{cases} \begin{bmatrix} \end{bmatrix} \mathbb{R} \mid ² ϵ ⋮ ， 中
"""
MARKUP = r"""
    $ $$ \[ \] \( \) ` ``` <!-- --> % # > \begin{align} \end{align} \begin{document} \tag{1}
    \newcommand{\x}{\x\x} \newcommand{\x}[1]{#1#2} \def\y{ \x where let so
"""
INVISIBLE = ["\n", "\n\n", "\r", "\0", "\ufeff"]


@cache
def claims():
    paths = sorted((ROOT / "tests" / "claims").glob("*.jsonl"))
    cases = [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]
    return [[case["claim"], *case["given"]] for case in cases]


@cache
def notes(*folders):
    paths = [path for folder in folders for path in sorted(folder.glob("*"))]
    kinds = (".md", ".tex", ".Rmd", ".ipynb")
    return [(path.suffix, path.read_text("utf-8")) for path in paths if path.suffix in kinds]


def mutated(text, rng, markup=False):
    fragments = [*MARKUP.split(), *INVISIBLE] if markup else FRAGMENTS.split()
    parts = LEXEME.findall(text) or [""]
    donor = LEXEME.findall(rng.choice(rng.choice(claims())))
    at, start = rng.randrange(len(parts)), rng.randrange(len(donor))
    stop = at + rng.choice([1, 1, 2, 5])
    letters = [k for k, part in enumerate(parts) if len(part) == 1 and part.isalnum()]
    move = rng.randrange(9)
    if move < 4 and letters:
        # Most other moves break the syntax; these reach the shapes, the evaluator and the kernel.
        other = parts[rng.choice(letters)]
        forms = ["{}", "{}", "{}^T", "{}_i", "{}^{{-1}}", "|{}|", "0", "1", "I", r"\sqrt{{{}}}"]
        parts[rng.choice(letters)] = " " + rng.choice(forms).format(other)
    elif move < 6:
        parts[at : at + (move == 5)] = [f" {rng.choice(fragments)} "]
    elif move == 6:
        del parts[at:stop]
    elif move == 7:
        parts[at:stop] *= rng.choice([2, 2, 3, 50])
    else:
        parts[at:stop] = donor[start : start + rng.randrange(1, 12)]
    return "".join(parts)


def broken_claim(seed):
    rng = random.Random(seed)
    texts = list(rng.choice(claims()))
    for _ in range(rng.choice([1, 1, 2, 3])):
        k = rng.choice([0, rng.randrange(len(texts))])
        texts[k] = mutated(texts[k], rng)
    if rng.random() < 0.2:
        texts.append(rng.choice(rng.choice(claims())))
    return texts


def try_claim(texts):
    result = prove(texts[0], texts[1:])
    assert result.verdict in Verdict
    assert "disagree" not in result.reason
    assert result.verdict in str(result)
    return result.verdict


def broken_notes(seed, folders=(ROOT / "examples",)):
    rng = random.Random(seed)
    suffix, text = rng.choice(notes(*folders))
    if suffix != ".ipynb":
        start = rng.randrange(max(1, len(text) - 1000))
        text = text[text.rfind("\n\n", 0, start) + 1 : start + 1500]
    text = MATHS.sub(lambda m: mutated(m[0], rng) if rng.random() < 0.3 else m[0], text)
    for _ in range(rng.randrange(3)):
        text = mutated(text, rng, markup=True)
    return suffix, text, rng.choice([[], ["--json"], ["--verbose"], ["--html"]])


def try_notes(case):
    suffix, text, options = case
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "notes" + suffix)
        path.write_text(text, "utf-8")
        outcome = CliRunner(env={"DERIVE_DEBUG": "1"}).invoke(
            derive, ["check", str(path), *options], catch_exceptions=False
        )
    assert outcome.exit_code in (0, 1, 2), outcome.stderr
    assert outcome.output
    return f"exit {outcome.exit_code}"


@pytest.mark.parametrize("seed", range(100))
def test_a_broken_claim_gets_a_verdict(seed):
    try_claim(broken_claim(seed))


@pytest.mark.parametrize("seed", range(8))
def test_broken_notes_get_a_report(seed):
    try_notes(broken_notes(seed))


class Hang(BaseException):
    """Not an Exception, so that nothing under test can swallow it."""


def fuzz(kind, seconds, first_seed=0, patience=10, memory=1500 << 20):
    def give_up(*_):
        raise Hang

    resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    signal.signal(signal.SIGPROF, give_up)
    folders = ROOT / "examples", SHARED / "notes", SHARED / "more-notes", SHARED / "articles"
    make, attempt = {
        "claims": (broken_claim, try_claim),
        "notes": (lambda seed: broken_notes(seed, folders), try_notes),
    }[kind]
    outcomes, places, end = Counter(), set(), time.monotonic() + int(seconds)
    for seed in count(int(first_seed)):
        if time.monotonic() > end:
            break
        case = make(seed)
        signal.setitimer(signal.ITIMER_PROF, patience)
        try:
            outcomes[str(attempt(case))] += 1
        except (Exception, Hang) as error:
            outcomes["hang" if isinstance(error, Hang) else "crash"] += 1
            frames = traceback.extract_tb(error.__traceback__)
            trail = [f"{Path(f.filename).name}:{f.lineno}:{f.name}" for f in frames[2:]]
            if (place := (*trail[-3:], str(error)[:40])) not in places:
                places.add(place)
                report = {"seed": seed, "error": repr(error), "trail": trail, "case": case}
                print(json.dumps(report), flush=True)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{outcomes.total()} cases: {dict(outcomes)}")


if __name__ == "__main__":
    fuzz(*sys.argv[1:])
