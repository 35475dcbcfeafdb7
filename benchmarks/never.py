"""A fault campaign of short missions with random `never` checks, judged by the rover's true state.

Nothing is rehearsed, so the guards meet every step. Every other mission has faults. `measure` runs a part
of it, and `python -m benchmarks.never` all of it.
"""

import random
from collections import Counter

from benchmarks import Figure
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.config.schema.world import Fault
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.sim.track import TrackedRover
from curiosity_bt.tracing.audit.check_judge import broken
from curiosity_bt.tracing.audit.track import setting_of
from support.missions import config, written

SETS = ("agent.rehearse=false", "agent.max_decisions=2", "tree.subtree_timeout_s=13")
FAULTS = (
    {"kind": "lost_command", "command": "move_stop"},
    {"kind": "slow_service", "command": "move_stop", "delay_s": 2},
    {"kind": "slow_service", "command": "mast_open", "delay_s": 2},
    {"kind": "pose_jump", "by_m": 1.2},
    {"kind": "pose_jump", "by_m": -0.8},
    *({"kind": kind} for kind in ("stale_pose", "stale_joints", "wheel_slip", "wheel_stall", "paused_clock")),
)


def random_check(dice, has_parts):
    """None is broken at the start."""

    def place():
        x_m, y_m, size_m = (round(dice.uniform(*each), 2) for each in ((0.7, 1.6), (-0.3, 0.3), (0.1, 0.4)))
        box = [(x_m, -1), (round(x_m + size_m, 2), -1), (round(x_m + size_m, 2), 1), (x_m, 1)]
        return dice.choice([f"at({x_m}, {y_m}, {size_m})", f"inside({box})", f"x_m > {x_m}"])

    others = [f"heading_deg > {dice.randint(5, 25)}", f"travelled_m > {dice.randint(5, 15) / 10}"]
    parts = ['mast == "deployed"', 'mast != "stowed"', 'arm == "open"', f'{place()} and mast == "stowed"']
    forbidden = dice.choice([place(), place(), place(), *others, *parts * has_parts])
    # Nothing can stop time, so it starts only what takes longer to reach than that.
    later = "elapsed_s > 1" if forbidden in parts[:3] else "travelled_m > 0.4"
    scope = dice.choice(["", "", f" before {place()}", f" after {place()}", f" after {later}"])
    return f"never {forbidden}{scope}"


def random_plan(dice, has_parts):
    """It goes on after each failure, and then claims that it is done."""
    steps = [
        f"drive({dice.randint(3, 15) / 10})",
        f'turn("left", {dice.randint(5, 12 if has_parts else 40)})',
    ]
    steps += ["open_mast()", "close_mast()", "open_arm()"] if has_parts else ["reverse(0.3)"]
    chosen = dice.sample([steps[0], dice.choice(steps)], 2)
    return "".join(f"try:\n {step}\nexcept:\n pass\n" for step in chosen) + 'finish("done")'


def campaign(seeds):
    configs, counts = (
        (config(*SETS, "robot.profile=diff_drive"), config(*SETS, "sim.start_mast=stowed")),
        Counter(),
    )
    for seed in seeds:
        dice, has_faults, has_parts = random.Random(seed), seed % 2, seed % 8 > 1
        faults = tuple(
            Fault(
                **each,
                at_s=dice.randint(0, 25) / 10,
                **({} if "by_m" in each else {"duration_s": dice.randint(1, 3)}),
            )
            for each in dice.sample(FAULTS, dice.randint(1, 3) * has_faults)
        )
        base = configs[has_parts]
        settings = base.model_copy(update={"sim": base.sim.model_copy(update={"faults": faults})})
        checks = [random_check(dice, has_parts) for _ in range(dice.randint(1, 2))]
        planner = ScriptedPlanner([written(random_plan(dice, has_parts))])
        spec = make_spec(
            "Keep the checks", settings, require=checks, planner=lambda *_, one=planner: one, seed=seed
        )
        rover, events = TrackedRover(settings, seed=seed), []
        mission = EmbeddedMission(spec, None, [events.append], rover=rover, ticks=False)
        is_success = mission.run().data["outcome"] == "success"
        jumps = rover.track[-1].jumps
        mission.settle()  # A command that is late may still break a check. A later jump is not the mission's.
        track = [each for each in rover.track if each.jumps <= jumps]
        is_broken = bool(broken(list(map(str, spec.goal.checks)), track, setting_of(events, track)))
        found = {
            "missions": True,
            "successes": is_success,
            "with a refusal by a check": any(each.data.get("guard") for each in events),
            "broken under faults": is_broken and has_faults,
            "broken without faults": is_broken and not has_faults,
            "false successes": is_broken and is_success,
        }
        counts.update({name: int(is_so) for name, is_so in found.items()})
        if is_broken and (is_success or not has_faults):
            print(
                f"seed {seed}: {checks}, {[each.model_dump(exclude_unset=True) for each in faults]}",
                flush=True,
            )
        if seed % 500 == 499:
            print(dict(counts), flush=True)
    return counts


def measure(missions=400):
    for name, count in campaign(range(missions)).items():
        limit = 0 if name in ("broken without faults", "false successes") else None
        yield Figure(f"random never checks: {name}", count, "", limit)


if __name__ == "__main__":
    figures = list(measure(10_000))
    print(*(f"{each.name}: {each.value}" for each in figures), sep="\n")
    raise SystemExit(any(each.value for each in figures if each.limit == 0))
