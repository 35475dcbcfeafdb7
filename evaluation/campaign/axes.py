"""Gives each recorded group its place on the campaign's axes, so that unlike missions never merge."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from curiosity_bt.evaluation.campaign.ledger import GroupRecord


class Setup(NamedTuple):
    """What is compared across the scenarios."""

    variant: str | None
    catalogue: str
    planner: str
    model: str | None
    settings: int
    """It counts from 1, where the others have run before."""
    version: str
    """That of curiosity_bt. The same one with other defaults is `0.2.0 (2)`."""


class Axes:
    def __init__(self, groups: Iterable[GroupRecord]) -> None:
        """`groups` are in the order in which they began."""
        self.scenarios: dict[str, str] = {}
        """By the key of a group. A second scenario of one name is `name (2)`."""
        self.setups: dict[str, Setup] = {}
        self.records: dict[Setup, GroupRecord] = {}
        """The last group of each."""
        seen: dict[Any, list[str]] = {}

        def number(among: Any, member: str) -> int:
            members = seen.setdefault(among, [])
            members += [] if member in members else [member]
            return members.index(member) + 1

        def numbered(kind: str, name: str, member: str) -> str:
            return name if (count := number((kind, name), member)) == 1 else f"{name} ({count})"

        for group in groups:
            scenario = numbered("scenario", group.scenario, group.scenario_file and group.scenario_id)
            version = numbered("version", group.version, group.defaults)
            who = (group.variant, group.catalogue, group.planner, group.model)
            settings = json.dumps([group.shared, group.own], sort_keys=True)
            # A second group in one place differs in something that the user did not choose.
            count = number((who, version, settings, scenario), group.key)
            setup = Setup(*who, number((who, version), f"{settings} {count}"), version)
            self.scenarios[group.key], self.setups[group.key], self.records[setup] = scenario, setup, group
        self.versions = list(dict.fromkeys(each.version for each in self.records))

    def of(self, key: str) -> dict[str, Any]:
        return {"scenario": self.scenarios[key], **self.setups[key]._asdict()}

    def label(self, setup: Setup) -> str:
        """Its name, with only the axes on which the campaign has several."""
        parts = [setup.model or setup.planner, setup.variant]
        if len({each.catalogue for each in self.records}) > 1:
            parts.append(setup.catalogue)
        if setup.settings > 1 or setup._replace(settings=2) in self.records:
            parts.append(f"settings {setup.settings}")
        if len(self.versions) > 1:
            parts.append(f"version {setup.version}")
        return ", ".join(filter(None, parts))

    def named(self, setup: Setup) -> dict[str, Any]:
        return {**setup._asdict(), "label": self.label(setup)}
