"""The first request of a mission, without running one."""

from curiosity_bt.agent.prompt import Messages, Prompt
from curiosity_bt.rover.pilot import Pilot
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.trees.orders import Orders
from curiosity_bt.trees.planner import Briefing


def first_messages(orders: Orders, *, passes: int) -> Messages:
    state = Pilot(EmbeddedRover(orders.config, seed=orders.seed), orders.config.safety).state
    prompt = Prompt(orders.config, orders.catalogue)
    briefing = Briefing(goal=orders.goal, number=1, state=state, origin=(state.x_m, state.y_m))
    return prompt.opening(prompt.situation(briefing), passes=passes)
