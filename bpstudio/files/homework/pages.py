"""The sheets and the key as HTML pages, which work offline."""

import json
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from unicodedata import category

from bpstudio.files.homework.diagram import diagram
from bpstudio.files.html_text import page, paragraphs, tagged
from bpstudio.study.homework.assignment import Homework, plain_symbol
from bpstudio.study.practice.calculation import PLACES, Verdict
from bpstudio.study.practice.problems import Task
from bpstudio.study.walkthrough.notation import number
from bpstudio.study.walkthrough.typesetting import as_html

ROUNDING = f"Give {PLACES} decimal places, and keep at least as many in your working."
_STYLE = """
.problem { break-inside: avoid } .student + .student { break-before: page }
.numbers > span { display: inline-block; margin: 0.3em 1.6em 0.3em 0; white-space: nowrap }
.working td { border: 0; padding: 0 4px; min-width: 0; vertical-align: middle }
.working table { margin: 0.2em 0 } h4 { margin: 0.7em 0 0 } .working p { margin: 0 }
svg { max-width: 100%; height: auto } h1 { overflow-wrap: anywhere }
.boxes { display: grid; grid-template-columns: repeat(auto-fill, minmax(14em, 1fr)); gap: 0.6em }
label > span { display: inline-block; min-width: 5.3em; text-align: right; margin-right: 0.3em }
input { width: 6.5em; font: inherit; padding: 0.25em; border: 1px solid #5c6670 }
output { display: block; font-size: 13px; color: #a3261b } .right { color: #17692e }
button { font: inherit; padding: 0.5em 1.2em; margin-top: 1.5em }
@media print { button, .screen { display: none } svg { width: 115mm } }
"""
_SAVING = r"""<button id="save">Save Hand-in</button> <span id="saved" class="screen"></span>
<script>
const boxes = [...document.querySelectorAll("input")], sheet = document.getElementById("sheet");
const plain = text => text.trim().replace(/[−–]/g, "-").replace(",", ".");
// An apostrophe keeps a spreadsheet from running the cell as a formula.
const cell = text => (/^\s*[-+=@]/.test(text) && isNaN(plain(text)) ? "'" : "") + text;
document.getElementById("save").onclick = () => {
  const {student, id, file} = sheet.dataset, link = document.createElement("a");
  const rows = boxes.map(box => [student, box.dataset.problem, box.name, box.value, id]
    .map(text => `"${cell(text).replaceAll('"', '""')}"`).join());
  const text = ["student,problem,quantity,value,sheet", ...rows, ""].join("\n");
  link.href = URL.createObjectURL(new Blob([text], {type: "text/csv"}));
  link.download = file;
  link.click();
  const filled = boxes.filter(box => box.value.trim()).length;
  document.getElementById("saved").textContent =
    `Hand in ${file}, from your downloads. It has ${filled} of ${boxes.length} answers.`;
};
</script>"""
_CHECKING = """<script>
for (const box of boxes) box.onchange = () => {
  const {tolerance, outcomes, otherwise} = JSON.parse(box.dataset.check), typed = plain(box.value);
  const found = outcomes.findIndex(([value]) => Math.abs(typed - value) <= tolerance);
  const shown = box.nextElementSibling;
  shown.className = found ? "" : "right";
  shown.value = !typed ? "" : isNaN(typed) ? "Type a number to have it checked."
    : found < 0 ? otherwise : outcomes[found][1];
};
</script>"""


def heading(homework: Homework, student: str) -> str:
    return f"{homework.settings.title}: {'' if homework.settings.names else 'sheet '}{student}"


def page_name(kind: str, homework: Homework, student: str, extension: str = "html") -> str:
    """Name a student's file. The number keeps it unique, and any system can hold the rest."""
    kept = (c if category(c)[0] in "LMN" else " " for c in student[:40])  # M: accents, vowel signs
    words = "".join(kept).split() if homework.settings.names else []
    return "-".join([kind, f"{homework.numbers[student]:03}", *words]) + f".{extension}"


def equations(task: Task, numbers: Mapping[str, float]) -> list[str]:
    return [f"{task.shown(symbol)} = {number(value)}" for symbol, value in numbers.items()]


def _row(formulas: Iterable[str]) -> str:
    spans = " &ensp; ".join(f"<span>{as_html(formula)}</span>" for formula in formulas)
    return f'<p class="numbers">{spans}</p>'


def statement(task: Task, drawn: bool = True) -> str:
    """Set out a problem, with none of its answers."""
    picture = diagram(task.drawn, task.given) if drawn and task.drawn else ""
    numbers = _row(task.formulas) + _row(equations(task, task.given))
    return tagged("p", task.setting) + picture + numbers + tagged("p", task.question)


def outcomes(task: Task, symbol: str) -> list[tuple[float, str]]:
    """List the right value and then what each slip gives, with what to tell the student."""
    calculation, right = task.calculation, task.calculation.values[symbol]
    found = [(right, Verdict("right", right).reason)]
    for slip, slipped in calculation.slips_behind(symbol, {}):
        value = float(calculation.worked({}, slipped)[symbol])
        if all(calculation.tolerances[symbol] < abs(value - other) < 1e9 for other, _ in found):
            where = "That is not right." if symbol in slipped else "An earlier step has a slip."
            found.append((value, f"{where} {slip.advice}"))
    return found


def sheet_page(homework: Homework, student: str) -> bytes:
    practice = homework.settings.practice
    how = "Each answer is checked as you leave its box." if practice else "Arithmetic will do too."
    parts = [
        f'<div id="sheet" data-student="{escape(student)}" data-id="{homework.sheet_id(student)}" '
        f'data-file="{page_name("hand-in", homework, student, "csv")}"></div>',
        paragraphs([f"Name: {'_' * 40}" * (not homework.settings.names)]),
        paragraphs([f"Homework id: {homework.id}", ROUNDING]),
        f'<p class="screen">Type each answer in its box. {how} Then press Save Hand-in.</p>',
    ]
    for index, task in enumerate(homework.sheets[student], 1):
        boxes = "".join(_box(task, symbol, practice) for symbol in task.answers)
        parts.append(_problem(index, task, f'<div class="boxes">{boxes}</div>'))
    return page(heading(homework, student), [*parts, _SAVING, _CHECKING * practice], _STYLE)


def _problem(index: int, task: Task, answers: str) -> str:
    title = tagged("h3", f"{index}. {task.title}")
    return f'<div class="problem">{title}{statement(task)}{answers}</div>'


def _box(task: Task, symbol: str, practice: bool) -> str:
    check = ""
    if practice:
        known = {
            "tolerance": task.calculation.tolerances[symbol],
            "outcomes": outcomes(task, symbol),
            "otherwise": Verdict("wrong", 0).reason,
        }
        check = f' data-check="{escape(json.dumps(known))}"'
    return (
        f'<label><span>{as_html(task.shown(symbol))} =</span><input name="{plain_symbol(symbol)}" '
        f'data-problem="{task.title}"{check}><output></output></label>'
    )


def key_page(homework: Homework, kept: str) -> bytes:
    """Give every sheet's answers and working, after the HTML that `kept` has."""

    def parts() -> Iterator[str]:
        for student, sheet in homework.sheets.items():
            title = student if homework.settings.names else f"Sheet {student}"
            yield f'<div class="student">{tagged("h2", title)}<p>Homework id: {homework.id}</p>'
            for index, task in enumerate(sheet, 1):
                yield _problem(index, task, f"<b>{_row(equations(task, task.answers))}</b>")
                for step in task.working:
                    lines = (f"<div>{as_html(s)}</div>" for s in (step.formula, *step.working))
                    yield f'<div class="working">{tagged("h4", step.title)}{"".join(lines)}'
                    yield f"{paragraphs([step.note])}</div>"
            yield "</div>"

    settings = homework.settings
    return page(f"{settings.title}: key, for seed {settings.seed}", [kept, *parts()], _STYLE)
