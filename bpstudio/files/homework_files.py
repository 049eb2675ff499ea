"""Homework as printable sheets, a key and a table of answers."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from bpstudio.errors import StudioError
from bpstudio.files.atomic import write_folder
from bpstudio.files.csv_text import write_csv
from bpstudio.files.html_text import page, paragraphs, tagged
from bpstudio.study.homework import HomeworkSettings, Task, sheets
from bpstudio.study.walkthrough.notation import as_html, as_tex, latex, number, tex_text

_ROUNDING = "Give four significant figures, and show your working."
_STYLE = """
.problem { break-inside: avoid } .student + .student { break-before: page }
.numbers span { display: inline-block; margin: 0.3em 1.6em 0.3em 0; white-space: nowrap }
.working td { border: 0; padding: 0 4px; min-width: 0; vertical-align: middle }
.working table { margin: 0.2em 0 } h4 { margin: 0.7em 0 0 } .working p { margin: 0 }
"""
_PREAMBLE = (
    "\\documentclass{article}\n\\usepackage{amsmath}\n\\usepackage[margin=20mm]{geometry}\n"
    "\\setlength{\\parindent}{0pt}\\setlength{\\parskip}{4pt}\\raggedright\n\\begin{document}\n"
)


def save_homework(settings: HomeworkSettings, folder: Path) -> None:
    names = [f"sheet-{n:03}.html" for n in range(1, settings.students + 1)]
    written = [*names, *["sheets.tex", "key.tex"] * settings.latex]
    earlier = [*folder.glob("sheet-[0-9]*.html"), *folder.glob("sheets.tex")]
    if stale := sorted({each.name for each in earlier} - set(written)):
        raise StudioError(
            f"{folder} holds {stale[0]} from other homework, which the new key would not match. "
            "Choose another folder."
        )
    every, files = list(sheets(settings)), {}
    for student, (name, sheet) in enumerate(zip(names, every, strict=True), 1):
        about = paragraphs([f"Name: {'_' * 40}", _ROUNDING])
        files[name] = page(
            f"{settings.title}: sheet {student}", [about, *_html(sheet, False)], _STYLE
        )
    keys = (
        f'<div class="student"><h2>Sheet {n}</h2>{"".join(_html(s, True))}</div>'
        for n, s in enumerate(every, 1)
    )
    files["key.html"] = page(f"{settings.title}: key, for seed {settings.seed}", keys, _STYLE)
    write_csv(
        table := io.BytesIO(), ("student", "problem", "kind", "quantity", "value"), _rows(every)
    )
    files["answers.csv"] = table.getvalue()
    for name, worked in {"sheets.tex": False, "key.tex": True}.items() if settings.latex else ():
        body = "\\newpage\n".join(
            _tex(f"{settings.title}: sheet {n}", s, worked) for n, s in enumerate(every, 1)
        )
        files[name] = f"{_PREAMBLE}{body}\\end{{document}}\n".encode(errors="replace")
    write_folder(folder, files)


def _equations(numbers: Mapping[str, float]) -> list[str]:
    return [f"{symbol} = {number(value)}" for symbol, value in numbers.items()]


def _html(sheet: Sequence[Task], worked: bool) -> Iterator[str]:
    def row(formulas: Iterable[str]) -> str:
        return (
            f'<div class="numbers">{" ".join(f"<span>{as_html(f)}</span>" for f in formulas)}</div>'
        )

    for index, task in enumerate(sheet, 1):
        answers = _equations(task.answers) if worked else [f"{s} = {'…' * 5}" for s in task.answers]
        yield '<div class="problem">' + tagged("h3", f"{index}. {task.title}")
        yield tagged("p", task.setting) + row(task.formulas) + row(_equations(task.given))
        yield f"{tagged('p', task.question)}<b>{row(answers)}</b></div>"
        for step in task.working if worked else ():
            lines = "".join(f"<div>{as_html(line)}</div>" for line in (step.formula, *step.working))
            yield f'<div class="working">{tagged("h4", step.title)}{lines}'
            yield f"{paragraphs([step.note])}</div>"


def _tex(title: str, sheet: Sequence[Task], worked: bool) -> str:
    def row(formulas: Iterable[str]) -> str:
        return " \\qquad ".join(f"\\mbox{{${as_tex(each)}$}}" for each in formulas)

    parts = [
        f"\\section*{{{tex_text(title)}}}",
        "" if worked else f"Name: \\hrulefill\n\n{_ROUNDING}",
    ]
    for index, task in enumerate(sheet, 1):
        parts += [
            f"\\subsection*{{{index}. {task.title}}}",
            tex_text(task.setting),
            row(task.formulas),
        ]
        parts += [row(_equations(task.given)), tex_text(task.question)]
        parts += (
            [row(_equations(task.answers)), latex("", task.working)]
            if worked
            else ["\\vspace{12mm}"]
        )
    return "\n\n".join(parts) + "\n"


def _rows(every: Sequence[Sequence[Task]]) -> Iterator[tuple[object, ...]]:
    plain = str.maketrans({"{": "", "}": "", ",": "_", "′": "_new", "η": "rate", "δ": "delta"})
    for student, sheet in enumerate(every, 1):
        for task in sheet:
            for kind, numbers in (("given", task.given), ("answer", task.answers)):
                for symbol, value in numbers.items():
                    yield student, task.title, kind, symbol.translate(plain), value
