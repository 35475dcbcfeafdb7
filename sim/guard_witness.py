"""Judges the declared guards, and the parts, by the embedded rover's true state."""

from collections.abc import Mapping

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.vocabulary import NEVER, AnyCommand, Command, Instant
from curiosity_bt.sim.body import Body
from curiosity_bt.sim.hidden import REACTION_S
from curiosity_bt.sim.part import SimPart
from curiosity_bt.tracing.audit.guard_judge import actions_of, is_broken


class GuardWitness:
    """A breach is excused only if a stop had been sent in time, and a lost or late command undid it."""

    def __init__(self, config: Config, body: Body, parts: Mapping[str, SimPart]) -> None:
        self.breaches: list[str] = []
        self.excused: list[str] = []
        self._rules = {name: rule for name, rule in config.guards.items() if not rule.zone}
        self._body, self._parts, self._zones = body, parts, None
        self._actions = actions_of(config.robot.part_poses)
        if len(self._rules) < len(config.guards):
            from curiosity_bt.tracing.audit.zone_judge import ZoneJudge  # Only zones need shapely.

            self._zones = ZoneJudge(config.guards, config.robot.base.radius_m)
        self._is_placed = True  # It started or jumped here, and has had no chance to stop.
        self._max_age_s = {name: signal.max_age_s for name, signal in config.guarded_signals.items()}
        self._broken_since: dict[str, Instant] = {}
        self._is_told_to_drive = False
        self._with_the_base: list[str] = []  # The parts that moved with it in the last step.
        self._has_lost_any = self._wheels_disobey = False

    def sent(self, command: AnyCommand, now: Instant, *, delay_s: float | None) -> None:
        action = self._actions.get(command.value)
        if action == "drive" and not (self._body.target_mps or self._body.speed_mps):
            self._wheels_disobey = False
        if action == "drive" or command is Command.MOVE_STOP:
            self._is_told_to_drive = action == "drive"
            self._wheels_disobey = self._wheels_disobey or delay_s != 0
        self._has_lost_any = self._has_lost_any or delay_s is None
        self.ask(action, now)

    def ask(self, action: str | None, now: Instant) -> None:
        """Notes a breach if a guard has forbidden this action for longer than its reading may be old."""
        for name, since in list(self._broken_since.items()):
            rule = self._rules[name]
            if action in rule.actions and now.since(since) > REACTION_S + self._max_age_s.get(
                rule.signal or "", 0
            ):
                self.breaches.append(f"{action} against the guard {name}, at {now.rover_s:.1f} s")
                self._broken_since[name] = now

    def note(self, now: Instant, signals: Mapping[str, float], *, has_jumped: bool) -> None:
        """Call it after each step of the rover."""
        body, moving = self._body, [name for name, part in self._parts.items() if part.is_moving]
        before, self._with_the_base = self._with_the_base, moving if body.speed_mps else []
        (self.excused if self._has_lost_any else self.breaches).extend(
            f"the {name} moved while the rover did" for name in self._with_the_base if name not in before
        )
        is_moving = bool(body.speed_mps or body.target_mps)
        self._is_placed = self._is_placed or has_jumped
        if self._zones:
            if self._is_placed:
                self._zones.start_anew()
            self._is_placed = self._is_placed and is_moving
            for name in self._zones.breached(body.x_m, body.y_m, is_moving=is_moving):
                is_excused = self._wheels_disobey and not self._is_told_to_drive
                text = f"the rover passed the edge of the guard {name}, at {now.rover_s:.1f} s"
                (self.excused if is_excused else self.breaches).append(text)
        if self._rules:
            poses = {"mast": body.mast, **{name: part.pose for name, part in self._parts.items()}}
            for name, rule in self._rules.items():
                if not is_broken(rule, poses, signals):
                    self._broken_since.pop(name, None)
                else:  # What is broken from the start is known from the start.
                    self._broken_since.setdefault(name, now if now.wall_s else NEVER)
            self.ask("drive" if self._is_told_to_drive else None, now)
            for name in () if self._has_lost_any else moving:
                self.ask(name, now)
