"""A campaign's groups: each is one scenario, variant, catalogue and planner, to be run with many seeds."""

import copy
import fnmatch
import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import Any

from curiosity_bt.agent.own import OwnPlanner
from curiosity_bt.agent.registry import Named, planner_name
from curiosity_bt.common.errors import InputError, describe
from curiosity_bt.common.own_code import fingerprint
from curiosity_bt.common.version import VERSION
from curiosity_bt.config.loader import ConfigSource, shipped_scenarios
from curiosity_bt.config.loader.draft import ConfigDraft
from curiosity_bt.config.loader.files import read_mapping
from curiosity_bt.evaluation.campaign import identity
from curiosity_bt.evaluation.campaign.identity import TIMEOUTS, Settings, differing, digest, shown
from curiosity_bt.evaluation.campaign.known_plans import check_plans
from curiosity_bt.evaluation.campaign.ledger import GroupRecord
from curiosity_bt.evaluation.campaign.spec import CampaignSpec, Variant
from curiosity_bt.missions.spec import MissionSpec, make_spec

_AXES = ("agent.catalogue", "llm.model")


@dataclass(frozen=True, kw_only=True)
class Group:
    record: GroupRecord
    earlier: list[str]
    """The keys of groups that differ only in their version or its defaults. Their missions count as done."""
    unlike: list[str]
    """If it is new: how it differs from the latest group on the same axes."""
    draft: ConfigDraft
    planner: Named
    kind: str
    require: tuple[str, ...] | None
    """None leaves the checks to the scenario."""
    has_modules: bool
    code: dict[str, str]
    """The fingerprint of each module or file of the user's own that it names."""

    def check_code(self) -> None:
        for module, recorded in self.code.items():
            if fingerprint(module) != recorded:
                raise InputError(
                    f"{module} is not the code that this campaign began with, so it ends here. "
                    "Run it again, and the new code stands apart from the old."
                )

    @property
    def keys(self) -> list[str]:
        return [self.record.key, *self.earlier]

    @property
    def repeats_exactly(self) -> bool:
        """Whether its seed alone makes the same mission again."""
        return self.planner in ("baseline", "random", "random_plans") and not self.has_modules


def groups_of(wanted: CampaignSpec, recorded: Sequence[GroupRecord]) -> list[Group]:
    """Those of one command, in a folder that holds `recorded`."""
    maker = _GroupMaker(wanted, recorded)
    variants: Sequence[Variant | None] = wanted.variants or [None]
    catalogues: Sequence[str | None] = wanted.catalogues or [None]
    groups: dict[str, Group] = {}
    for scenario, variant, catalogue, planner in itertools.product(
        _scenarios(wanted, recorded), variants, catalogues, _planners(wanted)
    ):
        group = maker.group(scenario, variant, catalogue, *planner)
        first = groups.setdefault(group.record.key, group).planner
        if first is not group.planner and not isinstance(first, str):
            raise InputError(
                f"Two planners called {group.record.planner} cannot be told apart. "
                'Give each its own name, as info = {"planner": "NAME"}.'
            )
    return list(groups.values())


def _scenarios(wanted: CampaignSpec, recorded: Sequence[GroupRecord]) -> list[str]:
    """In a folder that another version began, a pattern or the default takes in no scenario that is new."""
    shipped, begun = (
        list(shipped_scenarios()),
        {each.scenario for each in recorded if each.version != VERSION},
    )
    surveys = [name for name in shipped if not name.startswith(("fault_", "task_"))]
    meant = [fnmatch.filter(shipped, given) or [given] for given in wanted.scenarios] or [surveys]
    return [name for names in meant for name in [each for each in names if each in begun] or names]


def _planners(wanted: CampaignSpec) -> list[tuple[Named, str | None]]:
    given = wanted.planners or ("auto", "baseline", "random")
    names = [planner_name(each, wanted.endpoint) if isinstance(each, str) else each for each in given]
    for each in names:
        try:
            copy.deepcopy(each)
        except Exception as error:
            raise InputError(
                f"Each mission needs a copy of the planner, and copying it raised {describe(error)}. "
                "Give its class in place of an instance."
            ) from error
    names = ["llm", *names] if wanted.models else names
    models: Sequence[str | None] = wanted.models or [None]
    return [(name, model) for name in names for model in (models if name == "llm" else [None])]


class _GroupMaker:
    def __init__(self, wanted: CampaignSpec, recorded: Sequence[GroupRecord]) -> None:
        self._wanted, self._recorded = wanted, recorded
        base = wanted.source.load()
        self._base, self._defaults = identity.settings_of(base), identity.settings_of(ConfigSource().load())
        # A profile's values are defaults too. An llm.yaml is the user's, even beside the shipped files.
        profile = ConfigSource(assignments=(f"robot.profile={base.robot.profile}",)).load()
        defaults = {**identity.settings_of(profile), "robot.profile": self._defaults["robot.profile"]}
        self._given = {
            **differing(identity.undrawn(base), defaults),
            **{name: each for name, each in self._base.items() if base.source_of(name).endswith("llm.yaml")},
            **dict.fromkeys(sorted(defaults.keys() - self._base.keys())),
            **identity.set_by(wanted.source.read().later, self._base),
        }
        # The default goal follows the locale. A folder keeps the one that it began with.
        self._survey = next((each.goal for each in recorded if each.has_default_goal), None)

    def group(
        self, scenario: str, variant: Variant | None, catalogue: str | None, planner: Named, model: str | None
    ) -> Group:
        wanted, chosen = self._wanted, (f"agent.catalogue={json.dumps(catalogue)}",) if catalogue else ()
        source = replace(wanted.source, scenario=scenario, assignments=(*wanted.source.assignments, *chosen))
        if variant:
            source = replace(source, variant_folders=variant.folders, variant_assignments=variant.assignments)
        draft = source.read()
        config = draft.config(0)
        settings = identity.settings_of(config)
        varied = identity.set_by(draft.later[len(source.assignments) :], settings)
        has_default_goal = not (
            wanted.goal or wanted.require or config.scenario.goal or config.scenario.require
        )
        spec = make_spec(
            self._survey if has_default_goal else wanted.goal,
            config,
            kind="survey" if has_default_goal else wanted.kind,
            require=tuple(wanted.require) or None,
            planner=planner,
            endpoint=replace(
                wanted.endpoint, model=None if "llm.model" in varied else model or wanted.endpoint.model
            ),
        )
        require = tuple(map(str, spec.goal.checks)) if wanted.require else None
        record = self._record(spec, draft, variant, settings, varied, require)
        if record.scenario_file:  # A shipped one may be run on another robot than that of its plans.
            check_plans(config)
        alike = [each for each in self._recorded if identity.has_same_axes(each, record)]
        unlike = {each.key: identity.differences(each, record, config) for each in alike}
        known = next((each for each in alike if each.key == record.key), None)
        modules = identity.modules_of(config)
        if isinstance(planner, str) and ":" in planner:
            modules.append(planner.rpartition(":")[0])
        return Group(
            record=replace(known or record, timeouts=record.timeouts, has_default_goal=has_default_goal),
            earlier=[key for key, names in unlike.items() if not names and key != record.key],
            unlike=unlike[alike[-1].key] if alike and all(unlike.values()) else [],
            draft=draft,
            planner=planner,
            kind=spec.goal.kind,
            require=require,
            has_modules=bool(config.agent.modules),
            code={module: fingerprint(module) for module in modules},
        )

    def _record(
        self,
        spec: MissionSpec,
        draft: ConfigDraft,
        variant: Variant | None,
        settings: Settings,
        varied: Settings,
        require: tuple[str, ...] | None,
    ) -> GroupRecord:
        wanted, config, file = self._wanted, spec.config, draft.scenario_file
        assert file is not None
        planner = str(spec.planner.info["planner"])
        scenario, model = config.scenario.name or file.stem, config.llm.model if planner == "llm" else None
        more_code = {name: each for name, each in differing(settings, self._base).items() if _is_code(name)}
        varied = {**varied, **(more_code if variant else {})}
        given = {name: value for name, value in self._given.items() if name not in _AXES}
        own = {name: value for name, value in given.items() if model and name.startswith("llm.")} | varied
        asked = {
            "the goal": wanted.goal and spec.goal.text,
            "the checks": "; ".join(require or ()),
            "judged as": wanted.kind,
        }
        asked = {name: value for name, value in asked.items() if value}
        shared = {name: value for name, value in given.items() if not name.startswith("llm.")} | asked
        timeouts = {name: own.pop(name) for name in TIMEOUTS if name in own}
        own |= self._of_the_planner(spec)
        settings = {
            name: value
            for name, value in {**shared, **own, **settings}.items()
            if name not in (*TIMEOUTS, "llm.model") and (model or not name.startswith("llm."))
        }
        defaults = digest(
            {name: each for name, each in self._defaults.items() if not name.startswith("llm.")}
        )
        axes = (scenario, variant.name if variant else None, config.agent.catalogue, model or planner)
        everything = digest(VERSION, defaults, axes, planner, settings, spec.goal.text, spec.goal.kind)
        return GroupRecord(
            key="-".join(map(identity.slug, filter(None, (*axes, everything[:8])))),
            version=VERSION,
            defaults=defaults[:6],
            scenario=scenario,
            scenario_id=digest(
                {
                    name: each
                    for name, each in identity.flat(read_mapping(file)).items()
                    if name not in TIMEOUTS
                },
                {} if variant else more_code,
            ),
            scenario_file="" if file in shipped_scenarios().values() else str(file),
            variant=variant.name if variant else None,
            catalogue=config.agent.catalogue,
            planner=planner,
            model=model,
            goal=spec.goal.text,
            shared=_texts(shared),
            own=_texts(own),
            varied=sorted(varied),
            timeouts=_texts(timeouts),
            settings=settings,
            chosen=[name for name in {**shared, **own} if name in settings],
            origin=spec.planner.origin if isinstance(spec.planner, OwnPlanner) else "",
            started=datetime.now(timezone.utc).isoformat(timespec="seconds"),
        )

    def _of_the_planner(self, spec: MissionSpec) -> Settings:
        planner, endpoint = spec.planner, self._wanted.endpoint
        if isinstance(planner, OwnPlanner):
            values = {"the planner's values": planner.origin} if "=" in planner.origin else {}
            return {"the planner's code": planner.fingerprint(), **values}
        if planner.info["planner"] != "llm":
            return {}
        address = endpoint.url.rpartition("@")[2].partition("?")[0].rstrip("/")
        return {"the server": f"{endpoint.host} ({digest(address)[:6]})"}


def _is_code(name: str) -> bool:
    return name.startswith("the module ")


def _texts(settings: dict[str, Any]) -> dict[str, str]:
    return {name: shown(value) for name, value in settings.items()}
