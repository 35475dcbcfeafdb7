"""A rule-based searcher. It sees just what the model sees, and it is no model."""

import difflib
import math

from curiosity_bt.agent.baseline.pursuit import Pursuit, next_check, to_pose, travel_left_m
from curiosity_bt.agent.baseline.search import (
    Target,
    brighter_side,
    depends_on_direction,
    has_one_best,
    is_here,
    is_level,
    next_target,
)
from curiosity_bt.agent.baseline.wording import capture, give_up, move, say
from curiosity_bt.agent.planner import Briefing, Decision, Planner
from curiosity_bt.behaviors.checks import Pictures
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.guards import world_of
from curiosity_bt.rover.vocabulary import Mast, wrapped
from curiosity_bt.trees.catalogue import Catalogue

_PATIENCE = 4  # Failures in a row.
_ALIGNED_RAD = math.radians(25)
_DRIVING = ("drive", "turn", "relocate", "go_to")
_ARRIVED_M = 0.5
_LONGEST_DRIVE_M = 10.0
_ASIDE_M = sorted(range(-20, 21), key=abs)
_ROOM_M = 2.0


class BaselinePlanner(Planner):
    """Decides from the briefing alone, so it can take over a mission at any point."""

    is_instant = True

    def __init__(self, config: Config, catalogue: Catalogue) -> None:
        self.info = {"planner": "baseline"}
        # It keeps nothing of the config that a model could not know too.
        self._threshold = config.quality.score_threshold
        self._max_decisions = config.agent.max_decisions
        self._catalogue, self._offered = catalogue, frozenset(catalogue.offered)
        self._poses_to_drive = {
            rule.part: rule.pose
            for rule in config.guards.values()
            if rule.part and rule.pose and rule.part != "mast" and "drive" in rule.actions
        }
        self._world = world_of(config.guards, config.robot)
        self._templates = (*config.goals.survey, *config.goals.question)

    def decide(self, briefing: Briefing) -> Decision:
        decision = self._choose(briefing)
        for part, pose in self._poses_to_drive.items() if decision.subtree in _DRIVING else ():
            if part in briefing.state.parts and briefing.state.parts[part].pose != pose:
                subtree, params = to_pose(part, pose)
                return say(briefing, ("part", part), subtree, **params)
        return decision

    def _choose(self, briefing: Briefing) -> Decision:
        steps = briefing.steps
        if briefing.goal_kind not in ("survey", "question") and not briefing.checks:
            nearest = difflib.get_close_matches(briefing.goal, self._templates, n=1, cutoff=0)
            return give_up(briefing, ("free", "".join(nearest)))
        if len(steps) >= _PATIENCE and not any(step.ok for step in steps[-_PATIENCE:]):
            return give_up(briefing, "broken")
        if briefing.goal_kind == "survey":
            return self._survey(briefing, self._threshold)
        if briefing.checks:
            return self._pursue(briefing)
        if steps and steps[-1].ok and steps[-1].subtree == "report_status":
            return say(briefing, "reported", "finish", outcome="done", answer="")
        return say(briefing, "status", "report_status")

    def _pursue(self, briefing: Briefing) -> Decision:
        check, last = next_check(briefing), briefing.steps[-1].error if briefing.steps else None
        if briefing.state.moving:
            return say(briefing, "halt", "stop")
        if check is None:
            return say(briefing, "met", "finish", outcome="done", answer="")
        decision = Pursuit(check, briefing, self._offered).next_step()
        if (
            isinstance(check, Pictures)
            and briefing.captures
            and briefing.captures[-1].score < check.min_score
        ):
            seen, state = briefing.captures[-1], briefing.state
            if not check.place:
                decision = self._survey(briefing, check.min_score)
            elif math.dist((seen.x_m, seen.y_m), state[:2]) < _ARRIVED_M:
                may_sweep = "look_around" in self._offered and not seen.swept
                decision = say(briefing, "sweep", "look_around") if may_sweep else None
        is_barred = last and last.code in ("out_of_reach", "travel_limit", "no_way_out", "guard")
        if is_barred and (decision is None or decision.subtree == briefing.steps[-1].subtree):
            return give_up(briefing, ("cannot", f"{check} ({last})"))
        if decision and decision.subtree != "finish" and decision.subtree in self._offered:
            subtree = self._catalogue.offered[decision.subtree]
            params = subtree.placed(decision.params, briefing.places) or {}
            if subtree.priced_m(params, briefing.state[:2]) > travel_left_m(briefing):
                decision = None
        return decision or give_up(briefing, ("cannot", check))

    def _survey(self, briefing: Briefing, threshold: float) -> Decision:
        """The last decision goes to a picture that promises to pass, and else to giving up."""
        captures, decision = briefing.captures, self._search(briefing, threshold)
        if not captures:
            return decision
        is_promising = (has_one_best(captures) and decision.subtree in ("capture", "relocate")) or (
            decision.subtree == "capture" and depends_on_direction(captures)
        )
        if is_level(captures) or (briefing.number == self._max_decisions and not is_promising):
            return give_up(briefing, "spent")
        return decision

    def _search(self, briefing: Briefing, threshold: float) -> Decision:
        captures, state = briefing.captures, briefing.state
        if state.moving:
            return say(briefing, "halt", "stop")
        if not captures:
            return capture(briefing, "look")
        directional = depends_on_direction(captures)
        if "look_around" in self._offered:
            swept = [capture for capture in captures if capture.swept]
            swept_here = any(is_here(capture, state.x_m) for capture in swept)
            first_look = not swept and briefing.number <= len(briefing.steps) + 1
            if is_here(captures[-1], state.x_m) and not swept_here and (directional or first_look):
                return say(briefing, "sweep", "look_around")
            captures = tuple(swept) if directional and swept else captures
        elif directional:  # With no sweep to be had, the whole rover must turn.
            has_turned = briefing.steps[-1].subtree == "turn" and state.mast is Mast.NONE
            if has_turned or math.dist((captures[-1].x_m, captures[-1].y_m), state[:2]) > _ARRIVED_M:
                return capture(briefing, "face")
            return move(briefing, "face", "turn", direction=brighter_side(captures), angle_deg=90.0)
        target = next_target(captures, origin_x_m=briefing.origin[0], threshold=threshold)
        return give_up(briefing, "spent") if target is None else self._go(briefing, target)

    def _go(self, briefing: Briefing, target: Target) -> Decision:
        state = briefing.state
        gap_m = target.x_m - state.x_m
        if abs(gap_m) <= _ARRIVED_M:
            return capture(briefing, target)
        if (world := self._world) and "go_to" in self._offered:  # Any Y will do, so the nearest with room.
            x_m = round(target.x_m, 1)
            each_y_m = (round(state.y_m + aside_m, 1) for aside_m in _ASIDE_M)
            y_m = max(each_y_m, key=lambda y_m: min(world.clearance_m(x_m, y_m), _ROOM_M))
            return say(briefing, target, "go_to", x_m=x_m, y_m=y_m)
        turn_rad = wrapped((0.0 if gap_m > 0 else math.pi) - state.yaw_rad)
        if abs(turn_rad) > _ALIGNED_RAD:
            direction, angle_deg = "left" if turn_rad > 0 else "right", round(abs(math.degrees(turn_rad)), 0)
            return move(briefing, target, "turn", direction=direction, angle_deg=angle_deg)
        distance_m = min(round(abs(gap_m), 1), _LONGEST_DRIVE_M)
        if "relocate" in self._offered and abs(gap_m) - distance_m <= _ARRIVED_M:
            return say(briefing, target, "relocate", distance_m=distance_m)
        return move(briefing, target, "drive", distance_m=distance_m)
