"""Short ways to run a mission on the embedded rover and look at its events."""

import json
from dataclasses import replace
from pathlib import Path

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.planner import Decision
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.tracing.folder import RunFolder, new_folder
from curiosity_bt.trees.parameters import Call

ROOT = Path(__file__).parents[2]


def config(*assignments, scenario=None, seed=0, folder=None):
    return ConfigSource(folder=folder, scenario=scenario, assignments=assignments).load(seed=seed)


def faults(*each):
    return f"sim.faults={json.dumps(each)}"


def do(subtree, **params):
    return Decision(subtree=subtree, params=params, hypothesis="Scripted.")


def written(text, require=()):
    """One decision that holds this plan."""
    return Decision(plan=text, require=tuple(require), hypothesis="Scripted.")


def plan(first, *later, require=()):
    """One decision that holds all these choices."""
    return replace(
        first, then=tuple(Call(each.subtree, each.params) for each in later), require=tuple(require)
    )


class Flight(EmbeddedMission):
    """A mission that keeps its events. It follows `choices`, or the scripted `server`, or a named planner."""

    def __init__(
        self,
        *choices,
        goal=None,
        sets=(),
        server=None,
        planner="baseline",
        out=None,
        scenario=None,
        seed=0,
        **more,
    ):
        if choices:
            goal = goal or "Follow the script"
            planner = lambda *_: ScriptedPlanner(choices)  # noqa: E731
        endpoint = Endpoint(base_url=server.url, api_key=more.pop("key", None)) if server else None
        settings = config(*sets, scenario=scenario, seed=seed, folder=more.pop("folder", None))
        details = {"without_guard": more.pop("without", None)}
        spec = make_spec(
            goal,
            settings,
            planner="llm" if server else planner,
            endpoint=endpoint,
            seed=seed,
            details=details,
            require=more.pop("require", None),
            plan=more.pop("plan", None),
        )
        self.events = []
        folder = RunFolder(new_folder(Path(out))) if out else None
        super().__init__(spec, folder, [self.events.append], **more)

    def fly(self, **options):
        self.run(**options)
        return self

    def step_until(self, holds, most=5000):
        for _ in range(most):
            if holds():
                return self
            self.step()
        raise AssertionError("it never happened")

    def of(self, kind):
        return [event for event in self.events if event.kind == kind]

    @property
    def outcome(self):
        return self.mission.summary.data["outcome"]

    @property
    def commands(self):
        """What was sent, stops aside."""
        return [event.tool_name for event in self.of("ACT") if event.tool_name != "move_stop"]

    @property
    def ran(self):
        """The subtree of each result."""
        return [event.tool_name for event in self.of("RESULT")]

    @property
    def codes(self):
        """The error code of each result, None where it was ok."""
        return [event.data.get("error_code") for event in self.of("RESULT")]

    @property
    def errors(self):
        """The reason of each result, None where it was ok."""
        return [event.error_reason for event in self.of("RESULT")]
