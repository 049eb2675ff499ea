"""Finds the icons and example data, in a checkout and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def resource_path(*parts: str) -> Path:
    """Return the path of a file under `resources/`, as in `resource_path("icons", "app.svg")`."""
    # A wheel carries the folder inside the package, where it cannot clash with another project's.
    packaged = _PACKAGE / "_resources"
    root = packaged if packaged.is_dir() else _PACKAGE.parent / "resources"
    return root.joinpath(*parts)


def bundled_lessons() -> list[Path]:
    return sorted(resource_path("lessons").glob("*.toml"))
