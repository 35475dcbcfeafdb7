"""The compiled tree does what Python does with the same text, on random plans and random step results.

The reference is Python itself. Only this test, and only its own plans, are ever executed.
"""

import contextlib
import random

from support.missions import Flight

MOST_STEPS = 12
MODULE = """
from curiosity_bt.api import Amount, Subtree
from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.rover.reason import Reason
from py_trees.common import Status
import random

class Act(BaseLeaf):
    def __init__(self, n):
        super().__init__("Act", "status")

    def begin(self):
        dice = random.Random(self.context.progress.cost + self.context.config.sim.start_x_m)
        self.ticks, self.works, self.score = dice.randrange(3), dice.random() < 0.8, dice.random()

    def step(self, state):
        self.ticks -= 1
        if self.ticks >= 0:
            return Status.RUNNING
        self.context.progress.last_score = self.score
        return self.succeed("ok") if self.works else self.fail(Reason("no", "No"))

ACT = Subtree(name="act", description="", parameters=(Amount("n", 1e6),), moves=False, cost=1, build=Act)
"""


def random_block(dice, depth, variables=(), in_loop=False):
    def inner(header, *more, is_loop=False):
        lines = random_block(dice, depth + 1, (*variables, *more), in_loop or is_loop)
        return [header, *(f"    {line}" for line in lines)]

    def condition():
        plain = f"score {dice.choice('<>')} {dice.choice([0.1, 0.5, 0.9])}"
        return dice.choice(
            [plain, plain, f"not {plain}", f"{plain} or score > 0.7", f"0.2 < score and {plain}"]
        )

    lines = []
    for _ in range(dice.randint(1, 3)):
        kind = dice.choice(
            ["act"] * 4 + ["break"] * in_loop + ["if", "try", "try", "for", "each", "while", "with"]
        )
        if kind == "break":
            lines += [f"if {condition()}:", "    break"]
        elif kind == "act" or depth == 3:
            lines.append(f"act({' + '.join([str(dice.randint(1, 99) * 100), *variables])})")
        elif kind == "if":
            lines += inner(f"if {condition()}:")
            lines += inner(f"elif {condition()}:") * (dice.random() < 0.4) + inner("else:") * (
                dice.random() < 0.5
            )
        elif kind == "try":
            lines += inner("try:") + (
                inner("except Exception:") if dice.random() < 0.7 else ["except Exception: pass"]
            )
        elif kind == "for":
            lines += inner(f"for _ in range({dice.randint(0, 3)}):", is_loop=True)
        elif kind == "each":
            lines += inner(f"for v{depth} in [1, 5]:", f"v{depth}", is_loop=True)
        elif kind == "while":
            lines += inner(f"while {dice.choice([condition(), 'True'])}:", is_loop=True)
        else:  # When it turns false within a tick, what else that tick judges is a matter of timing.
            lines += [f"with only_while({condition()}):", "    act(7)", "    act(8)"]
    return lines


class Over(BaseException):
    pass


def by_python(text, seed):
    """The steps that run, each with whether it worked, and whether the plan ran through."""
    ran, guards, names, rounds = [], [], {}, {}

    def act(n):
        if not all(eval(each, names) for each in guards):
            raise RuntimeError
        if len(ran) == MOST_STEPS:
            raise Over
        dice = random.Random(len(ran) + float(seed))
        _, works, names["score"] = dice.randrange(3), dice.random() < 0.8, dice.random()
        ran.append((n, works))
        if not works:
            raise RuntimeError

    @contextlib.contextmanager
    def only_while(condition):
        guards.append(condition)
        try:
            yield
        finally:
            guards.pop()

    def goes_on(line, holds):
        rounds[line] = rounds.get(line, 0) + 1
        if rounds[line] > 5000:
            raise Over
        return holds

    lines = text.replace("only_while(", "only_while('").replace("):\n", ")  :\n").split("\n")
    for number, line in enumerate(lines):
        if "only_while" in line:
            lines[number] = line.replace(")  :", "'):")
        elif line.lstrip().startswith("while"):
            lines[number] = line.replace("while ", f"while goes_on({number}, ").removesuffix(":") + "):"
    names.update(act=act, only_while=only_while, goes_on=goes_on)
    try:
        exec("\n".join(lines), names)
    except (RuntimeError, Over):
        return ran, False
    return ran, True


def test_the_tree_runs_the_steps_that_python_would(tmp_path):
    (module := tmp_path / "act.py").write_text(MODULE)
    endings = set()
    for seed in range(200):
        start = ["try:", "    act(1)", "except Exception:", "    pass"]
        text = "\n".join([*start, *random_block(random.Random(seed), 0)])
        sets = [f"agent={{modules: [{module}], max_steps: {MOST_STEPS}, rehearse: false}}"]
        flight = Flight(plan=text, sets=[*sets, f"sim.start_x_m={seed * 100}"]).fly()
        begun = [each.data["params"]["n"] for each in flight.of("OBSERVE") if "step" in each.data]
        worked = [each.ok for each in flight.of("RESULT") if each.tool_name == "act"]
        by_the_tree = list(zip(begun, worked, strict=True)), flight.outcome == "done"
        assert by_the_tree == by_python(text, seed * 100), text
        endings.add(flight.mission.summary.data.get("error_code"))
    assert endings >= {None, "no", "budget_spent"}
