"""Runs each module here that has `measure() -> [(work, result, goal)]`, and prints one table."""

import argparse
import importlib
import pkgutil
from collections.abc import Callable
from pathlib import Path

Measure = Callable[[], list[tuple[str, str, str]]]


def find(name: str) -> Measure | None:
    return getattr(importlib.import_module(f"benchmarks.{name}"), "measure", None)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cell.replace("|", r"\|") for cell in cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Measure speed.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="a benchmark; all, unless given")
    asked = parser.parse_args().names
    found = pkgutil.iter_modules([str(Path(__file__).parent)])
    modules = [module.name for module in found if not module.name.startswith("_")]
    for name in asked:
        if name not in modules or not find(name):
            parser.error(
                f'There is no benchmark "{name}". Choose {", ".join(filter(find, modules))}.'
            )
    print_row("Work", "Result", "Goal")
    print_row("---", "---", "---")
    for measure in filter(None, map(find, asked or modules)):
        for row in measure():
            print_row(*row)


if __name__ == "__main__":
    main()
