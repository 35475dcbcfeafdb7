"""Finds the config's files and lays them in order: defaults, folder, scenario, single keys."""

import copy
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.loader.draft import ConfigDraft
from curiosity_bt.config.loader.files import parse_yaml, read_mapping
from curiosity_bt.config.loader.folder import STEMS, SUFFIXES, files_in
from curiosity_bt.config.loader.layers import HOME as HOME
from curiosity_bt.config.loader.layers import RECORDED, Change, Layers
from curiosity_bt.config.schema import Config
from curiosity_bt.migration.configs import file_config, recorded_config


@dataclass(frozen=True, kw_only=True)
class ConfigSource:
    """Where the settings come from. Each `load` reads the files anew."""

    folder: Path | None = None
    scenario: str | None = None
    assignments: tuple[str, ...] = ()
    """`KEY=VALUE`, with the value in YAML."""
    variant_folders: tuple[Path, ...] = ()
    variant_assignments: tuple[str, ...] = ()
    """These and the folders before them lie over everything else."""

    def load(self, *, seed: int = 0, recorded: Mapping[str, Any] | None = None) -> Config:
        """The merged settings. `recorded` is a past run's config, which stands just above the defaults."""
        return self.read(recorded).config(seed)

    def read(self, recorded: Mapping[str, Any] | None = None) -> ConfigDraft:
        """All that the files hold now, for any seed."""
        stored = [] if recorded is None else [Change(None, recorded_config(recorded), RECORDED)]
        private = [_file(HOME / "llm.yaml")] if (HOME / "llm.yaml").is_file() else []
        files = [*map(_file, files_in(self.folder))] if self.folder else []
        if scenario_file := find_scenario(self.scenario) if self.scenario else None:
            files += [Change("scenario.name", scenario_file.stem, str(scenario_file)), _file(scenario_file)]
        later = [
            *_changes(self.assignments, "--set"),
            *(_file(path) for folder in self.variant_folders for path in files_in(folder)),
            *_changes(self.variant_assignments, "--variant"),
        ]
        layers = Layers(*_defaults([*private, *stored, *files, *later]))
        layers.lay(*private, *stored)
        past = copy.deepcopy(layers) if stored else None
        layers.lay(*files)
        return ConfigDraft(layers, later, scenario_file=scenario_file, recorded=past)

    def with_fresh_wording(self, config: Config) -> Config:
        """`config` with the rules and prompts as their files now stand, for a long-lived process."""
        fresh = self.load()
        return config.model_copy(update={"rules": fresh.rules, "prompts": fresh.prompts})


def shipped_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted((HOME / "scenarios").glob("**/*.yaml"))}


def find_scenario(name_or_file: str) -> Path:
    shipped = shipped_scenarios()
    if name_or_file in shipped:
        return shipped[name_or_file]
    path = Path(name_or_file).expanduser()
    if path.suffix.lower() in SUFFIXES or len(path.parts) > 1 or path.is_file():
        return path
    raise InputError(f"There is no scenario '{name_or_file:.80}'. {suggestion(name_or_file, shipped)}")


def _defaults(changes: Sequence[Change]) -> Iterator[Change]:
    """The shipped files, and the profile that the last of the changes names."""
    paths = [HOME / ("llm.yaml.sample" if stem == "llm" else f"{stem}.yaml") for stem in STEMS]
    named = [name for change in changes if (name := change.at("robot", "profile"))]
    for path in (*paths, *(each for each in (HOME / "profiles").glob("*.yaml") if each.stem in named[-1:])):
        if not path.is_file():
            raise InputError(f"{path}: is missing. Restore it from the repository, or reinstall the package.")
        yield Change(None, _parsed(path, path.stat().st_mtime_ns), str(path))


@functools.lru_cache(maxsize=32)
def _parsed(path: Path, _modified_ns: int) -> dict[str, Any]:
    return read_mapping(path)


def _file(path: Path) -> Change:
    return Change(None, _with_modules_anchored(file_config(read_mapping(path)), path), str(path))


def _with_modules_anchored(values: dict[str, Any], path: Path) -> dict[str, Any]:
    """Makes the `.py` files of `agent.modules` and `quality.scorer` relative to the file that names them."""
    agent = values.get("agent")
    if isinstance(agent, dict) and isinstance(agent.get("modules"), list):
        agent["modules"] = [
            str(path.parent / name) if isinstance(name, str) and name.endswith(".py") else name
            for name in agent["modules"]
        ]
    quality = values.get("quality")
    if isinstance(quality, dict) and isinstance(scorer := quality.get("scorer"), str) and ".py:" in scorer:
        quality["scorer"] = str(path.parent / scorer)
    return values


def _changes(assignments: Sequence[str], option: str) -> Iterator[Change]:
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{option} {assignment}: write KEY=VALUE, such as agent.max_decisions=10.")
        is_prose = key.startswith(("rules.", "prompts.", "scenario.goal")) and re.match(r"[^'\"].* ", text)
        yield Change(key.strip(), text if is_prose else parse_yaml(text, source=f"{option} {key}"), option)
