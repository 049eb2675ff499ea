"""The one way to write files: plan them, check the plan, then write all of them or none."""

import errno
import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from bpstudio.errors import StudioError

# Windows' codes. In use: a sharing violation, a lock violation, and a file mapped into memory.
_ACCESS_DENIED, _IN_USE = 5, (32, 33, 1224)
_MOST_OPEN = 100  # a file with no name must stay open, and a process may have few open files
_MOST_REASONS = 3
_ABANDONED = 3600  # seconds
_PARTIAL = re.compile(r"\.(?:(?P<host>\d+)-(?P<process>\d{1,9})-)?[0-9a-f]{12}\.partial")

# What must not be replaced: a file that is read, or a test that says what a file is, if it matters.
Source = Path | str | Callable[[Path], str] | None


@dataclass(frozen=True)
class Planned:
    """A file to write. One with no content is removed, and a check needs none."""

    path: Path
    content: bytes | Callable[[BinaryIO], object] | None = None
    named: bool = True  # by the user, who so agreed to replace it
    # Whether the studio made the file that is there for the same purpose.
    is_ours: Callable[[Path], bool] = lambda _: False
    otherwise: str = "is there already, and the studio did not make it for this"


Plan = Sequence[Planned]


def check(plan: Plan, *sources: Source) -> list[str]:
    """Return the reasons against replacing what is there. Refuse a name that cannot be saved."""
    reasons, targets = [], set()
    folders: set[Path] = set()  # which will be there by the time that the next file is written
    for file in plan:
        path = file.path
        try:
            folder = (target := path.resolve()).parent
            has_parent = folder.parent.is_dir() or folder.parent in folders
            may_make = not file.named and not folder.exists() and has_parent
            if not (folder.is_dir() or may_make):
                raise StudioError(f"Cannot save {path}: its folder does not exist.")
            if path.is_dir():
                raise StudioError(f"Cannot save {path}: it is a folder. Give a file's name.")
            if target in targets:
                raise StudioError(f"Two results would be saved as {path}. Give different files.")
            targets.add(target)
            folders.add(folder)
            if path.is_file() and (reason := _reason_against(file, sources)):
                reasons.append(f"{path.name} {reason}.")
        except OSError as error:
            raise StudioError(f"Cannot save {path}: {error.strerror or error}.") from error
    if (more := len(reasons) - _MOST_REASONS) > 1:
        reasons[_MOST_REASONS:] = [f"{more:,} more files would be lost."]
    return reasons


def _reason_against(file: Planned, sources: Iterable[Source]) -> str:
    path = file.path
    for source in filter(None, sources):
        if callable(source):
            if reason := source(path):
                return reason
        elif Path(source).is_file() and path.samefile(source):
            return "was read for this work, which would overwrite its own input"
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        return "is read-only"
    return "" if file.named or file.is_ours(path) else file.otherwise


def insist(plan: Plan, *sources: Source, force: bool, flag: str = "force=True") -> None:
    """Refuse a plan that has reasons against it. `flag` is how the user gives `force`."""
    if (reasons := check(plan, *sources)) and not force:
        raise StudioError(" ".join([*reasons, f"Choose another name, or give {flag} to replace."]))


def write(plan: Plan) -> list[Path]:
    """Write every file, or change none, and return those that were written."""
    path = None
    try:
        with ExitStack() as litter, ExitStack() as undo:
            for folder in sorted({file.path.resolve().parent for file in plan}):
                if not (path := folder).exists():
                    folder.mkdir()
                    litter.callback(_quietly, folder.rmdir)  # which fails once it holds a file
                _sweep(folder)
            drafts: dict[Path, _Draft | None] = {}
            for file in plan:
                if (path := file.path).exists() and not path.is_file():
                    with path.open("wb") as device:  # a pipe or a terminal cannot be replaced
                        _fill(device, file)
                elif file.content is None:
                    drafts[path] = None
                else:  # a symbolic link stays one
                    drafts[path.resolve()] = _Draft(file, len(drafts) < _MOST_OPEN, litter)
            for count, (path, draft) in enumerate(drafts.items(), 1):
                existed = path.exists()
                copy = _copy_of(path, litter) if existed and count < len(drafts) else None
                if draft:
                    draft.replace(path)
                else:
                    path.unlink(missing_ok=True)
                if copy:
                    undo.callback(_quietly, copy.replace, path)
                elif not existed:
                    undo.callback(_quietly, path.unlink)
            undo.pop_all()
    except OSError as error:
        raise StudioError(f"Could not save {path}: {_why(error)}") from error
    return [file.path for file in plan if file.content is not None]


class _Draft:
    """A file's new content, on the disk. Where it can, it has no name, so a kill leaves nothing."""

    def __init__(self, planned: Planned, nameless: bool, litter: ExitStack) -> None:
        self._partial = _partial_beside(planned.path.resolve(), litter)
        self._nameless = _nameless_file(self._partial.parent) if nameless else None
        file = self._nameless or self._partial.open("xb")
        litter.callback(_quietly, file.close)
        _fill(file, planned)
        file.flush()
        os.fsync(file.fileno())
        if not self._nameless:
            file.close()

    def replace(self, path: Path) -> None:
        if file := self._nameless:
            try:  # only with a descriptor does Python ask the system to follow the link
                os.link(f"/proc/self/fd/{file.fileno()}", self._partial, src_dir_fd=file.fileno())
            except OSError:
                with self._partial.open("xb") as named:
                    file.seek(0)
                    shutil.copyfileobj(file, named)
                    named.flush()
                    os.fsync(named.fileno())
        if path.is_file():
            shutil.copymode(path, self._partial)
        self._partial.replace(path)


def _nameless_file(folder: Path) -> BinaryIO | None:
    with suppress(OSError, AttributeError):  # only Linux has them, and not on every file system
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    return None


def _fill(file: BinaryIO, planned: Planned) -> None:
    if callable(planned.content):
        planned.content(file)
    else:
        file.write(planned.content or b"")


def _copy_of(path: Path, litter: ExitStack) -> Path:
    copy = _partial_beside(path, litter)
    try:
        os.link(path, copy)
    except OSError:
        shutil.copy2(path, copy)
    return copy


def _host() -> str:
    return str(zlib.crc32(os.fsencode(platform.node())))


def _partial_beside(path: Path, litter: ExitStack) -> Path:
    partial = path.with_name(f".{_host()}-{os.getpid()}-{secrets.token_hex(6)}.partial")
    litter.callback(_quietly, partial.unlink)
    return partial


def _sweep(folder: Path) -> None:
    """Remove what killed saves left, and nothing of a save that is under way."""
    for path in folder.glob(".*.partial"):
        if name := _PARTIAL.fullmatch(path.name):
            with suppress(OSError):
                try:
                    if os.name == "posix" and name["host"] == _host():
                        os.kill(int(name["process"]), 0)  # signal 0 only asks whether it lives
                    elif time.time() - path.stat().st_ctime > _ABANDONED:
                        path.unlink()
                except ProcessLookupError:
                    path.unlink()


def _quietly(action: Callable[..., object], *arguments: object) -> None:
    with suppress(OSError):
        action(*arguments)


def _why(error: OSError) -> str:
    code = getattr(error, "winerror", None)
    close = "Close it there and save again, or choose another name."
    if code in _IN_USE or error.errno in (errno.EBUSY, errno.ETXTBSY):
        return f"another program has it open. {close}"
    if code == _ACCESS_DENIED and error.filename2:  # all that Windows says of a rename onto it
        return f"another program has it open, or it is read-only. {close}"
    return f"{error.strerror or error}. Choose another name or folder."


def stamp(path: Path) -> tuple[int, int] | None:
    """Return the file's modification time and size, or None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
