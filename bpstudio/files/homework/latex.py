"""The sheets and the key as LaTeX."""

from collections.abc import Iterable, Sequence

from bpstudio.files.homework.pages import ROUNDING, equations, heading
from bpstudio.study.homework import Homework
from bpstudio.study.practice.problems import Task
from bpstudio.study.walkthrough.typesetting import StandIns, as_tex, latex, tex_text

_PREAMBLE = (
    "\\documentclass{article}\n\\usepackage{amsmath}\n\\usepackage[margin=20mm]{geometry}\n"
    "\\setlength{\\parindent}{0pt}\\setlength{\\parskip}{4pt}\\raggedright\n\\begin{document}\n"
)


def latex_file(homework: Homework, worked: bool) -> bytes:
    names = StandIns()
    about = f"Homework id: {homework.id}" + f", seed {homework.settings.seed}" * worked
    body = "\\newpage\n".join(
        _tex(names.text(heading(homework, student)), about, sheet, worked)
        for student, sheet in homework.sheets.items()
    )
    return f"{names.key}{_PREAMBLE}{body}\\end{{document}}\n".encode(errors="replace")


def _tex(title: str, about: str, sheet: Sequence[Task], worked: bool) -> str:
    def row(formulas: Iterable[str]) -> str:
        return " \\qquad ".join(f"\\mbox{{${as_tex(each)}$}}" for each in formulas)

    parts = [
        f"\\section*{{{title}}}",
        about,
        "" if worked else f"Name: \\hrulefill\n\n{ROUNDING}",
    ]
    for index, task in enumerate(sheet, 1):
        parts += [
            f"\\subsection*{{{index}. {task.title}}}",
            tex_text(task.setting),
            row(task.formulas),
        ]
        parts += [row(equations(task, task.given)), tex_text(task.question)]
        parts += (
            [row(equations(task, task.answers)), latex("", task.working)]
            if worked
            else ["\\vspace{12mm}"]
        )
    return "\n\n".join(parts) + "\n"
