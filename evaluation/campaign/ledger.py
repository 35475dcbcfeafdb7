"""A campaign's finished missions, one line each, so that it can resume."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from curiosity_bt.config.errors import InputError
from curiosity_bt.evaluation.campaign.trial import Row

LEDGER_FILE = "missions.jsonl"

_ROW = TypeAdapter(Row)


def append_row(folder: Path, row: Row) -> None:
    """One write, so that workers' lines cannot mix. The line end comes first, to end a torn line too."""
    with (folder / LEDGER_FILE).open("ab", buffering=0) as file:
        file.write(b"\n" + _ROW.dump_json(row))


def read_rows(folder: Path) -> dict[tuple[str, int], Row]:
    """The latest row of each variant and seed. A torn line is a mission that has not finished."""
    rows = {}
    try:
        lines = (folder / LEDGER_FILE).read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"{folder / LEDGER_FILE}: {error.strerror}.") from error
    for line in lines:
        try:
            row = _ROW.validate_json(line)
        except ValidationError:
            continue
        rows[row.arm, row.seed] = row
    return rows
