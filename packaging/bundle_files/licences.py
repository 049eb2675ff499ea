"""Gathers the licence of everything that went into the bundle."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution, distributions
from pathlib import Path

_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_COMMON = Path("/usr/share/common-licenses")


def write_licences(sources: set[Path], folder: Path) -> None:
    """A folder for each package that owns one of the `sources`, and an index."""
    folder.mkdir()
    index = [_copy_python(folder)]
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        files = {Path(str(file.locate())) for file in package.files or []}
        # The kernels hold some of numba's C.
        if package.name == "numba" or (package.name != "bpstudio" and files & sources):
            index.append(_copy_package(package, folder / package.name))
    index.append(_copy_gnu(folder))
    if shutil.which("dpkg-query"):
        index += _copy_debian(sources, folder)
    index.append("The example data: see _internal/bpstudio/_resources/examples")
    (folder / "index.txt").write_text("\n".join(index) + "\n", "utf-8")


def _copy_gnu(folder: Path) -> str:
    """Qt's wheels hold no copy of the LGPL, nor of the GPL that it builds on."""
    source = Path(os.environ.get("BPSTUDIO_GNU_LICENCES", _COMMON))
    for name in ("LGPL-3", "GPL-3"):
        if not (source / name).is_file():
            sys.exit(
                "Put gnu.org's texts, as LGPL-3 and GPL-3, in a folder. Name it in "
                "BPSTUDIO_GNU_LICENCES."
            )
        shutil.copy(source / name, folder / f"{name}.txt")
    return "Qt and PySide6 are used under LGPL-3.txt"


def _copy_python(folder: Path) -> str:
    places = (
        Path(place, "LICENSE.txt") for place in (sysconfig.get_path("stdlib"), sys.base_prefix)
    )
    for licence in filter(Path.is_file, places):
        shutil.copy(licence, folder / "Python.txt")
    return f"Python {platform.python_version()}: PSF-2.0"


def _copy_package(package: Distribution, folder: Path) -> str:
    folder.mkdir(exist_ok=True)
    # Some state their terms, or those of their fonts, only here. It also says where the source is.
    (folder / "METADATA.txt").write_text(package.read_text("METADATA") or "", "utf-8")
    for file in package.files or []:
        if _LICENCE.search(str(file)) and file.suffix not in (".py", ".pyc"):
            shutil.copy(str(file.locate()), folder / "-".join(file.parts[1:] or file.parts))
    fields = package.metadata.json
    terms = str(fields.get("license_expression") or fields.get("license") or "")
    brief = terms if terms and "\n" not in terms else "see its folder"
    return f"{package.name} {package.version}: {brief}"


def _copy_debian(sources: set[Path], folder: Path) -> list[str]:
    """The system's own libraries, and the common texts that they and Qt refer to."""
    libraries = [
        path for path in sources if path.is_relative_to("/lib") or path.match("/usr/lib/*/*")
    ]
    patterns = [f"*/{path.parent.name}/{path.name}" for path in libraries]
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True)
    names = sorted({line.partition(":")[0] for line in found.stdout.splitlines()})
    # Qt's wheel brings ICU, but not its notice.
    if not (icu := sorted(Path("/usr/share/doc").glob("libicu*/copyright"))):
        sys.exit("ICU's licence is missing. Install the package libicu-dev, which holds it.")
    names.append(icu[0].parent.name)
    shutil.copytree(_COMMON, folder / "common-licenses")
    (folder / "system").mkdir()
    for name in names:
        notice = Path("/usr/share/doc", name, "copyright")
        if notice.is_file():
            shutil.copy(notice, folder / "system" / f"{name}.txt")
    return [f"{name}: see system/{name}.txt" for name in names]
