"""The project file: a zip of all that is open, from which training goes on bit for bit."""

import json
import math
import zlib
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from bpstudio import limits
from bpstudio.errors import StudioError
from bpstudio.files.formats.project.archive import Archive
from bpstudio.files.formats.project.convert import from_record, to_record
from bpstudio.files.formats.project.migrations import STEPS
from bpstudio.files.formats.project.schema import ProjectRecord
from bpstudio.files.formats.versions import first_problem, up_to_date
from bpstudio.files.writing import Planned, write
from bpstudio.study.workspace.workspace import Workspace

_ROOT = "project.json"
_BROKEN_ZIP = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def save_project(state: Workspace, path: Path) -> None:
    write([Planned(path, lambda file: write_project(state, file))])


def write_project(state: Workspace, file: BinaryIO, used_only: bool = False) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zip:
        record = to_record(state, Archive(zip), used_only)
        zip.writestr(_ROOT, record.model_dump_json(indent=1, by_alias=True))
        # What could not be opened again must not replace a file that can.
        limits.MODEL_FILE.check(_unpacked_size(zip), "This project")


def open_project(path: Path, content: BinaryIO | None = None) -> Workspace:
    """Open a project. If its `content` is given, the path only names it in messages."""
    try:
        with ZipFile(content or path) as zip, np.errstate(all="ignore"):
            limits.MODEL_FILE.check(_unpacked_size(zip), f"Unpacked, {path.name}")
            if any(each.compress_type not in (ZIP_DEFLATED, ZIP_STORED) for each in zip.infolist()):
                raise BadZipFile("it is packed by an unusual method")
            return from_record(_record(zip, path.name), Archive(zip))
    except StudioError:
        raise
    except OSError as error:
        raise StudioError(f"Could not open {path}: {error.strerror or error}.") from error
    except _BROKEN_ZIP as error:
        raise StudioError(
            f"{path.name} is not a project file, or has been cut off or damaged: {error}."
        ) from None
    except (ValueError, OverflowError) as error:
        raise StudioError(f"{path.name} is damaged: {first_problem(error)}.") from None
    except LookupError as error:
        raise StudioError(f"{path.name} is damaged: a part is missing ({error}).") from None


def _unpacked_size(zip: ZipFile) -> int:
    return sum(member.file_size for member in zip.infolist())


def _whole_number(digits: str) -> int:
    if math.isinf(float(digits)):
        raise ValueError("a number is too large to compute with")
    return int(digits)


def _record(zip: ZipFile, name: str) -> ProjectRecord:
    text = zip.read(_ROOT) if _ROOT in zip.namelist() else b"null"
    document = json.loads(text, parse_int=_whole_number)
    return ProjectRecord.model_validate(up_to_date(document, name, "project", STEPS))
