"""The `curiosity-bt` command. Each command imports what it needs, so that `--help` is quick."""

import importlib
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.common.errors import InputError
from curiosity_bt.common.version import VERSION

_PANELS = {
    "Run a mission": ("run", "ask", "rehearse", "console", "serve", "mcp"),
    "Review a recorded run": ("show", "review", "audit", "replay", "export"),
    "Gather evidence": ("campaign", "verify"),
    "Check the set-up": ("doctor", "catalogue", "scenarios", "prompt"),
}


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer's help would show `<bool>` beside a flag, which takes no value."""
    for each in parameters:
        if getattr(each, "is_flag", False):
            each.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


def _print_version(wanted: bool) -> None:
    if wanted:
        Terminal().raw(VERSION)
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A language model writes a robot's behavior tree. A twin tries it first, and guards keep it safe."""


def main() -> None:
    """No traceback reaches a user, unless CURIOSITY_BT_DEBUG is set."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    app = typer.Typer(
        cls=_Group,
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for panel, commands in _PANELS.items():
        for name in commands:
            module = importlib.import_module(f"curiosity_bt.cli.commands.{name}")
            app.command(cls=_Command, rich_help_panel=panel)(getattr(module, name))
    try:
        app(prog_name="curiosity-bt")
    except KeyboardInterrupt:
        sys.exit(130)
    except InputError as error:
        Terminal(stderr=True).error(str(error))
        sys.exit(2)
    except Exception as error:
        if os.environ.get("CURIOSITY_BT_DEBUG"):
            raise
        hint = "" if isinstance(error, OSError) else " (set CURIOSITY_BT_DEBUG=1 for the traceback)"
        Terminal(stderr=True).error(f"{type(error).__name__}: {error}{hint}")
        sys.exit(1)
