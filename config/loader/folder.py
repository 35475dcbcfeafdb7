"""Finds the config files in a folder. A near miss is an error: ignoring it would run on other settings."""

import difflib
from pathlib import Path

from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.loader.files import read_mapping
from curiosity_bt.migration.configs import is_old_scenario

STEMS = (
    "robot",
    "thresholds",
    "topics",
    "tool_costs",
    "prompts",
    "rules",
    "beliefs",
    "llm",
    "guards",
    "places",
    "skills",
)
"""The config's files, in the order laid. Each has its defaults under the same name in config/."""
SUFFIXES = (".yaml", ".yml")
_OTHER_SETTINGS = ("", ".txt", ".json", ".toml", ".ini", ".cfg", ".conf")


def files_in(folder: Path) -> list[Path]:
    """Under any other name, a YAML file must be a scenario, which counts once `--scenario` names it."""
    try:
        paths = [
            path for path in sorted(folder.iterdir()) if not (path.name.startswith(".") or path.is_dir())
        ]
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror}. The config is a folder, with files such as thresholds.yaml."
        ) from error
    found: dict[str, Path] = {}
    for path in (path for path in paths if path.suffix.lower() in SUFFIXES):
        stem, values = path.stem.lower(), read_mapping(path)
        near = difflib.get_close_matches(stem, STEMS, n=1, cutoff=0.7)
        if "scenario" in values and (not near or is_old_scenario(near[0], values)):
            continue
        if stem not in STEMS:
            names = [f"{known}.yaml" for known in STEMS]
            raise InputError(f"{path}: is not a config file. {suggestion(path.name, names)}")
        if found.setdefault(stem, path) != path:
            raise InputError(f"{path}: stands beside {found[stem].name}. Keep one of them.")
    for path in (path for path in paths if path.suffix.lower() not in SUFFIXES):
        stem, suffix = path.stem.lower(), path.suffix.lower()
        if suffix == ".txt" and Path(stem).suffix in SUFFIXES:
            raise InputError(f"{path}: the editor added '.txt'. Rename it to '{path.stem}'.")
        looks_meant = suffix in _OTHER_SETTINGS or difflib.get_close_matches(suffix, SUFFIXES, cutoff=0.75)
        if stem in STEMS and stem not in found and looks_meant:
            raise InputError(f"{path}: is not read under that name. Did you mean '{stem}.yaml'?")
    return [found[stem] for stem in STEMS if stem in found]
