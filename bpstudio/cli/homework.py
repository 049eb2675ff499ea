"""The commands that set homework and mark it."""

from pathlib import Path
from typing import Any

import click

from bpstudio.cli import printing
from bpstudio.cli.flags import PATH, flags, force_flag, json_flag
from bpstudio.cli.outputs import write_files
from bpstudio.files.homework.feedback import planned_marks
from bpstudio.files.homework.folder import mark_folder, planned_homework
from bpstudio.files.homework.reading import read_class_list
from bpstudio.study.experiment.options import pick
from bpstudio.study.homework import HomeworkSettings

_SIGNS = {"y-t": "∂E/∂a", "t-y": "−∂E/∂a"}


@click.command()
@click.option("--out", type=PATH, required=True, metavar="FOLDER", help="Where to put the sheets.")
@click.option("--class-list", type=PATH, metavar="FILE", help="Names, one a line or in a table.")
@click.option(
    "--sign", type=click.Choice(list(_SIGNS)), default="y-t", help="δ is ∂E/∂a, or else −∂E/∂a."
)
@force_flag
@flags(HomeworkSettings, but=("sign",))
def homework(out: Path, class_list: Path | None, sign: str, **options: Any) -> None:
    """Write a different sheet for each student, a key with the working, and the answers as CSV."""
    settings = pick(HomeworkSettings, options | {"sign": _SIGNS[sign]})
    if class_list:
        settings = settings.changed(names=read_class_list(class_list))
    write_files(planned_homework(settings, out), class_list)


@click.command()
@click.argument("folder", type=PATH)
@click.argument("hand_ins", metavar="HANDIN...", type=PATH, nargs=-1, required=True)
@click.option("--out", type=PATH, metavar="CSV", help="Save the marks, and feedback beside them.")
@force_flag
@json_flag
def mark(folder: Path, hand_ins: tuple[Path, ...], out: Path | None) -> None:
    """Mark hand-ins, or folders of them, against the key in the homework's FOLDER."""
    marks, sources = mark_folder(folder, hand_ins)
    if out:
        write_files(planned_marks(marks, out), *sources)

    def text(report: Any) -> list[str]:
        lines = printing.records(report["students"], "student", "marks", "out_of")
        lines += ["", *printing.records(report["slips"], "slip", "students")] * bool(marks.slips)
        return lines + ["", "Add --out marks.csv to save these, with feedback."] * (not out)

    printing.show(marks.report(), text)
