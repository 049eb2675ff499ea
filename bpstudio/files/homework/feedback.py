"""The marks as a table for a gradebook, with a page for each student and one for the class."""

import io
from collections.abc import Iterator
from pathlib import Path

from bpstudio.errors import StudioError
from bpstudio.files.csv_text import write_csv
from bpstudio.files.homework.pages import heading, page_name
from bpstudio.files.homework.reading import FEEDBACK_SUFFIX, MARKS_HEADER
from bpstudio.files.html_text import html_table, page, paragraphs, tagged
from bpstudio.files.writing import Plan, Planned
from bpstudio.study.homework.marking import Marks, earned
from bpstudio.study.practice.calculation import PLACES
from bpstudio.study.walkthrough.typesetting import as_html
from bpstudio.wording import shortened

_STYLE = "th { white-space: nowrap } td:last-child { width: 28em } .lost { color: #a3261b }"
_HEADINGS = ("Quantity", "Your answer", "Right answer", "Mark", "Why")


def planned_marks(marks: Marks, out: Path) -> Plan:
    """Plan the table and a folder of feedback beside it, which replaces an earlier marking's."""
    if out.suffix.lower() != ".csv":
        raise StudioError(f"The marks are saved as CSV. End the name {out.name} with .csv.")
    homework, folder = marks.homework, out.with_name(out.stem + FEEDBACK_SUFFIX)
    problems = [task.title for task in next(iter(homework.sheets.values()))]
    rows = [
        [student, earned(answers), len(answers), *(earned(answers, each) for each in problems)]
        for student, answers in marks.answers.items()
    ]
    write_csv(table := io.BytesIO(), header := MARKS_HEADER + problems, rows)
    stamp = f"<p>Marked against homework {homework.id}.</p>"
    summary = [paragraphs(marks.notes), html_table(marks.slips, ("Slip", "Students"))]
    summary += [html_table(rows, header), stamp]
    pages: dict[str, bytes | None] = dict.fromkeys(p.name for p in folder.glob("feedback-*.html"))
    pages["class.html"] = page(f"{homework.settings.title}: marks", summary)
    for student in marks.answers:
        pages[page_name("feedback", homework, student)] = page(
            heading(homework, student), [*_feedback(marks, student), stamp], _STYLE
        )
    return [Planned(out, table.getvalue())] + [
        Planned(folder / name, content, False, lambda path: stamp.encode() in path.read_bytes())
        for name, content in pages.items()
    ]


def _feedback(marks: Marks, student: str) -> Iterator[str]:
    answers = marks.answers[student]
    yield tagged("h2", f"{earned(answers)} out of {len(answers)}")
    for task in marks.homework.sheets[student]:
        yield f"{tagged('h3', task.title)}<table><tr>{tagged('th', *_HEADINGS)}</tr>"
        for answer in (each for each in answers if each.problem == task.title):
            verdict = answer.verdict
            why = "That could not be read as a number." if answer.is_unreadable else verdict.reason
            right = f"{verdict.right_value:z.{PLACES}f}"
            cells = tagged("td", shortened(answer.typed, 80), right, int(verdict.earns_mark), why)
            kind = "earned" if verdict.earns_mark else "lost"
            yield f'<tr class="{kind}"><td>{as_html(task.shown(answer.symbol))}</td>{cells}</tr>'
        yield "</table>"
