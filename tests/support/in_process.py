"""Runs one command of `curiosity-bt` in this process, which is far quicker than starting one."""

import importlib

import typer
from typer.testing import CliRunner


def run_command(name, *args, status=0):
    """What it printed. It must exit with `status`. An `InputError` is raised, and not printed."""
    app = typer.Typer()
    app.command()(getattr(importlib.import_module(f"curiosity_bt.cli.commands.{name}"), name))
    done = CliRunner().invoke(app, list(map(str, args)), env={"COLUMNS": "160"}, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.stdout
