"""Judges the declared guards, and the arm, by the embedded rover's true state."""

from collections.abc import Mapping

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.vocabulary import NEVER, Command, Instant
from curiosity_bt.sim.arm import SimArm
from curiosity_bt.sim.body import Body
from curiosity_bt.sim.hidden import REACTION_S
from curiosity_bt.tracing.audit.guard_judge import ACTIONS, is_broken


class GuardWitness:
    """A breach is excused only if a stop had been sent in time, and a lost or late command undid it."""

    def __init__(self, config: Config, body: Body, arm: SimArm | None) -> None:
        self.breaches: list[str] = []
        self.excused: list[str] = []
        self._rules = {name: rule for name, rule in config.guards.items() if not rule.zone}
        self._body, self._arm, self._zones = body, arm, None
        if len(self._rules) < len(config.guards):
            from curiosity_bt.tracing.audit.zone_judge import ZoneJudge  # Only zones need shapely.

            self._zones = ZoneJudge(config.guards, config.robot.base.radius_m)
        self._is_placed = True  # It started or jumped here, and has had no chance to stop.
        self._max_age_s = {name: signal.max_age_s for name, signal in config.guarded_signals.items()}
        self._broken_since: dict[str, Instant] = {}
        self._is_told_to_drive = self._both_move = False
        self._has_lost_any = self._wheels_disobey = False

    def sent(self, command: Command, now: Instant, *, delay_s: float | None) -> None:
        action = ACTIONS.get(command.value)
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
        body, arm = self._body, self._arm
        both_move = bool(arm and arm.is_moving and body.speed_mps)
        if both_move and not self._both_move:
            (self.excused if self._has_lost_any else self.breaches).append(
                "the arm moved while the rover did"
            )
        self._both_move = both_move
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
            poses = {"mast": body.mast, "arm": arm and arm.pose}
            for name, rule in self._rules.items():
                if not is_broken(rule, poses, signals):
                    self._broken_since.pop(name, None)
                else:  # What is broken from the start is known from the start.
                    self._broken_since.setdefault(name, now if now.wall_s else NEVER)
            self.ask("drive" if self._is_told_to_drive else None, now)
            self.ask("arm" if arm and arm.is_moving and not self._has_lost_any else None, now)
