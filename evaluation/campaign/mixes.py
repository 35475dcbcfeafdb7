"""A campaign's mixes: each is one scenario, variant, catalogue and planner, to be run with many seeds."""

import contextlib
import copy
import fnmatch
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone

from curiosity_bt.agent.own import OwnPlanner
from curiosity_bt.agent.registry import Named, planner_name
from curiosity_bt.common.errors import InputError, describe
from curiosity_bt.common.own_code import fingerprint
from curiosity_bt.common.version import VERSION
from curiosity_bt.config.loader import ConfigSource, shipped_scenarios
from curiosity_bt.config.loader.draft import ConfigDraft
from curiosity_bt.config.loader.files import read_mapping
from curiosity_bt.evaluation.campaign import facts
from curiosity_bt.evaluation.campaign.first_release import (
    FIRST_BEHAVIOUR,
    as_begun,
    axes_in,
    is_first_release,
)
from curiosity_bt.evaluation.campaign.ledger import MixRecord
from curiosity_bt.evaluation.campaign.released import (
    FIRST_SCENARIOS,
    first_release_assignments,
)
from curiosity_bt.evaluation.campaign.spec import CampaignSpec, Variant
from curiosity_bt.missions.spec import MissionSpec, make_spec

_AXES = ("agent.catalogue", "llm.model")


@dataclass(frozen=True, kw_only=True)
class Mix:
    record: MixRecord
    recipe: ConfigDraft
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
    def is_first_release(self) -> bool:
        return is_first_release(self.record)

    @property
    def repeats_exactly(self) -> bool:
        """Whether its seed alone makes the same mission again."""
        return self.planner in ("baseline", "random") and not self.has_modules


class Mixer:
    """Makes the mixes of one command. One that the folder has begun keeps its record, and so its missions."""

    def __init__(self, wanted: CampaignSpec, recorded: Sequence[MixRecord], begun: Sequence[str]) -> None:
        self._wanted, self._recorded = wanted, recorded
        self._old_keys = [key for key in begun if key not in {each.key for each in recorded}]
        self._defaults, self._base = ConfigSource().load(), wanted.source.load()
        self._base_facts = facts.of_config(self._base)
        # The default goal follows the locale. A folder keeps the one that it began with.
        self._survey = next((each.goal for each in recorded if each.has_default_goal), None)

    def wanted(self) -> list[Mix]:
        wanted = self._wanted
        variants: Sequence[Variant | None] = wanted.variants or [None]
        catalogues: Sequence[str | None] = wanted.catalogues or [None]
        axes = itertools.product(self._scenarios(), variants, catalogues, self._planners())
        mixes: dict[str, Mix] = {}
        for scenario, variant, catalogue, planner in axes:
            mix = self._mix(scenario, variant, catalogue, *planner)
            first = mixes.setdefault(mix.record.key, mix).planner
            if first is not mix.planner and not isinstance(first, str):
                raise InputError(
                    f"Two planners called {mix.record.planner} cannot be told apart. "
                    'Give each its own name, as info = {"planner": "NAME"}.'
                )
        return list(mixes.values())

    def unrecorded(self, known: Sequence[MixRecord]) -> Iterator[MixRecord]:
        """The first release kept only keys. Each names its axes, and this command's settings may fit it."""
        counts: dict[object, int] = {}
        models = (*self._wanted.models, self._wanted.endpoint.model, self._base.llm.model)
        for key in (key for key in self._old_keys if key not in {each.key for each in known}):
            scenario, catalogue, planner, model = axes = axes_in(key, models)
            with contextlib.suppress(InputError):
                if (record := self._mix(scenario, None, catalogue, planner, model).record).key == key:
                    yield record
                    continue
            counts[axes] = counts.get(axes, 0) + 1
            shared = {**FIRST_BEHAVIOUR, "settings": f"not recorded ({counts[axes]})"}
            yield MixRecord(
                key=key, scenario=scenario, catalogue=catalogue, planner=planner, model=model, shared=shared
            )

    def _scenarios(self) -> list[str]:
        shipped = list(shipped_scenarios())
        if not self._wanted.scenarios and (self._old_keys or any(map(is_first_release, self._recorded))):
            return list(FIRST_SCENARIOS)
        if not self._wanted.scenarios:
            return [name for name in shipped if not name.startswith(("fault_", "task_"))]
        return [
            name for given in self._wanted.scenarios for name in fnmatch.filter(shipped, given) or [given]
        ]

    def _planners(self) -> list[tuple[Named, str | None]]:
        wanted = self._wanted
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

    def _mix(
        self, scenario: str, variant: Variant | None, catalogue: str | None, planner: Named, model: str | None
    ) -> Mix:
        wanted, chosen = self._wanted, (f"agent.catalogue={json.dumps(catalogue)}",) if catalogue else ()
        source = replace(wanted.source, scenario=scenario, assignments=(*wanted.source.assignments, *chosen))
        if variant:
            source = replace(source, variant_folders=variant.folders, variant_assignments=variant.assignments)
        recipe = source.read()
        config, varied = recipe.config(0), facts.of_changes(recipe.later[len(source.assignments) :])
        model = None if "llm.model" in varied else model or wanted.endpoint.model
        has_default_goal = not (
            wanted.goal or wanted.require or config.scenario.goal or config.scenario.require
        )
        spec = make_spec(
            self._survey if has_default_goal else wanted.goal,
            config,
            kind="survey" if has_default_goal else wanted.kind,
            require=tuple(wanted.require) or None,
            planner=planner,
            endpoint=replace(wanted.endpoint, model=model),
        )
        require = tuple(map(str, spec.goal.checks)) if wanted.require else None
        record = replace(
            self._record(spec, recipe, variant, varied, require), has_default_goal=has_default_goal
        )
        if known := next((each for each in self._recorded if each.identity == record.identity), None):
            record = known
        elif not (variant or require) and (
            first := as_begun(record, spec.config, self._defaults, self._old_keys)
        ):
            if first.goal != record.goal:  # It was begun under another locale.
                self._survey = first.goal
                return self._mix(scenario, variant, catalogue, planner, model)
            record = first
        modules = facts.modules_of(config)
        if isinstance(planner, str) and ":" in planner:
            modules.append(planner.rpartition(":")[0])
        mix = Mix(
            record=record,
            recipe=recipe,
            planner=planner,
            kind=spec.goal.kind,
            require=require,
            has_modules=bool(config.agent.modules),
            code={module: fingerprint(module) for module in modules},
        )
        if mix.is_first_release:  # It goes on as it began. That release took every goal for a survey.
            source = replace(source, assignments=(*source.assignments, *first_release_assignments()))
            return replace(mix, recipe=source.read(), kind="survey")
        return mix

    def _record(
        self,
        spec: MissionSpec,
        recipe: ConfigDraft,
        variant: Variant | None,
        varied: facts.Facts,
        require: tuple[str, ...] | None,
    ) -> MixRecord:
        wanted, config, file = self._wanted, spec.config, recipe.scenario_file
        assert file is not None
        name, defaults = str(spec.planner.info["planner"]), facts.of_config(self._defaults)
        every = {
            key: value
            for key, value in facts.of_config(config).items()
            if name == "llm" or not key.startswith("llm.")
        }
        given = {
            **facts.differing(self._base_facts, defaults),
            **facts.of_changes(recipe.later[: len(wanted.source.assignments)]),
        }
        given = {
            key: every.get(key, value) if key == "quality.scorer" else value
            for key, value in given.items()
            if key not in _AXES
        }
        more_code = {
            key: each
            for key, each in facts.differing(every, self._base_facts).items()
            if key.startswith("the module ")
        }
        own = {key: value for key, value in given.items() if name == "llm" and key.startswith("llm.")}
        own.update({**varied, **(more_code if variant else {})})
        if name == "llm":
            own["the server"] = (
                f"{wanted.endpoint.host} "
                f"({facts.digest(wanted.endpoint.url.rpartition('@')[2].rstrip('/'))[:6]})"
            )
        if isinstance(spec.planner, OwnPlanner):
            own["the planner's code"] = spec.planner.fingerprint()
        shared = {key: value for key, value in given.items() if not key.startswith("llm.")}
        asked = {
            "the goal": wanted.goal and spec.goal.text,
            "the checks": "; ".join(require or ()),
            "judged as": wanted.kind,
        }
        shared.update({key: value for key, value in asked.items() if value})
        shared["the release"] = f"{VERSION} ({facts.digest(defaults)[:6]})"
        scenario, model = config.scenario.name or file.stem, config.llm.model if name == "llm" else None
        planner = [name, own.get("the server"), own.get("the planner's code")]
        identity = facts.digest(
            VERSION, every, planner, variant and variant.name, spec.goal.text, spec.goal.kind, require
        )
        words = (scenario, variant and variant.name, config.agent.catalogue, model or name, identity[:8])
        return MixRecord(
            key=re.sub(
                r"[^\w-]", "_", "-".join(word.encode()[:40].decode(errors="ignore") for word in words if word)
            ),
            identity=identity,
            scenario=scenario,
            scenario_id=facts.digest(facts.of_values(read_mapping(file)), {} if variant else more_code),
            scenario_file="" if file in shipped_scenarios().values() else str(file),
            variant=variant.name if variant else None,
            catalogue=config.agent.catalogue,
            planner=name,
            model=model,
            goal=spec.goal.text,
            shared=facts.shown(shared),
            own=facts.shown(own),
            varied=sorted({*varied, *(more_code if variant else ())}),
            origin=spec.planner.origin if isinstance(spec.planner, OwnPlanner) else "",
            started=datetime.now(timezone.utc).isoformat(timespec="seconds"),
        )
