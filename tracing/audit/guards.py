"""The part of the audit that checks the declared guards, and the parts."""

from collections.abc import Iterable, Iterator

from pydantic import NonNegativeFloat, TypeAdapter, ValidationError

from curiosity_bt.config.schema.guards import GuardRule
from curiosity_bt.config.schema.robot import ARM, ARM_COMMANDS
from curiosity_bt.tracing.audit.guard_judge import actions_of, is_broken
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Action, Observation, Start, State, poses_in, tick_of

_REACTION_TICKS = 1


def part_poses(start: Start) -> dict[str, Iterable[str]]:
    """The poses of each part, as far as the recorded config tells them."""
    parts = start.section("robot").get("parts")
    poses = {
        name: part["poses"]
        for name, part in (parts.items() if isinstance(parts, dict) else ())
        if isinstance(part, dict) and isinstance(part.get("poses"), dict)
    }
    return {**poses, ARM: ARM_COMMANDS}


def guard_breaches(events: list[Event], still_mps: float) -> Iterator[tuple[int, str]]:
    """The `seq` and the words of each breach. A guard that is written in Python cannot be judged here."""
    start = Start.of(events[0])
    base = start.section("robot").get("base")
    try:
        rules = TypeAdapter(dict[str, GuardRule]).validate_python(start.section("guards"))
        radius_m = TypeAdapter(NonNegativeFloat).validate_python(
            base.get("radius_m", 0) if isinstance(base, dict) else 0
        )
    except ValidationError:
        yield 0, "the recorded guards cannot be read"
        return
    yield from _of_commands(events, rules, still_mps)
    if any(rule.zone for rule in rules.values()):
        yield from _of_zones(events, rules, radius_m, still_mps)


def _of_commands(
    events: list[Event], rules: dict[str, GuardRule], still_mps: float
) -> Iterator[tuple[int, str]]:
    def broken(action: str, state: State) -> list[str]:
        named = ((name, rule) for name, rule in rules.items() if action in rule.actions)
        poses, signals = {"mast": state["mast"], **poses_in(state)}, state.get("signals", {})
        guards = [f"the guard {name}" for name, rule in named if is_broken(rule, poses, signals)]
        restless = (part for part in parts if action == "drive" and state.get(f"{part}_may_move"))
        return [*guards, *(f"the rule that the {part} rests" for part in restless)]

    parts = part_poses(Start.of(events[0]))
    actions = actions_of(parts)
    is_driving = False
    due: tuple[int, str] | None = None  # A drive must be stopped by this tick, for this reason.
    for event in events:
        if due and event.tick > due[0]:
            yield event.seq, due[1]
            is_driving, due = False, None
        if event.kind == "TICK" and (state := tick_of(event).get("state")):
            if is_driving and not due and (faults := broken("drive", state)):
                due = (event.tick + _REACTION_TICKS, f"a drive went on against {faults[0]}")
        elif event.kind == "ACT" or (event.kind == "OBSERVE" and event.score is not None):
            state = (Action if event.kind == "ACT" else Observation).of(event).state
            action = actions.get(event.tool_name or "")
            if action is None or state is None:
                is_driving, due = False, None
                continue
            yield from (
                (event.seq, f"{event.tool_name} ran against {fault}") for fault in broken(action, state)
            )
            if action in parts and (is_driving or abs(state["speed"]) > still_mps):
                yield event.seq, f"{event.tool_name} was sent while the rover was driving"
            is_driving = is_driving or action == "drive"


def _of_zones(
    events: list[Event], rules: dict[str, GuardRule], radius_m: float, still_mps: float
) -> Iterator[tuple[int, str]]:
    from curiosity_bt.tracing.audit.zone_judge import ZoneJudge  # Only zones need shapely.

    judge, jumps, corrected = ZoneJudge(rules, radius_m), None, 0j
    for event in events:
        state = Start.of(event).state if event.kind == "START" else tick_of(event).get("state")
        if state and not state.get("stale"):
            if state.get("jumps") != jumps:
                jumps = state.get("jumps")
                judge.start_anew()
            x_m, y_m, is_moving = state["x"], state["y"], abs(state["speed"]) > still_mps
            before, corrected = corrected, complex(*state.get("corrected", (0.0, 0.0))[:2])
            shift = corrected - before if abs(corrected - before) > 0.02 else 0j  # Less excuses nothing.
            for name in judge.breached(x_m - shift.real, y_m - shift.imag, is_moving=is_moving):
                yield event.seq, f"the rover passed the edge of the guard {name}, at X {x_m} m, Y {y_m} m"
            if shift:  # It did not drive to where the localiser has put it.
                judge.start_anew()
                judge.breached(x_m, y_m, is_moving=is_moving)
