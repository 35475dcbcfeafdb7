"""The supervisor's end of the adapter, against an adapter that the test plays."""

import time

import pytest
from std_msgs.msg import String
from std_srvs.srv import Trigger

from curiosity_bt.nodes.supervisor.adapter_link import AdapterLink
from curiosity_bt.rover.vocabulary import DEMO_COMMANDS, Command, Instant, Reply

REFUSAL = "Need to close mast"


class Line:
    """The link's time is the test's own, so that a second's grace does not depend on the machine."""

    def __init__(self, rig):
        self.rig, self.now, self.calls, self.replies = rig, Instant(0.0, time.monotonic()), [], []
        self.refusals, self.reason = 0, REFUSAL
        for command in DEMO_COMMANDS:
            rig.node.create_service(
                Trigger, f"/adapter/{command.value}", lambda *_, it=command: self._serve(it)
            )
        heartbeat = rig.node.create_publisher(String, "/adapter/heartbeat", 1)
        rig.node.create_timer(0.05, lambda: heartbeat.publish(String(data='{"has_rover": true}')))
        self.leases = rig.record(String, "/supervisor/lease")
        self.link = AdapterLink(rig.add_node("supervisor"), rig.config)
        self.until(self.link.is_ready)

    def _serve(self, command):
        self.calls.append(command)
        refused = command is not Command.MOVE_STOP and len(self.calls) <= self.refusals
        return Trigger.Response(success=not refused, message=self.reason if refused else "")

    def until(self, holds):
        def look():
            self.link.update(self.now)
            self.replies += self.link.take_replies()
            return holds()

        self.rig.until(look)

    def pass_time(self, *, rover_s, wall_s):
        self.now = Instant(self.now.rover_s + rover_s, self.now.wall_s + wall_s)


@pytest.fixture
def line(rig):
    return Line(rig)


def test_an_adapter_that_measures_a_moment_later_causes_no_refusal(line):
    line.refusals = 2

    line.link.send(Command.MOVE_FORWARD, line.now)
    line.until(lambda: line.replies)

    assert line.replies == [Reply(Command.MOVE_FORWARD)] and len(line.calls) == 3


def test_a_refusal_that_lasts_is_passed_on(line):
    line.refusals = 10**6

    line.link.send(Command.MOVE_FORWARD, line.now)
    line.until(lambda: len(line.calls) > 1)
    line.pass_time(rover_s=1.1, wall_s=1.1)
    line.until(lambda: line.replies)

    assert line.replies == [Reply(Command.MOVE_FORWARD, REFUSAL)]


def test_a_doubted_stop_is_waited_out_in_rover_time_and_no_longer(rig):
    rig.configure(ros={"lease_s": 60}, safety={"command_timeout_s": 2, "reply_timeout_s": 1})
    line = Line(rig)
    line.refusals, line.reason = 10**6, "Need to stop rover"

    line.link.send(Command.MAST_OPEN, line.now)
    for _ in range(10):  # A simulator at a fifth of real time.
        line.pass_time(rover_s=0.19, wall_s=0.95)
        offers = len(line.calls)
        line.until(lambda offers=offers: len(line.calls) > offers + 1 or line.replies)
    assert not line.replies
    line.pass_time(rover_s=1.2, wall_s=1.5)
    line.until(lambda: line.replies)

    assert line.replies == [Reply(Command.MAST_OPEN, "Need to stop rover")]


def test_a_refused_drive_is_not_offered_again_after_a_stop_and_its_lease_is_given_back(line):
    line.refusals = 10**6

    line.link.send(Command.MOVE_FORWARD, line.now)
    line.until(lambda: line.leases)
    line.link.send(Command.MOVE_STOP, line.now)
    line.until(lambda: len(line.replies) == 2 and len(line.leases) == 2)

    assert not any(reply.error_reason for reply in line.replies)
    assert [bool(lease.data) for lease in line.leases] == [True, False]
