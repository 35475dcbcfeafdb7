"""Runs a recorded mission again on the embedded rover: whole, or up to a fork."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from curiosity_bt.agent.recorded import RecordedOperator, RecordedPlanner
from curiosity_bt.agent.scripted import Interjection
from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.config.schema import Config
from curiosity_bt.missions import hostile
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.manual import parse_choice
from curiosity_bt.missions.modules import load_catalogue
from curiosity_bt.missions.wiring import PLANNERS, make_orders, make_planner
from curiosity_bt.rover.interlock import without
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.comparison import Difference, first_difference
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.story import planner_label
from curiosity_bt.tracing.writer import CANNOT_WRITE, Trace
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.planner import Carryover, Planner

_ENDS_HERE = "The recording ends here"


@dataclass(frozen=True, kw_only=True)
class Fork:
    at: int
    """The first decision that is made anew."""
    planner: str | None = None
    """None is the recorded run's kind of planner."""
    choice: str | None = None
    """`SUBTREE KEY=VALUE ...` for that one decision."""
    endpoint: Endpoint | None = None


class Replay:
    """Making it checks all input, and raises `InputError`. `source` changes the recorded settings."""

    def __init__(self, run: Run, source: ConfigSource, fork: Fork | None = None) -> None:
        self._run, self._fork = run, fork
        start = run.start.data
        self.timed = start.get("rover", "embedded") == "embedded"
        last = max(event.decision or 0 for event in run.events)
        if fork and not 1 <= fork.at <= last:
            raise InputError(f"--fork-at {fork.at}: this run reached decision {last}. Choose from 1 to that.")
        config = self._load(source, start["config"])
        self._earlier = self._earlier_configs(config)
        self._card = {"planner": "replay", "note": f"recorded from {planner_label(start)}"}
        self._orders = make_orders(
            start["goal"],
            config,
            kind=start.get("goal_kind"),
            planner=self._make_planner,
            endpoint=fork.endpoint if fork else None,
            seed=start["seed"],
            carryover=_carryover(start.get("carryover")),
            details=self._details(),
        )

    def run(self, trace: Trace, *, interrupted: Callable[[], bool] = lambda: False) -> Event:
        start, orders, fork = self._run.start.data, self._orders, self._fork
        fork_at = fork.at if fork else None
        flight = EmbeddedMission(
            orders,
            trace,
            approver=RecordedOperator(self._run.events, timed=self.timed, fork_at=fork_at)
            if start.get("approve")
            else None,
            rule=without(start.get("without_clause")),
            rover=EmbeddedRover(self._config_for(1), seed=orders.seed),
        )
        mission = flight.mission
        abort = next((event for event in self._run.events if event.data.get("abort")), None)

        def before_tick() -> bool:
            config = self._config_for(mission.decisions + 1)
            if mission.chosen is None and config is not mission.orders.config:
                mission.amend(config, load_catalogue(config, orders.goal.kind))
                flight.rover.config = config
            if fork is None and (reason := self._reason_to_stop(flight, abort)):
                flight.supervisor.abort(reason)
            return interrupted()

        return flight.run(interrupted=before_tick)

    def difference(self, replayed: list[Event]) -> Difference | None:
        """It compares up to what cannot recur: a fault from outside, or an abort whose timing is lost."""

        def can_recur(event: Event) -> bool:
            is_disk = event.kind == "ERROR" and event.message.startswith(CANNOT_WRITE)
            return not (is_disk or event.data.get("outside")) and (self.timed or not event.data.get("abort"))

        recorded = [self._run.start, *itertools.takewhile(can_recur, self._run.events[1:])]
        return first_difference(recorded, replayed, timed=self.timed)

    def _reason_to_stop(self, flight: EmbeddedMission, abort: Event | None) -> str | None:
        mission = flight.mission
        if self.timed and abort and mission.trace.tick >= abort.tick:
            return abort.message
        waits = mission.asking or flight.supervisor.awaits_approval
        is_past_the_end = mission.trace.tick > self._run.events[-1].tick
        return _ENDS_HERE if waits and self._planner.exhausted and is_past_the_end else None

    def _config_for(self, decision: int) -> Config:
        return next((config for until, config in self._earlier if decision < until), self._orders.config)

    def _load(self, source: ConfigSource, recorded: Mapping[str, Any], *, modules: Any = None) -> Config:
        """A recorded config, less the modules that it names: a run folder must not run code."""
        values = dict(recorded)
        agent = values.get("agent")
        named = agent.get("modules") if isinstance(agent, dict) else None
        foreign = [name for name in named if name != hostile.__name__] if isinstance(named, list) else []
        if isinstance(agent, dict) and (foreign or modules):
            values["agent"] = {**agent, "modules": list(modules or ())}
        if not self.timed and (state := self._run.start.data.get("state")):
            mast = state["mast"] if state["mast"] in ("stowed", "deployed") else "halfway"
            values["sim"] = {"start_x_m": state["x"], "start_y_m": state["y"], "start_yaw_rad": state["yaw"]}
            values["sim"].update(start_mast=mast, start_pan_rad=state["pan"])
        config = source.load(recorded=values)
        if foreign and not config.agent.modules:
            raise InputError(
                f"This run used own subtrees ({', '.join(map(str, foreign))}), and a replay never imports "
                "what a Trace names. Give the config folder that names them, with --config."
            )
        return config

    def _earlier_configs(self, config: Config) -> list[tuple[int, Config]]:
        """The settings that hold before certain decisions, since a fork changes them only from there on."""
        start, fork = self._run.start.data, self._fork
        phases = [(each["until"], each["config"]) for each in start.get("earlier_configs", ())]
        if fork:
            phases = [(min(until, fork.at), each) for until, each in (*phases, (fork.at, start["config"]))]
        modules = config.agent.modules
        earlier = [(n, self._load(ConfigSource(), each, modules=modules)) for n, each in phases if n > 1]
        if earlier and _fixed(earlier[0][1]) != _fixed(config):
            raise InputError("safety, sim, tree.rate_hz and agent.memory can change only with --fork-at 1.")
        return earlier if any(each.model_dump() != config.model_dump() for _, each in earlier) else []

    def _details(self) -> dict[str, Any]:
        details: dict[str, Any] = {"replay_of": self._run.folder.resolve().name}
        if self._fork:
            details["fork_at"] = self._fork.at
        if self._earlier:
            dumps = [
                {"until": until, "config": each.model_dump(mode="json")} for until, each in self._earlier
            ]
            details["earlier_configs"] = dumps
        if clause := self._run.start.data.get("without_clause"):
            details["without_clause"] = clause
        return details

    def _make_planner(self, config: Config, catalogue: Catalogue) -> Planner:
        start, fork = self._run.start.data, self._fork
        card: dict[str, Any] = {**self._card, "prompt": start.get("prompt")}
        successor = None
        if fork:
            name = fork.planner or (start["planner"] if start["planner"] in PLANNERS else "auto")
            endpoint = fork.endpoint or Endpoint()
            if fork.planner is None and name == "llm" and not endpoint.is_set:
                raise InputError(
                    "A model made this run. To go on with one, set OPENAI_API_KEY or OPENAI_BASE_URL; "
                    "or choose --planner baseline."
                )
            successor = make_planner(name, config, catalogue, endpoint=endpoint, seed=start["seed"])
            if fork.choice:
                successor = Interjection(parse_choice(fork.choice, catalogue), successor)
            card = {**successor.card, "note": f"from decision {fork.at}; before that {self._card['note']}"}
        self._planner = RecordedPlanner(
            self._run.events,
            card=card,
            timed=self.timed,
            fork_at=fork.at if fork else None,
            successor=successor,
        )
        return self._planner


def _fixed(config: Config) -> tuple[object, ...]:
    """What a running rover and supervisor were built with."""
    return (config.safety, config.sim, config.tree.rate_hz, config.agent.memory)


def _carryover(record: Mapping[str, Any] | None) -> Carryover:
    if record is None:
        return Carryover()
    return Carryover(
        last_score=record["last_score"],
        last_error=record["last_error"],
        earlier=tuple(record["earlier"]),
        turn_radius_m=record.get("turn_radius_m"),
    )
