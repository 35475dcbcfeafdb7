"""The console's session with a running supervisor."""

import contextlib
import json
import shlex
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rclpy.action import ActionClient
from std_msgs.msg import String
from std_srvs.srv import Empty, Trigger
from unique_identifier_msgs.msg import UUID

from curiosity_bt.action import Mission
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.operator.steering import Steer, Steering
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.missions.session import MissionRequest
from curiosity_bt.nodes.clients.client_node import ClientNode, launch_command
from curiosity_bt.nodes.clients.external import DecisionSender
from curiosity_bt.nodes.common.agreement import CLIENT, REBUILD, Agreement, Settings
from curiosity_bt.nodes.common.inbox import Inbox, latched, reliable
from curiosity_bt.nodes.common.namespace import in_namespace
from curiosity_bt.nodes.common.velocity import VelocityPublisher
from curiosity_bt.nodes.supervisor.broadcast import TRACE_DEPTH, sendable
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.srv import Approve
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Approval, Observation, Start
from curiosity_bt.tracing.reader import parse_event
from curiosity_bt.tracing.writer import Sink
from curiosity_bt.trees.approval import Approver, Proposal

_POLL_S = 0.025
_LOST = "The supervisor no longer answers. The adapter stops any drive of its."


class RosSession:
    """A `Session` whose missions run in the supervisor node.

    Raises `InputError` if there is none, or if a setting that the user gave is not in force in the nodes.
    """

    def __init__(self, config: Config, folder: Path | None = None) -> None:
        self._config = config = in_namespace(config)
        self._catalogue = load_catalogue(config)
        self._client = client = ClientNode("console", config)
        node, topics = client.node, config.topics
        self._missions = ActionClient(node, Mission, topics.mission)
        self._abort = node.create_client(Trigger, topics.abort)
        self._approve = node.create_client(Approve, topics.approve)
        self._stop = node.create_client(Empty, topics.move_stop)
        self._velocity = VelocityPublisher(node, config) if config.robot.kind.takes_velocity else None
        self._adapter_stop = node.create_client(Trigger, topics.of_adapter("move_stop"))
        self._status = node.create_client(Trigger, topics.of_adapter("get_status"))
        self._switches = {
            name: node.create_client(Trigger, getattr(topics, name)) for name in ("pause", "resume")
        }
        self._switched: Any = None  # The answer to the last pause or resume.
        self._hints = node.create_publisher(String, topics.hint, reliable(10))
        self._external = DecisionSender(node, topics)
        self._events = Inbox.on(node, String, topics.trace_events, latched(TRACE_DEPTH))
        self._agreement = Agreement(node, config, Settings.of(CLIENT, config, folder))
        try:
            if not client.wait_for(self._missions.server_is_ready):
                raise InputError(
                    f"No supervisor answers on {topics.mission} in {client.domain}. "
                    f"Start one: {launch_command(config)}"
                )
            self._check_settings()
        except InputError:
            self.close()
            raise

    def run(
        self,
        request: MissionRequest,
        *,
        sink: Sink,
        approver: Approver,
        interrupted: Callable[[], bool],
        steering: Steering = tuple,
    ) -> str | None:
        goal_id = uuid.uuid4()
        handle = self._send(request, goal_id)
        relay = _Relay(self._events, goal_id.hex, self._after_its_picture(sink) if request.planner else sink)
        outcome, cancel, cancelled_s = handle.get_result_async(), None, 0.0
        asked: int | None = None
        try:
            while not self._client.wait_for(outcome.done, _POLL_S):
                if request.planner:
                    self._external.send(request.planner, goal_id.hex)
                relay.pass_on()
                asked = self._consult(approver, relay.proposal, asked)
                if cancel is None and interrupted():
                    cancel, cancelled_s = handle.cancel_goal_async(), time.monotonic()
                for steer in steering():
                    self._steer(steer)
                is_deaf = (
                    cancel and not cancel.done() and time.monotonic() - cancelled_s > self._client.patience_s
                )
                if is_deaf or not self._missions.server_is_ready():
                    raise InputError(_LOST)
        except BaseException:  # Nobody would be watching the mission any more.
            self._client.wait_for(handle.cancel_goal_async().done, 1.0)
            raise
        finally:
            approver.cancel()
        result = outcome.result().result
        if not result.folder:
            raise InputError(result.message)
        self._client.wait_for(relay.pass_on)
        return str(result.folder)

    def stop(self) -> str:
        if (answer := self._client.call(self._abort, Trigger.Request())) is not None:
            return str(answer.message)
        if (
            self._velocity is not None
            and self._client.call(self._adapter_stop, Trigger.Request()) is not None
        ):
            return "The supervisor does not answer, so the stop went to the adapter."
        if self._velocity is not None and self._velocity.is_heard:
            self._velocity.send()
            return "The supervisor does not answer, so a zero velocity went straight to the robot."
        if self._client.call(self._stop, Empty.Request()) is not None:
            return "The supervisor does not answer, so the stop went straight to the rover."
        raise InputError("Neither the supervisor nor the rover answers. NO STOP WAS DELIVERED.")

    def state(self) -> Mapping[str, Any] | None:
        is_there = self._client.wait_for(self._status.service_is_ready, self._config.ros.lease_s)
        answer = self._client.call(self._status, Trigger.Request()) if is_there else None
        return None if answer is None else dict(json.loads(answer.message))

    def picture(self, name: str) -> bytes | None:
        return self._external.pictures.get(name)

    def close(self) -> None:
        self._missions.destroy()
        self._client.close()

    def _check_settings(self) -> None:
        if not self._client.wait_for(lambda: not self._agreement.unheard("supervisor")):
            unheard = " or the ".join(self._agreement.unheard("supervisor"))
            raise InputError(f"No settings come from the {unheard}, so yours may not be in force. {REBUILD}")
        if objection := self._agreement.objection():
            raise InputError(f"{objection}.")

    def _send(self, request: MissionRequest, goal_id: uuid.UUID) -> Any:
        texts = {"goal": request.goal, "kind": request.kind, "choice": request.choice, "plan": request.plan}
        if request.choice == "":
            raise InputError(f"Name a subtree: {', '.join(self._catalogue.offered)}.")
        if request.plan == "":  # On ROS that would mean no plan, and so the survey.
            raise InputError("The plan is empty.")
        goal = Mission.Goal(**{name: sendable(text or "") for name, text in texts.items()})
        if not self._client.wait_for(self._missions.server_is_ready):
            raise InputError(_LOST)
        self._check_settings()  # The nodes may have been restarted.
        goal.external = request.planner is not None
        goal.require = list(map(sendable, request.require))
        sent = self._missions.send_goal_async(goal, goal_uuid=UUID(uuid=list(goal_id.bytes)))
        if not self._client.wait_for(sent.done):  # Perhaps only the reply was lost, and the mission runs.
            raise InputError(f"The supervisor did not confirm the goal. {self.stop()}")
        if not sent.result().accepted:
            raise InputError("A mission is running already. :stop ends it.")
        return sent.result()

    def _steer(self, steer: Steer) -> None:
        """It waits for no answer, so that a stop can follow at once. The Trace shows what was done."""
        if steer.kind == "hint":
            self._hints.publish(String(data=sendable(steer.text)))
        elif self._switches[steer.kind].service_is_ready():
            if self._switched is not None:  # They are two services, so one call could overtake the other.
                self._client.wait_for(self._switched.done, self._config.ros.lease_s)
            self._switched = self._switches[steer.kind].call_async(Trigger.Request())
        else:  # An operator who asks for a pause must not watch the rover drive on.
            raise InputError(
                f"{self._switches[steer.kind].srv_name} does not answer, so the mission is aborted."
            )

    def _after_its_picture(self, sink: Sink) -> Sink:
        """A picture comes on another topic than the event that names it."""

        def pass_on(event: Event) -> None:
            if event.kind == "OBSERVE" and (name := Observation.of(event).image):
                self._client.wait_for(lambda: self._external.has(name), self._config.ros.lease_s)
            sink(event)

        return pass_on

    def _consult(self, approver: Approver, proposal: Event | None, asked: int | None) -> int | None:
        """Puts an open proposal to the operator, and sends the ruling. Returns the decision asked about."""
        if proposal is None:
            approver.cancel()  # Another operator may have ruled on it.
            return asked
        decision, choice = proposal.decision or 0, Observation.of(proposal).proposal
        if decision != asked:
            shown = {"prediction": choice["prediction"], "checks": choice["checks"]}
            plan = parse_plan(choice["plan"])
            approver.ask(Proposal(decision=decision, plan=plan, catalogue=self._catalogue, **shown))
        if ruling := approver.poll(proposal.tick):
            request = Approve.Request(line=sendable(_line_of(ruling)), decision=decision)
            if self._client.call(self._approve, request) is None:
                raise InputError(_LOST)
        return decision


class _Relay:
    """Picks one mission's events from the topic, which also holds those of earlier ones."""

    def __init__(self, events: Inbox, goal_id: str, sink: Sink) -> None:
        self._events, self._goal_id, self._sink = events, goal_id, sink
        self._is_ours = self._is_over = False
        self.proposal: Event | None = None
        """The event that asks for approval, until there is a ruling."""

    def pass_on(self) -> bool:
        """Returns whether the SUMMARY has been passed on."""
        for message in self._events.oldest_first():
            with contextlib.suppress(ValueError):
                self._take(parse_event(message.data))
        return self._is_over

    def _take(self, event: Event) -> None:
        if event.kind == "START":
            self._is_ours = Start.of(event).goal_id == self._goal_id
        if not self._is_ours:
            return
        observed = Observation.of(event) if event.kind == "OBSERVE" else Observation()
        if observed.proposal:
            self.proposal = event
        elif observed.approval or event.kind == "RESULT":
            self.proposal = None
        self._is_over = event.kind == "SUMMARY"
        self._sink(event)


def _line_of(ruling: Approval) -> str:
    if ruling.verdict == "edit":
        return shlex.join(["edit", *(f"{name}={value}" for name, value in ruling.params.items())])
    return f"{ruling.verdict} {ruling.reason}"
