"""What ten times the work costs whole commands: `python -m benchmarks scaling_commands`.

Each has a process of its own. Its processor time, with that of its workers, and its peak memory
leave out what the libraries took.
"""

import contextlib
import csv
import importlib
import io
import os
import tempfile
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks.loading import alone, peak_bytes, write_table

_FORMULAS = "--column ratio=column_1/column_2 --column root=sqrt(abs(ratio))"
_FACTORS = 6
# What grows, its smaller size, and the commands.
WORK = {
    ("rows", 1_000): {
        "train": "train table.csv --hidden 4 --epochs 30 --out model.json",
        "fit": "fit table.csv",
        "prune": "prune model.json table.csv",
        "evaluate": "evaluate model.json table.csv",
        "explain": "explain model.json table.csv",
        "fit --equation": "fit table.csv --equation 4",
        "train --column": f"train table.csv --hidden 4 --epochs 30 {_FORMULAS}",
    },
    ("results", 200): {"plan": "plan runs.csv --maximize y"},
    ("candidates", 10_000): {"plan": "plan runs.csv --maximize y --candidates table.csv"},
    ("students", 10): {
        "homework": "homework --out class --seed 0 --students {size}",
        "mark": "mark class in --out marks.csv",
    },
}


def measure() -> list[tuple[str, str, str]]:
    results = []
    for (what, size), commands in WORK.items():
        costs = [_costs(what, each, commands) for each in (size, 10 * size)]
        for name, small, large in zip(commands, *costs, strict=True):
            result = (
                f"time {large[0] / small[0]:.1f}x ({large[0]:.1f} s); "
                f"memory {large[1] / small[1]:.1f}x ({large[1] / 1e6:.0f} MB)"
            )
            results.append((f"Ten times the {what}, from {size:,}: {name}", result, "at most 12x"))
    return results


def _costs(what: str, size: int, commands: dict[str, str]) -> list[tuple[float, int]]:
    with tempfile.TemporaryDirectory() as name:
        folder, rng, costs = Path(name), np.random.default_rng(0), []
        if what == "rows":
            write_table(folder / "table.csv", size)
        x = rng.random((size if what == "results" else 50, _FACTORS))
        y = np.sin(3 * x).sum(axis=1) + rng.normal(0, 0.1, len(x))
        _write(folder / "runs.csv", np.c_[x, y])
        if what == "candidates":
            _write(folder / "table.csv", rng.random((size, _FACTORS)))
        for command, line in commands.items():
            if command == "mark":
                _hand_in(folder)
            costs.append(alone(partial(_cost, line.format(size=size)), folder))
    return costs


def _write(path: Path, values: np.ndarray) -> None:
    names = [*(f"x{index}" for index in range(_FACTORS)), "y"][: values.shape[1]]
    np.savetxt(path, values, "%.4f", ",", header=",".join(names), comments="")


def _hand_in(folder: Path) -> None:
    """Write a file for each student, in which every third answer has the wrong sign."""
    (folder / "in").mkdir()
    with (folder / "class" / "answers.csv").open(encoding="utf-8-sig", newline="") as key:
        answers = [row for row in csv.DictReader(key) if row["kind"] == "answer"]
    for row in answers[::3]:
        row["value"] = -float(row["value"])
    for student, rows in groupby(answers, lambda row: row["student"]):
        with (folder / "in" / f"{student}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([answers[0], *(row.values() for row in rows)])


def _cost(line: str, folder: Path) -> tuple[float, int]:
    from bpstudio.cli import main

    for module in ("api", "data.reading.formats"):
        importlib.import_module(f"bpstudio.{module}")
    libraries, began, said = peak_bytes(), sum(os.times()[:4]), io.StringIO()
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(said),
        contextlib.redirect_stderr(said),
    ):
        try:
            main(line.split())
        except SystemExit as end:
            if end.code:
                raise RuntimeError(f"{line} failed: {said.getvalue()}") from end
    return sum(os.times()[:4]) - began, peak_bytes() - libraries
