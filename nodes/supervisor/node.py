"""The supervisor node: ticks the tree, and takes missions from its parameters and its action."""

import functools
import importlib
import math
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from std_srvs.srv import Trigger

from curiosity_bt.action import Mission as MissionAction
from curiosity_bt.agent.external import ExternalPlanner
from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.registry import planner_name
from curiosity_bt.common.errors import InputError
from curiosity_bt.common.text import read_text
from curiosity_bt.missions.mission import Mission
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.missions.runner import ABORTED, MissionRunner
from curiosity_bt.missions.session import MissionRequest, Series
from curiosity_bt.nodes.common.agreement import Agreement
from curiosity_bt.nodes.common.inbox import reliable
from curiosity_bt.nodes.common.program import Program
from curiosity_bt.nodes.common.scoring import with_true_scorer
from curiosity_bt.nodes.supervisor.adapter_link import NO_ADAPTER
from curiosity_bt.nodes.supervisor.approval import ServiceApprover
from curiosity_bt.nodes.supervisor.broadcast import Broadcast
from curiosity_bt.nodes.supervisor.external_link import PLANNER_IS_GONE, ExternalLink
from curiosity_bt.nodes.supervisor.rover import RosRover
from curiosity_bt.nodes.supervisor.served_mission import ServedMission
from curiosity_bt.nodes.supervisor.steering import SteeringServer
from curiosity_bt.nodes.supervisor.viewer import BlackboardSink, make_tree
from curiosity_bt.nodes.supervisor.waiting import Wait
from curiosity_bt.review.report import write_report
from curiosity_bt.rover.reason import Reason
from curiosity_bt.safety.pilot import NO_STANDSTILL
from curiosity_bt.tracing.folder import RunFolder, new_folder
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.tracing.text import printable
from curiosity_bt.tracing.writer import Sink

_SHUT_DOWN = Reason("aborted", "The supervisor was told to shut down")


class SupervisorNode(Program):
    def __init__(self, node: Node) -> None:
        super().__init__(node)
        config, topics = self.config, self.config.topics
        goal = self.parameter("goal", "", "The first mission's goal. Empty is the survey, and none waits")
        require = self.parameter("require", "", "The first mission's checks, between semicolons")
        plan = self.parameter("plan", "", "A file with a plan, which the first mission runs with no planner")
        planner = self.parameter("planner", "auto", "auto, llm, baseline, random, or FILE.py:Class")
        seed = self.parameter("seed", 0, "The planner's seed")
        out = self.parameter("out", "", "The first run folder, which also holds the later ones")
        approve = self.parameter("approve", False, "Whether a subtree that drives waits for the operator")
        if (require.strip() or plan) and goal.strip().lower() == "none":
            raise InputError("require and plan need a first mission, but goal is none. Leave one out.")
        self._out = Path(out).expanduser().absolute() if out else None
        self._endpoint = Endpoint.from_environment().hiding(config.llm)
        load_catalogue(config)
        if planner_name(planner, self._endpoint) == "llm":
            self._endpoint.check()
            importlib.import_module("curiosity_bt.agent.llm.planner")  # Now, as it would hold up ticks later.
        self._series = Series(
            source=self.source, config=config, planner=planner, endpoint=self._endpoint, seed=seed
        )
        first = MissionRequest(
            goal=goal,
            require=(require,) if require.strip() else (),
            plan=read_text(Path(plan).expanduser()) if plan else None,
        )
        self._served = self._first = None if goal.strip().lower() == "none" else ServedMission()
        if self._served is not None:
            self._prepare(self._served, first)
        self._reporting: list[ServedMission] = []
        self._reporter = ThreadPoolExecutor(max_workers=1)
        self._wait: Wait | None = Wait(config.ros.startup_timeout_s)
        self._has_been_ready = self._leaving = False
        self._closes_s = math.inf
        self._obstructed: Mission | None = None  # The last that was told of an obstacle.
        self._handles = 0  # Action goals that have no result yet.
        self.leave_within_s = config.safety.stop_deadline_s + 2

        self._rover = RosRover(node, config)
        self._agreement = Agreement(node, config, self.announce("supervisor"))
        approver = ServiceApprover(node, topics.approve, scrub=self._endpoint.scrub) if approve else None
        self._runner = MissionRunner(
            self._rover, config, approver=approver, make_tree=functools.partial(make_tree, node)
        )
        self._sinks: list[Sink] = [
            Broadcast(node, topics.trace_events),
            BlackboardSink(self._runner.tree.root),
        ]
        node.create_service(Trigger, topics.abort, self._serve_abort)
        SteeringServer(node, topics, self._runner, abort=lambda: self._abort(ABORTED))
        self._external = ExternalLink(node, config, scrub=self._endpoint.scrub)
        self._action = ActionServer(
            node,
            MissionAction,
            topics.mission,
            self._execute,
            goal_callback=self._consider,
            handle_accepted_callback=self._accept,
            cancel_callback=self._cancel,
            callback_group=ReentrantCallbackGroup(),
            feedback_pub_qos_profile=reliable(100),
        )
        self._ticks = self.every(1 / config.tree.rate_hz, self._tick)

    def begin_to_leave(self) -> None:
        self._leaving = True
        self._abort(_SHUT_DOWN)
        # A slow simulator may take longer to show a standstill than `ros2 launch` waits.
        self._closes_s = time.monotonic() + self.config.safety.stop_deadline_s
        self._left_s = time.monotonic()

    def may_leave(self) -> bool:
        pilot = self._runner.pilot
        if self._served or self._reporting or self._handles:
            self._left_s = time.monotonic()
        is_still = not pilot.stopping or pilot.state.paused or self._rover.joints() is None
        return is_still and time.monotonic() - self._left_s > 0.2  # For the last stop and result to go out.

    def close(self) -> None:
        pilot = self._runner.pilot
        if pilot.stopping and pilot.wheels_turning:
            self.log.error(str(NO_STANDSTILL))
        self._runner.close_at_once(_SHUT_DOWN)  # A run is open only if the ticks have broken down.
        if self._served is not None and self._served.mission is not None:
            self._report(self._served)
        self._reporter.shutdown()
        self._rover.close()
        self._action.destroy()

    def exit_status(self) -> int:
        """Unless the node itself has failed, that of the mission that it was started with."""
        if self.status is not None or self._first is None:
            return super().exit_status()
        return self._first.exit_status if self._first.result.done() else 1

    def _tick(self) -> None:
        rover, runner = self._rover, self._runner
        rover.before_tick()
        if self._wait is not None and not self._leaving:
            self._await_rover(self._wait)
        mission = runner.mission
        # A step may fail on stale state, and end its mission, before the cause of that is known.
        is_open = mission and (not mission.ending or mission.ending.outcome == "failed")
        if mission and is_open and mission is not self._obstructed and (reason := self._obstacle()):
            self._obstructed = mission
            mission.fail(reason, outside=True)
        if mission and not mission.ending and not self._external.listen(mission):
            runner.abort(PLANNER_IS_GONE)
        if time.monotonic() > self._closes_s:
            runner.close_at_once(_SHUT_DOWN)
        runner.tick()
        if mission:
            self._external.show_picture(mission)
        rover.after_tick(runner.pilot.state, driving=runner.pilot.driving)
        if (
            self._served is not None
            and self._served.mission is not None
            and self._served.mission.summary is not None
        ):
            self._report(self._served)
        if self._reporting and self._reporting[0].report and self._reporting[0].report.done():
            self._hand_over(self._reporting.pop(0))
        self._set_pace()

    def _set_pace(self) -> None:
        pilot = self._runner.pilot
        is_busy = self._served or self._reporting or self._leaving or pilot.stopping or pilot.wheels_turning
        self.pace(self._ticks, 1 / self.config.tree.rate_hz, is_idle=not is_busy)

    def _obstacle(self) -> Reason | None:
        """Why no mission can go on. A node may be restarted with other settings while one runs."""
        if self._rover.adapter.silent_s > self.config.safety.state_wait_s:
            return NO_ADAPTER
        objection = self._agreement.objection("supervisor", "adapter", "capture")
        return Reason("settings_differ", objection) if objection else self._rover.conflict

    def _await_rover(self, wait: Wait) -> None:
        served = self._served
        if objection := self._agreement.objection() or self._rover.wrong_frame:
            self._wait = None
            self._drop(f"{objection}.", status=2 if served and not served.handle else None)
            return
        unheard = [f"the settings of the {name}" for name in self._agreement.unheard("adapter", "capture")]
        if missing := self._rover.missing() or unheard:
            if wait.is_over:
                self._wait = None
                self._drop(wait.last_word(missing), status=None if self._has_been_ready else 1)
            elif news := wait.news(missing):
                self.log.info(news)
                if served is not None:
                    served.tell("WAITING", news)
            return
        self._wait = None
        if not self._has_been_ready:
            self._has_been_ready = True
            self.log.info(f"The rover is ready. The pose comes from {self._rover.pose_source}.")
        if served is None:
            self._say_idle()
            return
        try:
            self._start(served)
        except InputError as error:
            self._drop(str(error), status=None if served.handle else 2)

    def _prepare(self, served: ServedMission, request: MissionRequest, **details: str) -> None:
        """Checks the request at once. Whether the rover has an arm is known only when the mission starts."""
        served.make_spec = lambda has_arm: self._series.spec_for(
            request, has_arm=has_arm, rover="ros", **details
        )
        served.make_spec(True)

    def _start(self, served: ServedMission) -> None:
        assert served.make_spec is not None
        if lacks_the_arm := "arm" in self.config.robot.fitted and not self._rover.has_arm:
            self.log.info("The arm's services or joints are not there, so missions go without it.", once=True)
        self._series.config = with_true_scorer(self.node, self.config)
        spec = served.make_spec(not lacks_the_arm)
        try:
            served.folder = new_folder(self._out, parent=Path("runs", self.config.robot.namespace)).absolute()
        except InputError:
            if self._out is None:
                raise
            served.folder = new_folder(None, parent=self._out)
        served.mission = self._runner.start(spec, RunFolder(served.folder), [*self._sinks, served.follow])

    def _drop(self, reason: str, *, status: int | None = None) -> None:
        """Gives up a goal that has not started."""
        reason = self._endpoint.scrub(reason)
        self.log.error(printable(reason))
        if self._served is not None:
            self._served.end_unstarted(reason)
        self._served, self.status = None, status

    def _report(self, served: ServedMission) -> None:
        assert served.mission is not None and served.folder is not None
        folder = served.folder
        self._served, self._series.carryover = None, served.mission.carryover
        self._runner.pilot.hand_back()
        served.report = self._reporter.submit(lambda: write_report(read_run(folder)))
        self._reporting.append(served)

    def _hand_over(self, served: ServedMission) -> None:
        assert served.report is not None
        if failure := served.mission and served.mission.trace.damage:
            self.log.error(printable(failure))
        if error := served.report.exception():
            self.log.error(printable(f"No report was written in {served.folder}: {error}"))
        else:
            self.log.info(printable(f"{'report':<11} {served.report.result()}"))
        served.end()
        if self._served is None and not self._leaving:
            self._say_idle()

    def _say_idle(self) -> None:
        option = f" --namespace {namespace}" if (namespace := self.config.robot.namespace) else ""
        self.log.info(
            f"Waiting for a goal on {self.config.topics.mission}: try `curiosity-bt console --ros{option}`."
        )

    def _abort(self, reason: Reason) -> bool:
        """Sends a stop at once. Returns whether that ends a goal."""
        was_running = self._runner.abort(reason)
        if self._served is None or self._served.mission is not None:
            return was_running
        self._served.end_unstarted(reason, outcome="aborted")
        self._served = None
        if self._has_been_ready:
            self._wait = None
        return True

    def _serve_abort(self, _request: Any, response: Any) -> Any:
        aborted = self._abort(ABORTED)
        response.success = True
        response.message = (
            "Sent a stop, and aborted the mission." if aborted else "Sent a stop. No mission ran."
        )
        return response

    def _consider(self, _goal: Any) -> Any:
        if self._served is None and not self._leaving:
            return GoalResponse.ACCEPT
        self.log.warning("A goal was refused: a mission is running already.")
        return GoalResponse.REJECT

    def _accept(self, handle: Any) -> None:
        goal, served = handle.request, ServedMission(handle=handle)
        self._served = served
        self._handles += 1
        self._set_pace()
        handle.execute(functools.partial(self._execute, served=served))
        try:
            if goal.choice and goal.require:
                raise InputError("A choice takes no checks. Give require with a goal, or alone.")
            if goal.plan and (goal.choice or goal.external):
                raise InputError("A plan takes the place of a choice, and of any planner. Give one of them.")
            choice = self._endpoint.scrub(goal.choice)
            request = (
                MissionRequest.of_choice(choice)
                if choice
                else MissionRequest(
                    goal=goal.goal,
                    kind=goal.kind or None,
                    require=tuple(goal.require),
                    plan=self._endpoint.scrub(goal.plan) or None,
                    planner=ExternalPlanner() if goal.external else None,
                )
            )
            self._prepare(served, request, goal_id=bytes(handle.goal_id.uuid).hex())
        except InputError as error:
            self._drop(str(error))
        else:
            self._wait = self._wait or Wait(self.config.ros.startup_timeout_s)

    def _cancel(self, handle: Any) -> Any:
        if self._served is not None and self._served.handle is handle:
            self._abort(ABORTED)
        return CancelResponse.ACCEPT

    async def _execute(self, handle: Any, *, served: ServedMission) -> Any:
        result = await served.result
        if result.outcome == "aborted" and handle.is_cancel_requested:
            handle.canceled()
        elif result.ok:
            handle.succeed()
        else:
            handle.abort()
        self._handles -= 1
        return result


PROGRAM = SupervisorNode
