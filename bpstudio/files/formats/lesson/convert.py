"""From a lesson's record to the working lesson."""

from bpstudio.files.formats.lesson.schema import LessonRecord
from bpstudio.study.workspace.lesson import Lesson, Step


def lesson_from(record: LessonRecord, written_in: int) -> Lesson:
    """Version 1 let a lesson open with a `show` or a `fill` that matched nothing."""
    steps = tuple(Step(**dict(step)) for step in record.step)
    return Lesson(record.title, record.summary, steps, lenient=written_in == 1)
