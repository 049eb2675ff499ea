"""The command that records lessons and projects."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from bpstudio.cli import printing
from bpstudio.cli.flags import PATH, force_flag
from bpstudio.cli.outputs import check_files, write_files
from bpstudio.errors import StudioError
from bpstudio.files.exports.naming import Names
from bpstudio.files.figure_size import SIZES, FigureSize
from bpstudio.files.formats.lesson.schema import LessonRecord, StepRecord
from bpstudio.files.lesson_file import checked_lesson, lesson_of
from bpstudio.files.project import open_project
from bpstudio.files.writing import Planned
from bpstudio.processes import exit_with_parent
from bpstudio.progress import check_cancelled, watched, without_shares
from bpstudio.resources import bundled_lessons
from bpstudio.study.workspace.lesson import Lesson
from bpstudio.study.workspace.recording import FRAMES, USUAL_FRAMES
from bpstudio.wording import counted

_KINDS = (".gif", ".html", ".pdf", ".png", ".svg")


@click.command()
@click.argument("source", metavar="LESSON|PROJECT", type=PATH)
@click.option(
    "--out", type=PATH, required=True, help=f"One of {', '.join(_KINDS)}; for a course, a folder."
)
@click.option("--step", type=int, help="Which step of a lesson. A replay has them all unless told.")
@click.option("--view", default="", metavar="ID", help="One view, or a whole tab.")
@click.option(
    "--frames", type=click.IntRange(min=2), default=USUAL_FRAMES, help=f"At most {FRAMES.most}."
)
@click.option(
    "--size", default="slide", help=f"Of a figure: {', '.join(SIZES)}, or millimetres as 120x80."
)
@force_flag
@click.option("--shares", is_flag=True, hidden=True)  # the window follows the work by these
def record(
    source: Path, out: Path, step: int | None, view: str, frames: int, size: str, shares: bool
) -> None:
    """Save an animation, a replay or a figure.

    A bundled lesson goes by its name, such as newton. A folder of lessons makes a site, and
    "course" makes one of the bundled lessons.
    """
    if shares:
        exit_with_parent()
    FRAMES.check(frames, "This recording")
    is_course = source.is_dir() or (str(source) == "course" and not source.exists())
    if is_course and (step is not None or view or size != "slide"):
        raise StudioError("A course has every step and view. Leave out --step, --view and --size.")
    with printing.percent_bar() as show_done:

        def follow(done: float | None) -> None:
            if done is not None:
                show_done(done)
                if shares:
                    print(f"{done:.3f}", flush=True)

        with watched(follow):
            if source.is_dir():
                _record_site(sorted(source.glob("*.toml")), out, frames)
            elif is_course:
                _record_site(bundled_lessons(), out, frames)
            else:
                _record_file(source, out, step, view, frames, FigureSize.of(size))


def _record_file(
    source: Path, out: Path, step: int | None, view: str, frames: int, size: FigureSize
) -> None:
    from bpstudio.gui.app.recording import recorder

    if (extension := out.suffix.lower()) not in _KINDS:
        raise StudioError(
            f"Cannot record to {out.name}. End its name with one of {', '.join(_KINDS)}."
        )
    check_files([Planned(out)], source)
    lesson = _lesson(source)
    if step is not None and not 1 <= step <= len(lesson.step):
        raise StudioError(
            f"There is no step {step}: {source.name} has {counted(len(lesson.step), 'step')}."
        )
    index = (step or 1) - 1
    with recorder(lesson, view) as made:
        if extension == ".html":
            content = made.replay([index] if step else range(len(lesson.step)), frames)
        elif extension == ".gif":
            content = made.gif(index, frames)
        else:
            content = made.figure(index, extension, size)
    write_files([Planned(out, content)])


def _lesson(source: Path) -> Lesson:
    if source.suffix.lower() == ".bpstudio":
        state = open_project(source)
        step = StepRecord(title=source.stem, tab="reshaping" if state.session else "train")
        lesson = lesson_of(LessonRecord(format_version=3, title=source.stem, step=(step,)))
        return replace(lesson, step=(replace(lesson.step[0], captured=state),))
    bundled = {path.stem.partition("-")[2]: path for path in bundled_lessons()}
    return checked_lesson(source if source.exists() else bundled.get(str(source), source))


def _record_site(paths: Sequence[Path], folder: Path, frames: int) -> None:
    from bpstudio.files.replay import LINK_TO_INDEX, course_index, is_course_page
    from bpstudio.gui.app.recording import recorder

    if not paths or folder.suffix.lower() in _KINDS or not folder.resolve().parent.is_dir():
        raise StudioError("A site needs a folder of .toml lessons, and for --out a folder's name.")
    names = Names(["index"])
    lessons = {f"{names.claim(path.stem)}.html": checked_lesson(path) for path in paths}
    plan = [
        Planned(folder / name, None, False, is_course_page) for name in ("index.html", *lessons)
    ]
    check_files(plan)
    pages: dict[str, bytes] = {}
    for name, lesson in lessons.items():
        check_cancelled(len(pages) / len(lessons))
        with without_shares(), recorder(lesson) as made:
            pages[name] = made.replay(range(len(lesson.step)), frames, LINK_TO_INDEX)
    pages["index.html"] = course_index(lessons)
    write_files([replace(file, content=pages[file.path.name]) for file in plan])
