"""From a lesson's record to the working lesson."""

from collections.abc import Callable

from bpstudio.errors import StudioError
from bpstudio.files.formats.convert import restored
from bpstudio.files.formats.lesson.schema import LessonRecord
from bpstudio.study.workspace.lesson import Lesson, Step
from bpstudio.study.workspace.question import Question
from bpstudio.study.workspace.workspace import Workspace


def questions_of(record: LessonRecord) -> list[Question | None]:
    """Return each step's question, and refuse one that cannot be asked."""
    questions = []
    for number, step in enumerate(record.step, 1):
        try:
            question = restored(Question, step)
            if not step.ask and (question.solution or question.goal):
                raise StudioError("It has a right answer, but asks nothing. Word the question.")
        except StudioError as error:
            raise StudioError(f"The question of step {number} is at fault. {error}") from None
        questions.append(question if step.ask else None)
    return questions


def lesson_from(record: LessonRecord, opened: Callable[[str], Workspace]) -> Lesson:
    steps = []
    for step, question in zip(record.step, questions_of(record), strict=True):
        tab = "slides" if step.slide and "tab" not in step.model_fields_set else step.tab
        captured = opened(step.project) if step.project else None
        steps.append(restored(Step, step, tab=tab, question=question, captured=captured))
    return Lesson(record.title, record.summary, tuple(steps), record.check_ids)
