"""Sheets of problems, different for each student."""

import hashlib
import secrets
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Self

import numpy as np
from pydantic import field_validator, model_validator

from bpstudio import limits
from bpstudio.progress import check_cancelled
from bpstudio.settings import setting
from bpstudio.study.practice.problems import PROBLEMS, ProblemSettings, Task
from bpstudio.wording import joined, listed

_SEEDS = 10**12  # too many for a student to try
_PLAIN = str.maketrans({"{": "", "}": "", ",": "_", "′": "_new", "η": "rate", "δ": "delta"})


class HomeworkSettings(ProblemSettings):
    """Which problems, for whom, from which seed, and in which forms."""

    problems: tuple[str, ...] = setting(
        (), "Problems", f"Which to set, of {', '.join(PROBLEMS)}. Unless given, all are."
    )
    students: int = setting(
        30, "Students", "Each gets a different sheet.", ge=1, limit=limits.STUDENTS
    )
    seed: int | None = setting(
        None, "Seed", "The same seed gives the same sheets. Unless given, it is random.", ge=0
    )
    title: str = setting("Homework", "Title", "The heading of every sheet.")
    latex: bool = setting(False, "LaTeX too", "Also write the sheets and the key as LaTeX.")
    practice: bool = setting(
        False, "Practice sheets", "Each sheet checks itself, and so it holds its answers."
    )
    moodle: bool = setting(False, "Moodle too", "Also write the problems as moodle.xml.")
    canvas: bool = setting(False, "Canvas too", "Also write the problems as canvas.zip.")
    names: tuple[str, ...] = ()  # a class list, which stands in for the count of students

    @field_validator("problems")
    @classmethod
    def _known_problems(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(dict.fromkeys(" ".join(given).lower().replace(",", " ").split()))
        if not set(names) <= set(PROBLEMS) or (given and not names):
            raise ValueError(f"must be among {joined(list(PROBLEMS))}")
        return names

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        if refusal := limits.STUDENTS.refusal(len(self.names), "The class list"):
            raise ValueError(refusal)
        counts = Counter(map(loose, self.names))
        if doubled := [name for name in dict.fromkeys(self.names) if counts[loose(name)] > 1]:
            raise ValueError(
                f"The class list has {listed(doubled)} more than once. Remove the repeat, or add "
                "a student's number to tell them apart."
            )
        return self

    @property
    def roll(self) -> tuple[str, ...]:
        """The students' names, or else their numbers."""
        return self.names or tuple(str(index + 1) for index in range(self.students))


class Homework:
    """Every student's problems, drawn from the settings."""

    def __init__(self, settings: HomeworkSettings) -> None:
        if settings.seed is None:
            settings = settings.changed(seed=secrets.randbelow(_SEEDS))
        self.settings = settings
        self.sheets = dict(zip(settings.roll, sheets(settings), strict=True))
        self.numbers = {student: index for index, student in enumerate(self.sheets, 1)}
        # The id comes from what a sheet shows, so it tells a student nothing more of the seed.
        first = self.sheets[settings.roll[0]]
        shown = [(t.setting, t.formulas, list(map(float, t.given.values()))) for t in first]
        self.id = hashlib.sha256(repr(shown).encode()).hexdigest()[:8]

    def sheet_id(self, student: str) -> str:
        return f"{self.id}-{self.numbers[student]:03}"

    def rows(self) -> Iterator[tuple[str, str, str, str, float]]:
        """List each number with its student, problem, kind and name."""
        for student, sheet in self.sheets.items():
            for task in sheet:
                for kind, numbers in (("given", task.given), ("answer", task.answers)):
                    for symbol, value in numbers.items():
                        yield student, task.title, kind, plain_symbol(symbol), value


def plain_symbol(symbol: str) -> str:
    """Spell a symbol as a table does: δ_{h1} is delta_h1."""
    return symbol.translate(_PLAIN)


def loose(name: str) -> str:
    """Reduce a name to what survives retyping, or a spreadsheet that drops a number's zeros."""
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("'")
    return name.lstrip("0") if name.isdigit() else name


def sheets(settings: HomeworkSettings) -> Iterator[list[Task]]:
    """Yield sheets that share no problem's answers. More students change no earlier sheet."""
    rng, used = np.random.default_rng(settings.seed), set[tuple[float, ...]]()
    for student in range(count := len(settings.roll)):
        check_cancelled(student / count)
        sheet = []
        for name in settings.problems or PROBLEMS:
            task = PROBLEMS[name](rng, settings)
            while _rounded_answers(task) in used:
                task = PROBLEMS[name](rng, settings)
            used.add(_rounded_answers(task))
            sheet.append(task)
        yield sheet


def _rounded_answers(task: Task) -> tuple[float, ...]:
    return tuple(round(answer, 4) for answer in task.answers.values())
