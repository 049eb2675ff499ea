"""From a lesson's record to the working lesson."""

from collections.abc import Callable

from bpstudio.files.formats.lesson.schema import LessonRecord
from bpstudio.study.workspace.lesson import Lesson, Step
from bpstudio.study.workspace.workspace import Workspace


def lesson_from(
    record: LessonRecord, written_in: int, opened: Callable[[str], Workspace]
) -> Lesson:
    """Version 1 let a lesson open with a `show` or a `fill` that matched nothing."""
    steps = []
    for step in record.step:
        fields = dict(step)
        project = fields.pop("project")
        steps.append(Step(**fields, captured=opened(project) if project else None))
    return Lesson(record.title, record.summary, tuple(steps), lenient=written_in == 1)
