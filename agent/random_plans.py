"""A planner that writes random plans, to test the guards with `try`, loops and `only_while`."""

import random

from curiosity_bt.agent.planner import Briefing, Decision, Planner
from curiosity_bt.plans.printer import plain_steps
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.parameters import Parameter

_DEEPEST = 3
_SHRINK = 0.2
"""Short motions put more changes of step into the same time, and that is where a guard could be slipped."""
_KINDS = {"step": 12, "try": 4, "with": 3, "if": 2, "for": 2, "while": 1, "break": 1}
_WEIGHTS = {"close_mast": 4.0, "drive": 3.0, "turn": 2.0, "open_mast": 2.0, "finish": 0.2}


class RandomPlans(Planner):
    """Its plans are valid, and pay no heed to the guards. Their conditions lie near the present state."""

    is_instant = True

    def __init__(self, catalogue: Catalogue, *, seed: int) -> None:
        self.info = {"planner": "random_plans"}
        self._catalogue, self._dice = catalogue, random.Random(f"plans:{seed}")

    def decide(self, briefing: Briefing) -> Decision:
        lines = [self._step(), *self._block(briefing, 0, in_loop=False)]
        return Decision(plan="\n".join(lines), hypothesis="Written at random.")

    def _block(self, briefing: Briefing, depth: int, *, in_loop: bool) -> list[str]:
        count = self._dice.randint(1, 2 if depth else 3)
        return [line for _ in range(count) for line in self._statement(briefing, depth, in_loop)]

    def _statement(self, briefing: Briefing, depth: int, in_loop: bool) -> list[str]:
        def clause(head: str, *, is_loop: bool = False) -> list[str]:
            body = self._block(briefing, depth + 1, in_loop=in_loop or is_loop)
            return [f"{head}:", *(f"    {line}" for line in body)]

        dice = self._dice
        match dice.choices(list(_KINDS), list(_KINDS.values()))[0] if depth < _DEEPEST else "step":
            case "try":
                return clause("try") + clause("except")
            case "with":
                return clause(f"with only_while({self._condition(briefing)})")
            case "if":
                first = clause(f"if {self._condition(briefing)}")
                return first + clause("else") if dice.random() < 0.5 else first
            case "for":
                return clause(f"for _ in range({dice.randint(2, 3)})", is_loop=True)
            case "while":
                return clause(f"while {self._condition(briefing)}", is_loop=True)
            case "break" if in_loop:
                return ["break"]
        return [self._step()]

    def _step(self) -> str:
        subtrees = list(self._catalogue)
        subtree = self._dice.choices(subtrees, [_WEIGHTS.get(each.name, 1.0) for each in subtrees])[0]
        params = {each.name: self._value(each) for each in subtree.parameters if each.is_asked_for}
        return plain_steps([(subtree.name, params)])

    def _value(self, parameter: Parameter) -> object:
        drawn = parameter.draw(self._dice)
        is_a_number = isinstance(drawn, float)
        return short if is_a_number and parameter.accepts(short := round(drawn * _SHRINK, 1)) else drawn

    def _condition(self, briefing: Briefing) -> str:
        dice, state, reach = self._dice, briefing.state, self._dice.uniform(0.2, 2)
        parts = self._catalogue.vocabulary(briefing.places).parts
        simple = [
            f"travelled_m < {briefing.path_m + reach:.2f}",
            f"x_m < {state.x_m + reach:.2f}",
            f"at({state.x_m:.2f}, {state.y_m:.2f}, within_m={reach:.2f})",
            f"elapsed_s < {20 * reach:.2f}",
            f"score < {reach / 2:.2f}",
            *(f"{name} > {value * (1 - reach / 200):.4f}" for name, value in state.signals.items() if value),
            *(f'{name} != "{dice.choice(list(poses))}"' for name, poses in parts.items()),
        ]
        one, other = dice.sample(simple, 2)
        return dice.choices([one, f"not {one}", f"{one} and {other}", f"{one} or {other}"], [6, 1, 1, 1])[0]
