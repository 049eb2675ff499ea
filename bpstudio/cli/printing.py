"""Reports as text or JSON on standard output; notes and progress on standard error."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
from tqdm import tqdm

from bpstudio.cli.flags import is_on
from bpstudio.data.split import PARTS
from bpstudio.study.evaluation.headline import untested_sentence
from bpstudio.study.evaluation.report import Report
from bpstudio.wording import counted, figure


def show(report: Report, readable: Callable[[Report], Iterable[str]]) -> None:
    if is_on("json"):
        click.echo(json.dumps(_finite(report), indent=2))
    else:
        show_notes(report.get("notes", ()))
        click.echo("\n".join(readable(report)))


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(note, err=True)


@contextmanager
def percent_bar() -> Iterator[Callable[[float], object]]:
    """Yield a function to call with the share that is done. Only a terminal shows the bar."""
    with tqdm(total=100, bar_format="{l_bar}{bar}", leave=False, disable=None) as bar:
        yield lambda done: bar.update(int(100 * done) - bar.n)


def _finite(value: object) -> object:
    """Replace NaN and infinity, which JSON lacks, with None."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def aligned(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    def text(cell: object) -> str:
        return "" if cell is None else figure(cell, 6) if isinstance(cell, float) else str(cell)

    cells = [header, *([text(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def records(entries: Sequence[Report], *keys: str) -> list[str]:
    return aligned(keys, ([entry[key] for key in keys] for entry in entries))


def main_measure(report: Report) -> str:
    return "accuracy" if report["task"] == "classification" else "rmse"


def table_text(report: Report) -> list[str]:
    columns = records(report["columns"], "name", "type", "role", "missing", "mean")
    return [f"{counted(report['rows'], 'row')}, {report['task']}", "", *columns]


def training_text(report: Report) -> list[str]:
    named = {part: part for part in PARTS} | {"cross_validated": "cross-validated"}
    parts = {name: report[part] for part, name in named.items() if report[part]}
    measure = main_measure(report)
    targets = list(report["train"].get("rmse_by_target", ()))
    # Where some rows lack a target, each target's count of rows stands beside its RMSE.
    kinds = ["rmse", "rows"] if any("rows_by_target" in s for s in parts.values()) else ["rmse"]
    each = [(kind, target) for target in targets for kind in kinds]

    def of_target(score: Report, kind: str, target: str) -> object:
        return score.get(f"{kind}_by_target", dict.fromkeys(targets, score["rows"])).get(target)

    rows = (
        [part, s["rows"], s["loss"], s[measure], *(of_target(s, *pair) for pair in each)]
        for part, s in parts.items()
    )
    fitted = report.get("coefficients")
    return [
        report["headline"],
        *(report["promise"][key] for key in ("sentence", "cost") if "promise" in report),
        f"{counted(report['hidden_units'], 'hidden unit')}, "
        f"{counted(report['weights'], 'weight')}; "
        f"{report['optimizer']}, {counted(report['epochs'], 'epoch')} ({report['stop']})",
        "",
        *aligned(["", "rows", "loss", measure, *map(" ".join, each)], rows),
        *(["", report["decision"]] if "decision" in report else []),
        *(["", *records(fitted, "name", "value", "std_error")] if fitted else []),
    ]


def evaluation_text(report: Report) -> list[str]:
    kind = "class" if "by_class" in report else "target"
    parts = [{kind: name, **each} for name, each in report[f"by_{kind}"].items()]
    overall = ("accuracy", "loss", "roc_auc", "average_precision")
    return [
        f"Scored on {report['scored_rows']:,} of {counted(report['rows'], 'row')}",
        *([untested_sentence(report["untested"])] if report.get("untested") else []),
        "",
        *([*records([report], *overall), ""] if kind == "class" else []),
        *records(parts, *parts[0]),
        *(["", report["decision"]] if "decision" in report else []),
    ]
