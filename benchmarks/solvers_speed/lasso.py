"""Lasso and elastic net against every peer, at equal duality gap, on one thread.

Each peer gets the loosest tolerance at which the judge finds every fit within 1e-6. The fastest
peers and our solver then run in turn, and each keeps its least CPU time.
"""

from __future__ import annotations

import argparse
import os
import select
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from cases import SHAPES, make, task, worst_gap
from scipy import sparse

HERE = Path(__file__).parent
GAP = 1e-6
TASKS = ("fit", "path", "net", "cv")
OURS = ("ours_C", "ours_F")
# Loosest first. glmnet's and adelie's tolerances are on a squared step.
LADDER = [f"{10 ** (-k / 2):.1e}" for k in range(6, 27)]
SQUARED_LADDER = [f"1e-{k}" for k in range(7, 25)]
# A peer is dropped once it is this many times slower than the best, short of the gap or not.
HOPELESS = 1.5
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


class Worker:
    def __init__(self, *command: str | Path) -> None:
        self.command = command
        self.process: Any = None

    def ask(self, *request: object, patience: float) -> float:
        """CPU seconds; infinite if no answer came within `patience` seconds."""
        if self.process is None:
            pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            self.process = subprocess.Popen(self.command, env=os.environ | ONE_THREAD, **pipes)
        print(*request, sep="\t", file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], patience)[0]:
            self.stop()
            return np.inf
        answer = self.process.stdout.readline()
        if not answer:
            raise SystemExit(f"{request[1]} failed; see its error above")
        return float(answer)

    def stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.process = None


class Case:
    """One shape, written to a folder for the workers."""

    def __init__(
        self, shape: str, folder: Path, workers: dict[str, Worker], patience: float
    ) -> None:
        self.folder, self.workers, self.patience = folder, workers, patience
        self.X, self.y = make(shape)
        self.y.tofile(folder / "y.bin")
        if sparse.issparse(self.X):
            self.X.data.tofile(folder / "X.bin")
            self.X.indices.astype(np.int32).tofile(folder / "indices.bin")
            self.X.indptr.astype(np.int32).tofile(folder / "indptr.bin")
        else:
            self.X.T.tofile(folder / "X.bin")

    def choose(self, name: str) -> None:
        self.task = name
        lams, self.alpha = task(name, self.X, self.y)
        lams.tofile(self.folder / "lams.bin")

    def time(self, solver: str, tol: str) -> float:
        request = (self.folder, solver, self.task, self.alpha, tol)
        return self.workers[solver].ask(*request, patience=self.patience)

    def gap(self) -> float:
        fits = np.fromfile(self.folder / "fits.bin").reshape(-1, self.X.shape[1] + 1)
        lams = np.fromfile(self.folder / "fitted_lams.bin")
        return worst_gap(self.X, self.y, lams, self.alpha, fits)

    def calibrate(
        self, peers: list[str], defaults: dict[str, float]
    ) -> dict[str, tuple[float, str]]:
        """The time and tolerance of each peer that reaches the gap before it is hopeless."""
        found: dict[str, tuple[float, str]] = {}
        ladders = {
            peer: iter(SQUARED_LADDER if peer.startswith(("glmnet", "adelie")) else LADDER)
            for peer in peers
        }
        # Always tighten whichever peer was last quickest, so that no slow one runs for long.
        latest = {peer: 0.0 if np.isfinite(defaults[peer]) else np.inf for peer in peers}
        while latest and min(latest.values()) < HOPELESS * min(found.values(), default=[np.inf])[0]:
            peer = min(latest, key=latest.__getitem__)
            tol = next(ladders[peer], None)
            latest[peer] = np.inf if tol is None else self.time(peer, tol)
            if tol is not None and np.isfinite(latest[peer]) and self.gap() <= GAP:
                found[peer] = latest.pop(peer), tol
        return found


def race(case: Case, entries: list[tuple[str, str]], repeats: int) -> dict[tuple[str, str], float]:
    best = dict.fromkeys(entries, np.inf)
    for repeat in range(repeats):
        for solver, tol in entries:
            if repeat == 0 or best[solver, tol] < 3:
                best[solver, tol] = min(best[solver, tol], case.time(solver, tol))
            if repeat == 0 and solver in OURS and not case.gap() <= GAP:
                raise SystemExit(f"{solver} missed the gap on {case.task}")
    return best


def compare(case: Case, tasks: list[str], repeats: int) -> Any:
    """For each task: our time, and the (time, name) of the best peer at the gap and by default."""
    peers = [name for name in case.workers if name not in OURS]
    on_path: Any = None
    for name in tasks:
        case.choose("path" if name == "cv" else name)
        if name != "cv" or on_path is None:
            defaults = {peer: case.time(peer, "default") for peer in peers}
            # A first run pays for imports and compiling.
            if name == tasks[0]:
                defaults = {peer: case.time(peer, "default") for peer in peers}
            found = case.calibrate(peers, defaults)
            on_path = (defaults, found) if case.task == "path" else on_path
        else:
            defaults, found = on_path
        case.choose(name)
        least = min(found.values(), default=[np.inf])[0]
        tight = [(peer, tol) for peer, (time, tol) in found.items() if time < HOPELESS * least]
        quickest = np.nanmin(list(defaults.values()))
        loose = [(peer, "default") for peer in peers if defaults[peer] < HOPELESS * quickest]
        mine = [(solver, str(GAP)) for solver in OURS]
        for entry in mine:
            case.time(*entry)
        times = race(case, mine + tight + loose, repeats)
        winners = [
            min(((times[e], e[0]) for e in group), default=(np.inf, "none"))
            for group in (tight, loose)
        ]
        yield name, max(times[entry] for entry in mine), *winners


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help="names, or ROWSxCOLUMNS")
    parser.add_argument("--tasks", nargs="+", default=list(TASKS), choices=TASKS)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--patience", type=float, default=120, help="seconds allowed for one run")
    parser.add_argument("--celer", metavar="PYTHON", help="an interpreter with celer and skglm")
    parser.add_argument("--adelie", metavar="PYTHON", help="an interpreter with adelie")
    parser.add_argument("--glmnet", metavar="RSCRIPT", help="an Rscript with glmnet")
    options = parser.parse_args()
    workers = {name: Worker(sys.executable, HERE / "worker.py") for name in OURS}
    for program, script, names in [
        (sys.executable, "worker.py", ["sklearn_cd", "sklearn_gram", "sklearn_lars"]),
        (options.celer, "worker.py", ["celer"]),
        (options.celer, "worker.py", ["skglm"]),
        (options.adelie, "worker.py", ["adelie"]),
        (options.glmnet, "worker.R", ["glmnet_naive", "glmnet_covariance"]),
    ]:
        if program:
            workers |= dict.fromkeys(names, Worker(program, HERE / script))
    print("| Data | Task | Ours, ms | Best peer, ms | Ratio | Best at its default, ms | Ratio |")
    print("|---|---|--:|---|--:|---|--:|")
    ratios = []
    with tempfile.TemporaryDirectory() as root:
        try:
            for shape in options.shapes:
                case = Case(shape, Path(tempfile.mkdtemp(dir=root)), workers, options.patience)
                for name, mine, *winners in compare(case, options.tasks, options.repeats):
                    ratios.append([time / mine for time, _ in winners])
                    cells = [
                        f"{1e3 * time:.4g} {peer} | {time / mine:.1f}" for time, peer in winners
                    ]
                    print(
                        f"| {shape} | {name} | {1e3 * mine:.4g} | {' | '.join(cells)} |", flush=True
                    )
        finally:
            for worker in workers.values():
                worker.stop()
    tight, loose = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print(f"\nGeometric mean: {tight:.1f} at equal gap, {loose:.1f} against default tolerances")


if __name__ == "__main__":
    main()
