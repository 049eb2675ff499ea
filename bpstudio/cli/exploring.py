"""The commands that ask a model questions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from bpstudio.api import load_model
from bpstudio.cli import printing
from bpstudio.cli.flags import PATH, data_argument, flags, json_flag, model_argument, repeatable
from bpstudio.data.read_options import ReadOptions
from bpstudio.study.evaluation.report import Report
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.study.explore.shapley import ExplainSettings
from bpstudio.wording import figure


@click.command()
@model_argument
@data_argument
@flags(ReadOptions, ExplainSettings)
@json_flag
def explain(model: Path, data: Path, **options: Any) -> None:
    """Give each input's share in each row's answer."""
    loaded = load_model(model)
    with one_blas_thread():
        report = loaded.explain(data, **options)
    printing.show(report, _shares_text)


@click.command()
@model_argument
@repeatable(
    "--maximize",
    "COL",
    "The aim: a target, p_<class>, an input or a formula. Two or three aims give a trade-off.",
)
@repeatable("--minimize", "COL", "The same, downwards.")
@repeatable("--match", "COL=VALUE", "Or come closest to a value.")
@repeatable("--fix", "COL=VALUE", "Hold an input.")
@repeatable("--bound", "COL=LOW:HIGH", "In place of its training range.")
@repeatable("--whole", "COL", "Only whole numbers.")
@repeatable("--require", "RULE", 'Such as "water / cement <= 0.5".')
@repeatable("--column", "NAME=FORMULA", "A name for aims and rules.")
@click.option("--anywhere", is_flag=True, help="Allow rows that are unlike the training rows.")
@click.option(
    "--expected", is_flag=True, help="Seek the best prediction, and not the best cautious end."
)
@repeatable("--lift", "COL", "Do not keep this input whole, or to its total, as the table does.")
@click.option("--data", type=PATH, metavar="FILE", help="Show this table's best measured row too.")
@json_flag
def optimize(model: Path, **options: Any) -> None:
    """Find the inputs that give the best answer."""
    printing.show(load_model(model).optimize(**options), _optimum_text)


def _shares_text(report: Report) -> list[str]:
    header = ["row", "of", "baseline", *report["rows"][0]["contributions"], "prediction"]
    rows = (
        [number, row["of"], row["baseline"], *row["contributions"].values(), row["prediction"]]
        for number, row in enumerate(report["rows"], 1)
    )
    return printing.aligned(header, rows)


def _optimum_text(report: Report) -> Iterator[str]:
    inputs, answers = [["input", "value"]], [["answer", "value", "95% from", "to"]]
    inputs += map(list, report["inputs"].items())
    answers += ([name, *each.values()] for name, each in report["predicted"].items())
    if best := report["best_measured"]:
        title = f"best measured (row {best['row']}{'' if best['meets_rules'] else ', off limits'})"
        for table, cells in ((inputs, best["inputs"]), (answers, best["measured"])):
            table[0].append(title)
            for row in table[1:]:
                row.append(cells.get(row[0]))
    if front := report.get("front"):
        header = [*(part for n in report["predicted"] for part in (n, "95% from", "to"))]
        ends = ([v for own in each["predicted"].values() for v in own.values()] for each in front)
        rows = ([*own, *each["inputs"].values()] for own, each in zip(ends, front, strict=True))
        yield from printing.aligned([*header, *report["inputs"]], rows)
        yield "\nThe middle way:\n"
    yield from printing.aligned(inputs[0], inputs[1:])
    yield ""
    yield from printing.aligned(answers[0], answers[1:])
    ranges = [
        f"{name} from {figure(own['low'])} to {figure(own['high'])}"
        for name, own in report["measured_range"].items()
    ]
    for title, parts in (
        ("Measured in training", ranges),
        ("Held back by", report["binding"]),
        ("Kept as in the table, unless you --lift a column", report["habits"]),
    ):
        if parts:
            yield f"\n{title}: {'; '.join(parts)}."
