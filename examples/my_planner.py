"""An own planner. To run it: curiosity-bt run --planner examples/my_planner.py:StepAhead"""

from curiosity_bt.api import Briefing, Decision, Planner


class StepAhead(Planner):
    """Moves on in steps of 4 m, and gives up once it gets darker."""

    is_instant = True  # It answers at once. Leave this out if yours waits, as for a server.

    def decide(self, briefing: Briefing) -> Decision:
        scores = [capture.score for capture in briefing.captures]
        if briefing.number > 7 or (len(scores) > 1 and scores[-1] < scores[-2]):
            params = {"outcome": "give_up", "answer": "I found no light ahead."}
            return Decision(subtree="finish", params=params, hypothesis="Going on will not help.")
        return Decision(subtree="relocate", params={"distance_m": 4}, hypothesis="The light is further on.")
