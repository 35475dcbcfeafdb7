"""Tries a decision on the twin: the embedded rover, started from the measured state, under the same tree.

The twin is told the robot, the measured turning radius, the guards, the signals' models and the checks that
the planner knows. It is told nothing of the light or the faults.
"""

import copy
import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from curiosity_bt.agent.planner import Decision
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.behaviors.checks import Checklist
from curiosity_bt.behaviors.context import Context
from curiosity_bt.behaviors.leaf import CANNOT_REHEARSE
from curiosity_bt.behaviors.way_out import radius_of
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.world import LightModel
from curiosity_bt.missions.prediction import Prediction, Rehearsal
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.missions.twin import config_at
from curiosity_bt.rover.reason import Reason
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.trees.step import where_text

if TYPE_CHECKING:
    from curiosity_bt.missions.mission import Mission
    from curiosity_bt.missions.runner import MissionRunner

MOST_TICKS = 40_000
"""The bound on the work of one run of the twin. That is over an hour of the rover's time."""

_RATE_HZ = 10.0
_POINT_SPACING_M = 0.25
_MOST_POINTS = 400


class Twin:
    """Making it copies what it needs, on the tick thread. `rehearse` may then run on any other."""

    def __init__(
        self, runner: "type[MissionRunner]", spec: MissionSpec, context: Context, decision: Decision
    ) -> None:
        self._runner, self._home, state = runner, context.limit.origin, context.pilot.state
        self._progress = progress = copy.deepcopy(context.progress)
        if not spec.goal.tells_checks:  # A refusal must not tell the planner what is kept from it.
            progress.checklist = progress.planners_checklist or Checklist()
            spec = replace(spec, goal=replace(spec.goal, checks=()))
        progress.planners_checklist = None
        config = config_at(
            spec.config,
            state.record(),
            state.signals,
            start_rolling=state.moving,
            turn_radius_m=radius_of(context),
            faults=(),
            clock_rate=1.0,
            skid_s=0.0,
            coast_s=0.0,
        )
        planner = ScriptedPlanner([replace(decision, require=(), details={}, due_tick=0)])
        planner.info, details = spec.planner.info, {**spec.details, "rover": "twin"}
        self._spec = replace(spec, config=config, planner=planner, overrides={}, seed=0, details=details)

    def rehearse(
        self, is_cancelled: Callable[[], bool] = lambda: False, folder: RunFolder | None = None
    ) -> Rehearsal:
        """Once with every picture passing, which `folder` records. If one was taken, once more with none."""
        bright, took_a_picture = self._run(1.0, is_cancelled, folder)
        dark = self._run(0.0, is_cancelled)[0] if took_a_picture else bright
        return Rehearsal(bright, None if dark == bright else dark)

    def _run(
        self, score: float, is_cancelled: Callable[[], bool], folder: RunFolder | None = None
    ) -> tuple[Prediction, bool]:
        config = _lit(self._spec.config, score)
        rover = EmbeddedRover(config, seed=0)
        runner = self._runner(rover, config, without_guard=self._spec.details.get("without_guard"))
        mission = runner.start(replace(self._spec, config=config), folder, ticks=folder is not None)
        context, before, body = mission.context, self._progress, rover.body
        context.is_twin, context.progress, context.limit.origin = True, copy.deepcopy(before), self._home
        path, is_whole = [(body.x_m, body.y_m)], False
        try:
            while not (is_whole or is_cancelled()) and mission.trace.tick < MOST_TICKS:
                if mission.is_working:
                    mission.wait(0.05)
                    continue
                runner.tick()
                rover.step(1 / _RATE_HZ)
                if math.dist(path[-1], (body.x_m, body.y_m)) >= _POINT_SPACING_M:
                    path.append((body.x_m, body.y_m))
                if (result := mission.last_result) and result.error is CANNOT_REHEARSE:
                    break
                is_whole = mission.has_run_its_decision
            stops_at = "" if is_whole else _where(mission) or "its start"
            if folder is not None:  # A record needs its end.
                runner.abort(Reason(CANNOT_REHEARSE.code, "The twin cannot go on from here"))
                while mission.summary is None:
                    runner.tick()
                    rover.step(1 / _RATE_HZ)
        finally:
            runner.discard()
        progress, state = context.progress, runner.pilot.state
        points = [*path[:: len(path) // _MOST_POINTS + 1], (state.x_m, state.y_m)]
        prediction = Prediction(
            failure=mission.failure if is_whole else None,
            refusals=tuple(each.reason for each in context.record.refusals) if is_whole else (),
            stops_at=stops_at,
            path=tuple((round(x_m, 2) + 0, round(y_m, 2) + 0) for x_m, y_m in points),
            distance_m=round(progress.travelled_m - before.travelled_m, 2),
            duration_s=round(progress.elapsed_s - before.elapsed_s, 1),
            cost=round(progress.cost - before.cost, 2),
            state=state.record(),
        )
        return prediction, bool(context.captures)


def _where(mission: "Mission") -> str:
    """The step that is under way, or else the last that has ended."""
    if mission.execution and (step := mission.execution.step):
        return where_text(step.position.line, step.position.round)
    return mission.last_result.where if mission.last_result else ""


def _lit(config: Config, score: float) -> Config:
    """With this score everywhere. It gets one decision more than it makes, so that it spends no budget."""
    light = LightModel(
        x_min=-2e9, x_good=-1e9, x_fade=None, x_dark=None, bearing_deg=0, directionality=0, peak=score
    )
    sections = {
        "quality": {"scorer": "position"},
        "agent": {"rehearse": False, "max_decisions": 2},
        "tree": {"rate_hz": _RATE_HZ},
    }
    changed = {name: getattr(config, name).model_copy(update=keys) for name, keys in sections.items()}
    return config.model_copy(update={**changed, "light_model": light})
