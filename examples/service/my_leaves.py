"""Own leaves, and a guard in Python. To offer them: curiosity-bt run --config examples/service"""

import math

from py_trees.common import Status

from curiosity_bt.api import CallService, Guard, Leaf, Subtree


class Wait(Leaf):
    def begin(self):
        self.began_s = self.time_s

    def step(self, state):
        if self.time_s - self.began_s < 2:
            return Status.RUNNING
        return self.succeed(f"waited 2 s at X {state.x_m:.1f} m")


class Tether(Guard):
    name = "tether"
    reason = "The tether is at its end"
    prompt = "A tether of 12 m ties the rover to X 0, Y 0."

    def refuses(self, request, state):
        leads_away = state.x_m * math.cos(state.yaw_rad) + state.y_m * math.sin(state.yaw_rad) > 0
        return request == "move_forward" and leads_away and math.hypot(state.x_m, state.y_m) > 12


TETHER = Tether()
WAIT = Subtree(name="wait", description="Waits for 2 s.", moves=False, build=lambda: Wait("Wait"))
READ_WEATHER = Subtree(
    name="read_weather",
    description="Asks the weather station for the wind.",
    moves=False,
    build=lambda: CallService("/weather", "std_srvs/srv/Trigger", timeout_s=10),
)
