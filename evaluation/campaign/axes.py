"""Gives each recorded mix its place on the campaign's axes, so that unlike missions never merge."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from curiosity_bt.evaluation.campaign.ledger import MixRecord


class Entrant(NamedTuple):
    """What is compared across the scenarios. `settings` counts from 1, where the others have run before."""

    variant: str | None
    catalogue: str
    planner: str
    model: str | None
    settings: int


class Axes:
    def __init__(self, mixes: Sequence[MixRecord]) -> None:
        """`mixes` are in the order in which they began."""
        self.scenarios: dict[str, str] = {}
        """By the key of a mix. A second scenario of one name is `name (2)`."""
        self.entrants: dict[str, Entrant] = {}
        self.records: dict[Entrant, MixRecord] = {}
        """The first mix of each."""
        seen: dict[Any, list[str]] = {}

        def number(group: Any, member: str) -> int:
            members = seen.setdefault(group, [])
            members += [] if member in members else [member]
            return members.index(member) + 1

        for mix in mixes:
            count = number(mix.scenario, mix.scenario_id) if mix.scenario_id else 1
            self.scenarios[mix.key] = mix.scenario if count == 1 else f"{mix.scenario} ({count})"
            who = (mix.variant, mix.catalogue, mix.planner, mix.model)
            settings = json.dumps([mix.shared, mix.own], sort_keys=True)
            is_taken = (
                number((who, settings, self.scenarios[mix.key]), mix.key) > 1
            )  # As by the default goal.
            self.entrants[mix.key] = entrant = Entrant(*who, number(who, mix.key if is_taken else settings))
            self.records.setdefault(entrant, mix)

    def of(self, key: str) -> dict[str, Any]:
        return {"scenario": self.scenarios[key], **self.entrants[key]._asdict()}

    def label(self, entrant: Entrant) -> str:
        """Its name, with only the axes on which the campaign has several."""
        parts = [entrant.model or entrant.planner, entrant.variant]
        if len({each.catalogue for each in self.records}) > 1:
            parts.append(entrant.catalogue)
        if entrant.settings > 1 or entrant._replace(settings=2) in self.records:
            parts.append(f"settings {entrant.settings}")
        return ", ".join(filter(None, parts))
