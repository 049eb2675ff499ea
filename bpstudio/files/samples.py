"""The bundled files that the manual's examples use."""

from pathlib import Path

from bpstudio.files.writing import Plan, Planned
from bpstudio.resources import resource_path

_DIFFERS = "is there already, and differs from the sample"


def sample_files() -> dict[Path, Path]:
    """Map the name of each copy to its bundled file. The real tables come with their licences."""
    return {
        file.relative_to(root): file
        for root in map(resource_path, ("samples", "examples", "walks"))
        for file in sorted(root.rglob("*.*"))
        if file.suffix != ".pyc"  # pip compiles every script that it installs
    }


def planned_samples(folder: Path) -> Plan:
    """Plan a copy of each sample that the folder does not hold already."""
    contents = {folder / name: file.read_bytes() for name, file in sample_files().items()}
    return [
        Planned(path, content, named=False, otherwise=_DIFFERS)
        for path, content in contents.items()
        if not (path.is_file() and path.read_bytes() == content)
    ]
