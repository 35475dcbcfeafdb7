"""Runs a recorded mission again on the embedded rover: whole, or up to a fork."""

import itertools
import json
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.planner import Planner
from curiosity_bt.agent.recorded import ENDS_HERE, RecordedOperator, RecordedPlanner
from curiosity_bt.agent.registry import PLANNERS, make_planner
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.common.changes import changes_between
from curiosity_bt.common.errors import InputError
from curiosity_bt.common.version import VERSION
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.extra_body import hidden_in
from curiosity_bt.config.schema.quality import SCORERS
from curiosity_bt.missions import hostile
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.goals import Goal, OperatorsPlan
from curiosity_bt.missions.operator.manual import parse_choice
from curiosity_bt.missions.operator.steering import Steer
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.missions.spec import MissionSpec, make_spec
from curiosity_bt.missions.twin import start_at, with_parts_at
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.comparison import Detail, Difference, first_difference
from curiosity_bt.tracing.decisions import decisions_of, outline_of
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.tracing.payloads import CANNOT_WRITE, Error, Observation, Start
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.text import printable
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.phases import Phase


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
        run = _without_credentials(run)
        self._run, self._fork, self._start = run, fork, Start.of(run.start)
        start = self._start
        self.timed = start.rover == "embedded"
        """Whether what was recorded is played at its tick."""
        self.other_version = None if start.version == VERSION else printable(start.version)[:40] or "unknown"
        self.detail: Detail = "results" if self.other_version else "ticks" if self.timed else "commands"
        self.events: list[Event] = []
        """Those of the new run."""
        last = max(event.decision or 0 for event in run.events)
        if fork and not 1 <= fork.at <= last:
            raise InputError(f"--fork-at {fork.at}: this run reached decision {last}. Choose from 1 to that.")
        self._recorded = RecordedPlanner(run.events, timed=self.timed)
        self._abort = next((e for e in run.events if e.kind == "OBSERVE" and Observation.of(e).abort), None)
        self._ruled = {each.number for each in decisions_of(run.events) if each.verdict}
        self._steers = deque(
            (event, Steer(kind, event.message))
            for event in run.events
            if event.kind == "OBSERVE" and (kind := Observation.of(event).steer)
            if (self.timed or kind == "hint") and not (fork and (event.decision or 0) >= fork.at)
        )
        config = self._load(source, start.config)
        earlier = self._earlier_configs(config)
        held = next((e.config for e in start.earlier_configs if fork and fork.at < e.until), start.config)
        before = self._load(ConfigSource(), held, config)
        self.changes = changes_between(before.model_dump(mode="json"), config.model_dump(mode="json"))
        """The old and the new value of each setting that `source` changes."""
        spec = make_spec(
            start.goal,
            config,
            kind=Goal.kind if fork and start.goal_kind == OperatorsPlan.kind else start.goal_kind,
            require=start.require,
            planner=self._last_planner,
            endpoint=fork.endpoint if fork else None,
            seed=start.seed,
            carryover=start.carryover,
            details=self._details(earlier),
        )
        spec = replace(spec, goal=replace(spec.goal, tells_checks=start.tells_checks))
        self._spec = replace(spec, overrides=self._overrides(spec, earlier))

    def run(
        self, folder: RunFolder | None = None, *, interrupted: Callable[[], bool] = lambda: False
    ) -> Event:
        """Returns the SUMMARY. With a folder, it also writes the report."""
        operator = RecordedOperator(
            self._run.events, timed=self.timed, fork_at=self._fork.at if self._fork else None
        )
        approver = operator if self._start.approve else None
        again = EmbeddedMission(self._spec, folder, [self.events.append], approver=approver)
        summary = again.run(interrupted=lambda: self._reason_to_stop(again) or interrupted())
        if folder:
            again.report()
        return summary

    def difference(self) -> Difference | None:
        """It compares up to what cannot recur: a fault from outside, or an abort whose timing is lost."""

        def can_recur(event: Event) -> bool:
            if event.kind == "ERROR":
                return not ((error := Error.of(event)).outside or error.error_code == CANNOT_WRITE.code)
            return self.detail == "ticks" or event is not self._abort

        recorded = [self._run.start, *itertools.takewhile(can_recur, self._run.events[1:])]
        return first_difference(recorded, self.events, self.detail)

    def _reason_to_stop(self, again: EmbeddedMission) -> Reason | None:
        tick, abort = again.mission.trace.tick, self._abort
        while self._steers and self._is_due(self._steers[0][0], again):
            again.runner.steer(self._steers.popleft()[1])
        if self._fork:
            return None
        mission = again.mission
        awaits_ruling = mission.phase is Phase.APPROVING and mission.trace.decision not in self._ruled
        waits = self._recorded.is_silent or awaits_ruling or mission.context.is_paused
        if self.timed and abort and tick >= abort.tick and (waits or not self._is_behind(abort)):
            return Reason("aborted", abort.message)
        return ENDS_HERE if waits and tick > self._run.events[-1].tick else None

    def _is_behind(self, abort: Event) -> bool:
        """Another version's steps may take longer. Those that ended before the abort get their time."""
        if self.other_version is None:
            return False
        before = sum(e.kind in ("DECIDE", "RESULT") and e.seq < abort.seq for e in self._run.events)
        return sum(e.kind in ("DECIDE", "RESULT") for e in self.events) < before

    def _is_due(self, event: Event, again: EmbeddedMission) -> bool:
        trace = again.mission.trace
        return event.tick <= trace.tick if self.timed else (event.decision or 0) <= (trace.decision or 0)

    def _load(self, source: ConfigSource, recorded: Mapping[str, Any], given: Config | None = None) -> Config:
        """A recorded config, with `given`'s code for that which it names: a run folder must not run code."""
        values, modules = dict(recorded), given.agent.modules if given else ()
        agent = values.get("agent")
        named = agent.get("modules") if isinstance(agent, dict) else None
        foreign = [name for name in named if name != hostile.__name__] if isinstance(named, list) else []
        if isinstance(agent, dict) and (foreign or modules):
            values["agent"] = {**agent, "modules": list(modules)}
        quality = values.get("quality")
        scorer = quality.get("scorer", "position") if isinstance(quality, dict) else "position"
        if isinstance(quality, dict) and scorer not in SCORERS:
            values["quality"] = {**quality, "scorer": given.quality.scorer if given else "position"}
        if not self.timed and (state := self._start.state):
            values["sim"] = start_at(state)
        config = source.load(seed=self._start.seed, recorded=values)
        if not self.timed and state:
            config = with_parts_at(config, state)
        if (
            scorer not in SCORERS
            and config.quality.scorer in SCORERS
            and not given
            and config.source_of("quality.scorer") == "the recorded config"
        ):
            raise InputError(
                f"This run used an own scorer ({scorer!s:.200}), and a replay never imports "
                "what a Trace names. Name it again, with --config or --set quality.scorer=..."
            )
        if foreign and not config.agent.modules:
            raise InputError(
                f"This run used own modules ({', '.join(map(str, foreign))}), and a replay never imports "
                "what a Trace names. Give the config folder that names them, with --config."
            )
        return config

    def _earlier_configs(self, config: Config) -> list[tuple[int, Config]]:
        """The settings that hold before certain decisions, since a fork changes them only from there on."""
        start, fork = self._start, self._fork
        phases = [(each.until, each.config) for each in start.earlier_configs]
        if fork:
            phases = [(min(until, fork.at), each) for until, each in (*phases, (fork.at, start.config))]
        earlier = [(n, self._load(ConfigSource(), each, config)) for n, each in phases if n > 1]
        if earlier and _fixed(earlier[0][1]) != _fixed(config):
            raise InputError(
                "safety, sim, guards, robot, tree.rate_hz and agent.memory can change only with --fork-at 1."
            )
        return earlier if any(each.model_dump() != config.model_dump() for _, each in earlier) else []

    def _details(self, earlier: list[tuple[int, Config]]) -> dict[str, Any]:
        start, note = self._start, f"recorded from {self._start.planner_label}"
        note += f" by version {self.other_version}" if self.other_version else ""
        details: dict[str, Any] = {"replay_of": self._run.folder.resolve().name}
        prompts = [(each.until, each.prompt) for each in start.earlier_prompts]
        if fork := self._fork:
            prompts = [(min(until, fork.at), prompt) for until, prompt in (*prompts, (fork.at, start.prompt))]
            details.update(
                fork_at=fork.at,
                fork_choice=fork.choice,
                fork_changes=self.changes,
                parent=outline_of(self._run).model_dump(mode="json"),
                note=f"from decision {fork.at}; before that {note}",
            )
        else:
            details.update(note=note, prompt=start.prompt or None, replay_changes=self.changes)
        if prompts:
            details["earlier_prompts"] = [{"until": until, "prompt": prompt} for until, prompt in prompts]
        if earlier:
            dumps = [{"until": until, "config": each.model_dump(mode="json")} for until, each in earlier]
            details["earlier_configs"] = dumps
        if start.without_guard:
            details["without_guard"] = start.without_guard
        return details

    def _last_planner(self, config: Config, catalogue: Catalogue) -> Planner:
        """The one that takes over at a fork. With no fork, the recorded decisions are used to the end."""
        start, fork = self._start, self._fork
        if fork is None:
            return self._recorded
        if start.own_planner and not fork.planner:
            raise InputError(
                f"An own planner ({start.planner:.80}) made this "
                "run, and a replay never imports what a Trace "
                "names. Say who takes over: --planner FILE.py:Class, or --planner baseline."
            )
        name = fork.planner or (start.planner if start.planner in PLANNERS else "auto")
        endpoint = fork.endpoint or Endpoint()
        if fork.planner is None and name == "llm" and not endpoint.is_set:
            raise InputError(
                "A model made this run. To go on with one, set OPENAI_API_KEY or OPENAI_BASE_URL; "
                "or choose --planner baseline."
            )
        return make_planner(name, config, catalogue, endpoint=endpoint, seed=start.seed)

    def _overrides(self, spec: MissionSpec, earlier: list[tuple[int, Config]]) -> dict[int, MissionSpec]:
        """The recorded decisions, each under the settings of its time, and the operator's own choice."""
        fork, overrides = self._fork, {}
        recorded = fork.at - 1 if fork else sum(event.kind == "DECIDE" for event in self._run.events) + 1
        for number in range(1, recorded + 1):
            config = next((config for until, config in earlier if number < until), spec.config)
            catalogue = spec.catalogue if config is spec.config else load_catalogue(config, spec.goal)
            overrides[number] = replace(spec, config=config, catalogue=catalogue, planner=self._recorded)
        if fork and fork.choice:
            chosen = ScriptedPlanner([parse_choice(fork.choice, spec.catalogue)] * fork.at)
            overrides[fork.at] = replace(spec, planner=chosen)
        return overrides


def _without_credentials(run: Run) -> Run:
    """A Trace of an earlier release may hold them, and the new one must not copy them."""
    if not (hidden := tuple(hidden_in(Start.of(run.start).section("llm").get("extra_body")))):
        return run
    scrub = Endpoint(hidden=hidden).scrub
    rest = (Event(**json.loads(scrub(json.dumps(asdict(each))))) for each in run.events[1:])
    return replace(run, events=[run.start, *rest])


def _fixed(config: Config) -> tuple[object, ...]:
    """What a running rover and supervisor were built with."""
    return (
        config.safety,
        config.sim,
        config.guards,
        config.robot.model_dump(exclude={"mast_yaw_rad"}),
        config.tree.rate_hz,
        config.agent.memory,
    )
