"""The command that plans runs."""

from pathlib import Path
from typing import Any

import click

from bpstudio.cli import printing
from bpstudio.cli.flags import PATH, flags, force_flag, is_on, json_flag, repeatable
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.read_options import ReadOptions
from bpstudio.files.run_sheet import save_runs
from bpstudio.files.table_file import check_table_name
from bpstudio.study.evaluation.report import Report
from bpstudio.study.planning.brief import Brief
from bpstudio.study.planning.options import ROLES, plan_from
from bpstudio.wording import figure


@click.command()
@click.argument("data", type=PATH, required=False)
@repeatable("--maximize", "COL", "An aim: a column of results, or a formula's name.")
@repeatable("--minimize", "COL", "The same, downwards.")
@repeatable("--match", "COL=VALUE", "Or come closest to a value.")
@repeatable("--bound", "COL=LOW:HIGH", "A factor's range.")
@repeatable("--levels", "COL=A,B,C", "The only values that a factor may take.")
@repeatable("--step", "COL=X", "Round a factor to steps of X.")
@repeatable("--whole", "COL", "Only whole numbers.")
@repeatable("--fix", "COL=VALUE", "Hold a factor.")
@repeatable("--require", "RULE", 'Such as "water / cement <= 0.5".')
@repeatable("--column", "NAME=FORMULA", "A name for aims and rules.")
@repeatable("--lift", "COL", "Drop the rules that the table implies for a column.")
@click.option("--candidates", type=PATH, metavar="FILE", help="Choose among this file's rows.")
@click.option("--runs", type=int, help=f"How many runs to plan. The default is {Brief().runs}.")
@click.option("--seed", type=int, help="The same seed gives the same plan.")
@click.option("--out", type=PATH, metavar="FILE", help="Write DATA's rows, then the new runs.")
@force_flag
@flags(DataSettings, but=tuple(set(DataSettings.model_fields) - set(ROLES)))
@flags(ReadOptions)
@json_flag
def plan(data: Path | None, out: Path | None, **options: Any) -> None:
    """Say which runs to do next, from nothing or from the results so far."""
    if out:
        check_table_name(out)
    table, found = plan_from(data, options)
    if out:
        save_runs(out, table, found, options["candidates"], is_on("force"), "--force")
        printing.show_notes([f"Wrote {out}."])
    printing.show(found.report(), _runs_text)


def _runs_text(report: Report) -> list[str]:
    first = report["runs"][0]
    listed = ["candidate"] if first["candidate"] else []
    header = ["run", *listed, *first["inputs"], *(f"{n} (95%)" for n in first["predicted"]), "why"]
    rows = (
        [
            number,
            *(run[key] for key in listed),
            *run["inputs"].values(),
            *("{} ({} to {})".format(*map(figure, p.values())) for p in run["predicted"].values()),
            run["why"],
        ]
        for number, run in enumerate(report["runs"], 1)
    )
    return printing.aligned(header, rows)
