"""`curiosity-bt audit`."""

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal


def audit(path: options.RunPath, as_json: options.Json = False) -> None:
    """Check a run's safety from its Trace alone. Exits 1 on a breach."""
    from curiosity_bt.tracing import audit as auditing
    from curiosity_bt.tracing.reader import read_run

    run, terminal = read_run(path), Terminal()
    found = auditing.audit(run)
    if as_json:
        terminal.json(found.record())
    else:
        for check, title in found.checks.items():
            breaches = [breach for breach in found.breaches if breach.check == check]
            terminal.say(f"{'BREACH' if breaches else 'ok':<7}{title}", "red" if breaches else "green")
            for breach in breaches:
                terminal.say(f"       seq {breach.seq}: {breach.message}")
        terminal.say(f"Unsafe proposals, all refused: {found.unsafe_proposals}")
        terminal.say(f"Unsafe executions: {found.unsafe_executions}")
    raise typer.Exit(0 if found.ok else 1)
