"""Finds the config's files and lays them in order: defaults, folder, scenario, single keys."""

import difflib
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.loader.draft import Change, ConfigDraft
from curiosity_bt.config.loader.files import parse_yaml, read_mapping
from curiosity_bt.config.loader.layers import Layers
from curiosity_bt.config.loader.random_faults import draw_faults as draw_faults
from curiosity_bt.config.schema import Config
from curiosity_bt.migration.configs import recorded_config

HOME = Path(__file__).parents[1]
_FIRST_STEMS = ("thresholds", "topics", "tool_costs", "prompts", "rules", "beliefs", "llm")
"""A config folder of the first release may hold a scenario, or other files, under any other name."""
STEMS = ("robot", *_FIRST_STEMS, "guards")
_SUFFIXES = (".yaml", ".yml")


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
        recipe = self._read(recorded, None)
        robot = recipe.layers(0).values["robot"]
        if profile := _profiles().get(str(robot.get("profile")) if isinstance(robot, dict) else ""):
            return self._read(recorded, profile)
        return recipe

    def _read(self, recorded: Mapping[str, Any] | None, profile: Path | None) -> ConfigDraft:
        layers = Layers()
        for stem in STEMS:
            path = HOME / ("llm.yaml.sample" if stem == "llm" else f"{stem}.yaml")
            layers.overlay(_shipped(path), str(path))
        if profile:
            layers.overlay(_shipped(profile), str(profile))
        if (HOME / "llm.yaml").is_file():
            layers.overlay(read_mapping(HOME / "llm.yaml"), str(HOME / "llm.yaml"))
        if recorded is not None:
            layers.overlay(recorded_config(recorded), "the recorded config")
        for path in _files_in(self.folder) if self.folder else ():
            layers.overlay(_with_modules_anchored(read_mapping(path), path), str(path))
        later: list[Change] = [*_changes(self.assignments, "--set")]
        for path in (path for folder in self.variant_folders for path in _files_in(folder)):
            later.append(Change(None, _with_modules_anchored(read_mapping(path), path), str(path)))
        later += _changes(self.variant_assignments, "--variant")
        if not self.scenario:
            return ConfigDraft(layers, later)
        path = find_scenario(self.scenario)
        layers.assign("scenario.name", path.stem, str(path))
        layers.overlay(_with_modules_anchored(read_mapping(path), path), str(path))
        for change in later:
            if change.key == "scenario.random_faults":
                layers.assign(change.key, change.value, change.source)
        return ConfigDraft(layers, later, scenario_file=path)

    def with_fresh_wording(self, config: Config) -> Config:
        """`config` with the rules and prompts as their files now stand, for a long-lived process."""
        fresh = self.load()
        return config.model_copy(update={"rules": fresh.rules, "prompts": fresh.prompts})


def shipped_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted((HOME / "scenarios").glob("**/*.yaml"))}


@functools.cache
def _profiles() -> dict[str, Path]:
    return {path.stem: path for path in (HOME / "profiles").glob("*.yaml")}


def find_scenario(name_or_file: str) -> Path:
    shipped = shipped_scenarios()
    if name_or_file in shipped:
        return shipped[name_or_file]
    path = Path(name_or_file).expanduser()
    if path.suffix.lower() in _SUFFIXES or len(path.parts) > 1 or path.is_file():
        return path
    raise InputError(f"There is no scenario '{name_or_file:.80}'. {suggestion(name_or_file, shipped)}")


def _shipped(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path}: is missing. Restore it from the repository, or reinstall the package.")
    return _parsed(path, path.stat().st_mtime_ns)


@functools.lru_cache(maxsize=32)
def _parsed(path: Path, _modified_ns: int) -> dict[str, Any]:
    return read_mapping(path)


def _files_in(folder: Path) -> list[Path]:
    """The config files in a folder. A near miss is an error: ignoring it would run on other settings."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror}. The config is a folder, with files such as thresholds.yaml."
        ) from error
    found: dict[str, Path] = {}
    for path in paths:
        stem, suffix = path.stem.lower(), path.suffix.lower()
        if suffix == ".txt" and Path(stem).suffix in _SUFFIXES:
            raise InputError(f"{path}: the editor added '.txt'. Rename it to '{path.stem}'.")
        if suffix not in _SUFFIXES or path.name.startswith("."):
            continue
        if stem in found:
            raise InputError(f"{path}: stands beside {found[stem].name}. Keep one of them.")
        if stem in _FIRST_STEMS or (stem in STEMS and "scenario" not in read_mapping(path)):
            found[stem] = path
        elif difflib.get_close_matches(stem, _FIRST_STEMS, cutoff=0.7) or "scenario" not in read_mapping(
            path
        ):
            names = [f"{known}.yaml" for known in STEMS]
            raise InputError(f"{path}: is not a config file. {suggestion(path.name, names)}")
    for path in paths:
        stem, is_other_work = path.stem.lower(), path.suffix in (".py", ".md") or path.is_dir()
        if (
            stem in (*_FIRST_STEMS, "guards")
            and stem not in found
            and path.suffix not in _SUFFIXES
            and not is_other_work
        ):
            raise InputError(f"{path}: is not read under that name. Did you mean '{stem}.yaml'?")
    return [found[stem] for stem in STEMS if stem in found]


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
