"""The command line. `bpstudio [FILE]` imports Qt and no command; the commands import no Qt."""

import io
import sys
from pathlib import Path
from typing import Any

import click

from bpstudio.clock import limit_accelerate
from bpstudio.errors import StudioError


class _Refusal(click.ClickException):
    exit_code = 2


@click.command(hidden=True)
@click.argument("file", required=False)
def _window(file: str | None) -> None:
    from bpstudio.gui import main

    sys.exit(main([file] if file else []))


def _commands() -> dict[str, click.Command]:
    from bpstudio.cli.commands import COMMANDS

    return {str(command.name): command for command in COMMANDS}


class _Studio(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_commands())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _commands().get(cmd_name)

    def main(self, *args: Any, **options: Any) -> Any:
        limit_accelerate()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe would get cp1252
                stream.reconfigure(encoding="utf-8", errors="replace")
        # Or on Windows click would take the * of --missing "*" for the folder's files.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        first = Path(args[0])
        if first.suffix or (first.exists() and args[0] not in _commands()):
            return "", _window, args
        self.commands = _commands()  # from which click suggests a name that is nearly right
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StudioError as error:
            raise _Refusal(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader, such as `head`, has had enough
        except OSError as error:
            raise _Refusal(str(error)) from error
        except MemoryError as error:
            raise _Refusal("Out of memory. Use fewer rows, columns or hidden units.") from error


@click.group(
    cls=_Studio,
    invoke_without_command=True,
    subcommand_metavar="[FILE | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="bpstudio")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Backprop Studio. With no command, open the window, on FILE if one is given."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(_window)
