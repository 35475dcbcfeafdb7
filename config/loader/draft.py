"""Settings that have been read, and lack only what `scenario` draws from the seed."""

import copy
import pickle
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader.keys import value_at
from curiosity_bt.config.loader.layers import DRAWN, RECORDED, Layers
from curiosity_bt.config.loader.layers import Change as Change
from curiosity_bt.config.loader.random_faults import draw_faults
from curiosity_bt.config.schema import Config, Key
from curiosity_bt.config.schema.bases import KINDS
from curiosity_bt.config.schema.world import Scenario

_RANDOM_FAULTS = ("scenario", "random_faults")


class _Draw(NamedTuple):
    """One thing that the seed decides."""

    setting: Key
    target: str
    bounds: tuple[float, float]
    source: str

    def lay_on(self, layers: Layers, seed: int) -> None:
        low, high = self.bounds
        if self.setting != _RANDOM_FAULTS:
            exact = random.Random(f"{seed}:{self.target}").uniform(low, high)
            is_within = min(low, high) <= round(exact, 2) <= max(low, high)
            layers.lay(Change(self.target, round(exact, 2) if is_within else exact, self.source))
        elif isinstance(faults := value_at(layers.values, ("sim", "faults")), list):
            has_guards = bool(layers.values["guards"])
            kind = KINDS.get(str(value_at(layers.values, ("robot", "profile"))))
            for fault in draw_faults(
                int(low), int(high), seed=seed, has_guards=has_guards, has_mast=bool(kind and kind.has_mast)
            ):
                faults.append(None)
                layers.lay(Change(f"sim.faults.{len(faults) - 1}", fault, DRAWN))


class ConfigDraft:
    """It reads no file again, so an edit cannot change a campaign that is under way."""

    def __init__(
        self,
        layers: Layers,
        later: Sequence[Change],
        *,
        scenario_file: Path | None = None,
        recorded: Layers | None = None,
    ) -> None:
        """`later` lies over `layers` and their draws. `recorded` is their state at a run's config."""
        self.later, self.scenario_file = later, scenario_file
        before: list[_Draw] = []
        after: list[_Draw] = []
        for draw in _wanted_draws(layers, later, recorded):
            asking = [index for index, change in enumerate(later) if change.at(*draw.setting) is not None]
            if not asking:
                before.append(draw)
            elif draw.setting == _RANDOM_FAULTS or all(
                change.at(*draw.target.split(".")) is None for change in later[asking[-1] + 1 :]
            ):
                after.append(draw)
        self._frozen = pickle.dumps(
            (layers, [*before, *later, *after])
        )  # Loading it is the quickest deep copy.

    def config(self, seed: int) -> Config:
        return self.layers(seed).validated()

    def layers(self, seed: int) -> Layers:
        layers, steps = cast(tuple[Layers, list[Change | _Draw]], pickle.loads(self._frozen))
        for step in steps:
            if isinstance(step, _Draw):
                step.lay_on(layers, seed)
            else:
                layers.lay(step)
        return layers


def _wanted_draws(layers: Layers, later: Sequence[Change], recorded: Layers | None) -> list[_Draw]:
    """What the last word on `scenario` asks for, less what a recorded config holds already."""
    final = copy.deepcopy(layers)
    for change in later:
        if change.key is None:
            final.lay(change._replace(value={"scenario": change.at("scenario")}))
        elif change.path[0] == "scenario":
            final.lay(change)
    draws = {draw.setting: draw for draw in _draws_in(final)}
    for held in _draws_in(recorded) if recorded else ():
        wanted = draws.get(held.setting)
        target = held.target.split(".")
        is_replaced = any(not isinstance(change.at(*target), dict | None) for change in later)
        if is_replaced or layers.source_of(*target) != RECORDED:
            continue
        if wanted is None or wanted.bounds != held.bounds:
            where = f"{final.source_of(*held.setting)}: {'.'.join(held.setting)}"
            raise InputError(f"{where}: the recorded run has drawn this already. Set {held.target} itself.")
        del draws[held.setting]
    return [draw for draw in draws.values() if draw.source != RECORDED]


def _draws_in(layers: Layers) -> Iterator[_Draw]:
    scenario = layers.section(Scenario, "scenario")
    if scenario.random_faults:
        yield _Draw(_RANDOM_FAULTS, "sim.faults", scenario.random_faults, layers.source_of(*_RANDOM_FAULTS))
    for target, bounds in scenario.vary.items():
        setting = ("scenario", "vary", target)
        yield _Draw(setting, target, bounds, layers.source_of(*setting))
