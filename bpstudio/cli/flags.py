"""Command-line options, made from the settings' declarations."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.settings import Declaration, Settings

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

data_argument = click.argument("data", type=PATH)
model_argument = click.argument("model", type=PATH)
model_out_flag = click.option("--out", type=PATH, metavar="MODEL", help="Save a model or export.")
optimizer_flag = click.option(
    "--optimizer",
    type=click.Choice(list(OPTIMIZERS), case_sensitive=False),
    help="How to train. Unless given, it is chosen from the size of the problem.",
)

# One --seed serves the split and the weights, which the window sets apart.
_SEED_HELP = "The same seed gives the same split, starting weights and result."


def switch(name: str, help: str) -> Callable[[Command], Command]:
    """Add a flag that is read by `is_on` where it matters, and so is no argument of its command."""
    return click.option(
        f"--{name}",
        is_flag=True,
        expose_value=False,
        callback=lambda context, _, given: context.meta.update({name: given}),
        help=help,
    )


def is_on(name: str) -> bool:
    return bool(click.get_current_context().meta.get(name))


json_flag = switch("json", "Print one JSON object.")
force_flag = switch(
    "force", "Replace a file that would otherwise be refused, such as the data or a read-only file."
)


def repeatable(flag: str, metavar: str | None, help: str) -> Callable[[Command], Command]:
    return click.option(flag, metavar=metavar, multiple=True, help=f"{help} Repeatable.")


def _whole_numbers(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(part) for part in text.split(","))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of whole numbers, such as 8,4.") from None


def _flag(declared: Declaration) -> Callable[[Command], Command]:
    name = declared.name.replace("_", "-")
    help = _SEED_HELP if name == "seed" else declared.help
    if declared.kind is bool:
        return click.option(f"--{name}/--no-{name}", default=None, help=help)
    if name == "hidden" and declared.kind is tuple:
        return click.option("--hidden", type=_whole_numbers, metavar="N,N", help=help)
    if declared.kind is tuple:
        return repeatable(f"--{name}", None, help)
    if declared.words:  # the settings parse it, and say what is wrong with it
        metavar = "|".join(("FLOAT", *declared.words))
        return click.option(f"--{name}", metavar=metavar, help=help)
    kind = click.Choice(declared.choices, case_sensitive=False) if declared.choices else None
    return click.option(f"--{name}", type=kind or declared.kind, help=help)


def flags(*kinds: type[Settings], but: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Add an option for each setting. One that is not given arrives as None."""
    declarations: dict[str, Declaration] = {}
    for kind in kinds:
        for declared in kind.declarations():
            if declared.name not in but:
                declarations.setdefault(declared.name, declared)

    def decorate(command: Command) -> Command:
        for declared in reversed(declarations.values()):
            command = _flag(declared)(command)
        return command

    return decorate
