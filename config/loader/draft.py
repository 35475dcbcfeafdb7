"""Settings that have been read, and lack only what a scenario draws from the seed."""

import pickle
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from curiosity_bt.config.loader.layers import Layers
from curiosity_bt.config.loader.random_faults import draw_faults
from curiosity_bt.config.schema import Config


class Change(NamedTuple):
    """The value of one dotted key, or with no key a whole file's values."""

    key: str | None
    value: Any
    source: str


class ConfigDraft:
    """It reads no file again, so an edit cannot change a campaign that is under way."""

    def __init__(self, layers: Layers, later: Sequence[Change], *, scenario_file: Path | None = None) -> None:
        self._frozen = pickle.dumps((layers, later))  # Loading it again is the quickest deep copy.
        self.later, self.scenario_file = later, scenario_file
        before = layers.validated() if scenario_file else None
        self._scenario, self._has_guards = before.scenario if before else None, bool(before and before.guards)

    def config(self, seed: int) -> Config:
        return self.layers(seed).validated()

    def layers(self, seed: int) -> Layers:
        layers, later = cast(tuple[Layers, Sequence[Change]], pickle.loads(self._frozen))
        if scenario := self._scenario:
            source = str(self.scenario_file)
            if scenario.random_faults:
                drawn = draw_faults(*scenario.random_faults, seed=seed, has_guards=self._has_guards)
                layers.assign("sim.faults", [*layers.values["sim"]["faults"], *drawn], source)
            for key, (low, high) in scenario.vary.items():
                layers.assign(key, round(random.Random(f"{seed}:{key}").uniform(low, high), 2), source)
        for change in later:
            if change.key is None:
                layers.overlay(change.value, change.source)
            else:
                layers.assign(change.key, change.value, change.source)
        return layers
