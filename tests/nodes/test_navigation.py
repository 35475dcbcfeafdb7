"""`robot.base.navigate`, against an action server with the shape of Nav2's."""

import importlib
import os

from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from curiosity_bt.tracing.reader import read_run
from support.puppet import Wheeled

PACKAGE, _, NAME = os.environ.get("NAVIGATION_ACTION", "curiosity_bt_test_interfaces/Navigate").partition("/")
"""Set it to nav2_msgs/NavigateToPose where that is installed."""


class Nav2:
    """A goal runs until the test ends it."""

    def __init__(self, rig):
        self.kind = getattr(importlib.import_module(f"{PACKAGE}.action"), NAME)
        self._rig, self._endings, self.goals = rig, [], []
        server = ActionServer(
            rig.node,
            self.kind,
            "/navigate_to_pose",
            self._run,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        rig.on_exit(server.destroy)

    async def _run(self, goal):
        self.goals.append(goal)
        self._endings.append(ending := Future(executor=self._rig.node.executor))
        return await ending

    def next_goal(self):
        self._rig.until(lambda: self.goals)
        return self.goals.pop()

    def end(self, how, **result):
        how()
        self._endings.pop().set_result(self.kind.Result(**result))


def test_goals_errors_and_cancels(rig):
    robot = Wheeled(rig)
    rig.configure(
        robot={"base": {"navigate": "navigate_to_pose"}},
        safety={"jump_m": 5, "stop_deadline_s": 60, "command_timeout_s": 1},
        ros={"lease_s": 2},
    )
    rig.doctor_misses("needs the action /navigate_to_pose")
    nav2 = Nav2(rig)
    rig.host("adapter"), rig.host("capture")
    supervisor = rig.host("supervisor", goal="none", out=str(rig.folder / "run"))

    def result_of(mission):
        return next(each for each in read_run(rig.outcome(mission).folder).events if each.kind == "RESULT")

    mission, goal = rig.send_goal(choice="go_to x_m=2 y_m=0"), nav2.next_goal()
    assert (goal.request.pose.header.frame_id, goal.request.pose.pose.position.x) == ("odom", 2)
    robot.x_m = 1.8
    rig.spin(0.5)
    nav2.end(goal.succeed)
    assert result_of(mission).message.startswith("arrived at X 1.8 m")

    mission, goal = rig.send_goal(choice="go_to x_m=4 y_m=0"), nav2.next_goal()
    nav2.end(goal.abort, error_code=208)
    assert result_of(mission).error_reason == "Navigation failed: there is no valid path (Nav2 error 208)"

    mission, goal = rig.send_goal(choice="go_to x_m=4 y_m=0"), nav2.next_goal()
    mission.cancel_goal_async()
    ending = mission.get_result_async()
    rig.until(lambda: goal.is_cancel_requested)
    rig.spin(rig.config.safety.command_timeout_s + 1)
    assert not ending.done()  # The robot stands, but the goal has no final status.
    nav2.end(goal.canceled)
    assert rig.result(ending).result.outcome == "aborted"

    rig.send_goal(choice="go_to x_m=4 y_m=0")
    goal = nav2.next_goal()
    rig.freeze(supervisor)
    rig.until(lambda: goal.is_cancel_requested)
    nav2.end(goal.canceled)
