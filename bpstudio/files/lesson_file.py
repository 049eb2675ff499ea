"""Lessons are TOML files."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from bpstudio import limits
from bpstudio.errors import StudioError
from bpstudio.files.formats.lesson.convert import lesson_from
from bpstudio.files.formats.lesson.migrations import MIGRATIONS
from bpstudio.files.formats.lesson.schema import LessonRecord
from bpstudio.files.formats.versions import migrated
from bpstudio.resources import resource_path
from bpstudio.study.workspace.lesson import Lesson


def bundled_lessons() -> list[Path]:
    return sorted(resource_path("lessons").glob("*.toml"))


def read_lesson(path: Path) -> Lesson:
    try:
        limits.LESSON_FILE.check(path.stat().st_size, path.name)
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise StudioError(f"Could not open {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise StudioError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from None
    try:
        document = {"format_version": 1} | tomllib.loads(text)
        record = LessonRecord.model_validate(migrated(document, MIGRATIONS, path.name))
        return lesson_from(record, document["format_version"])
    except ValidationError as error:
        problem = error.errors()[0]
        place = " ".join(f"{p + 1}," if isinstance(p, int) else p for p in problem["loc"])
        raise StudioError(f"{path.name}, {place.rstrip(',')}: {problem['msg']}.") from None
    except StudioError:
        raise
    except (ValueError, RecursionError) as error:
        raise StudioError(f"{path.name} is not a valid lesson file: {error}.") from None


def checked_lesson(path: Path) -> Lesson:
    """Every step is set up once, so that a slip shows now and not in the middle of a class."""
    lesson = read_lesson(path)
    try:
        for index in range(len(lesson.step)):
            lesson.workspace(index, train=False)
    except StudioError as error:
        raise StudioError(f"{path.name}, {error}") from None
    return lesson
