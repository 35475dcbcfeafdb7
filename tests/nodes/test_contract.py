"""What the tree may rely on in any `Rover`. The same steps run on the embedded one and over ROS."""

import itertools
import time

import pytest
from rclpy.parameter import Parameter

from curiosity_bt.nodes.supervisor.rover import RosRover
from curiosity_bt.rover.vocabulary import Command, Mast, Reply
from curiosity_bt.safety.pilot import Pilot
from curiosity_bt.sim.rover import EmbeddedRover
from support.missions import config
from support.ros import PATIENCE_S, Rig


class Driver:
    """Ticks a pilot on a rover, as the supervisor would."""

    def __init__(self, rover, settings, pass_time):
        self.rover, self.settings, self._pass_time = rover, settings, pass_time
        self.pilot = Pilot(rover, settings)

    def until(self, holds):
        deadline_s = time.monotonic() + PATIENCE_S
        while not (result := holds()):
            assert time.monotonic() < deadline_s, "it never happened"
            self.pilot.settle()
            self._pass_time(self.pilot)
            self.pilot.sense()
        return result

    def put_mast(self, command, mast):
        if not self.settings.robot.has_mast:
            return
        assert self.pilot.move_part(command) is None
        self.until(lambda: self.pilot.state.mast is mast and not self.pilot.state.told_to_rise)

    def drive_until(self, command, holds):
        self.put_mast(Command.MAST_CLOSE, Mast.STOWED)
        assert self.until(lambda: self.pilot.drive(command, self) or holds(self.pilot.state)) is True
        self.pilot.halt()
        self.until(lambda: not self.pilot.stopping)
        assert self.pilot.rejection is None


@pytest.fixture(
    scope="module", params=itertools.product(["embedded", "ros"], ["curiosity", "diff_drive"]), ids="-".join
)
def driver(request, tmp_path_factory):
    where, profile = request.param
    if where == "embedded":
        rover = EmbeddedRover(settings := config(f"robot.profile={profile}"), seed=0)
        yield Driver(rover, settings, lambda _: rover.step(0.1))
        return
    with Rig(tmp_path_factory.mktemp("contract")) as rig:
        rig.configure(robot={"profile": profile})
        rig.start_all(without=["supervisor"])
        node = rig.add_node("driver", parameter_overrides=[Parameter("use_sim_time", value=True)])
        rover = RosRover(node, rig.config)

        def pass_time(pilot):
            rover.after_tick(pilot.state, driving=pilot.driving)
            rig.spin(0.05)
            rover.before_tick()

        driver = Driver(rover, rig.config, pass_time)
        driver.until(lambda: not rover.missing() and not driver.pilot.state.stale)
        yield driver


pytestmark = pytest.mark.xdist_group("contract")


def test_readings_are_renewed_and_stamped_on_the_rovers_clocks(driver):
    rover = driver.rover
    first = rover.pose().received

    driver.until(lambda: rover.pose().received.rover_s > first.rover_s)

    now = rover.now()
    for reading in (rover.pose(), rover.joints()):
        assert reading.received.rover_s <= now.rover_s and reading.received.wall_s <= now.wall_s


def test_a_command_is_answered_once(driver):
    replies, take = [], driver.rover.take_replies

    def take_and_keep():
        taken = take()
        replies.extend(taken)
        return taken

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(driver.rover, "take_replies", take_and_keep)
        driver.drive_until(Command.MOVE_FORWARD, lambda _: Reply(Command.MOVE_FORWARD) in replies)
        later_s = driver.rover.now().rover_s + 2
        driver.until(lambda: driver.rover.now().rover_s > later_s)

    assert [reply for reply in replies if reply.command is Command.MOVE_FORWARD] == [
        Reply(Command.MOVE_FORWARD)
    ]


def test_it_sweeps_once_round_or_reverses_and_refuses_the_other(driver):
    if not driver.settings.robot.has_mast:
        start_m = driver.pilot.state.x_m
        driver.drive_until(Command.MOVE_BACKWARD, lambda state: state.x_m < start_m - 0.1)
        assert driver.pilot.move_part(Command.MAST_ROTATE) == "This robot cannot do that"
        return
    assert driver.pilot.drive(Command.MOVE_BACKWARD, driver) == "This robot cannot do that"
    driver.put_mast(Command.MAST_OPEN, Mast.DEPLOYED)

    assert driver.pilot.move_part(Command.MAST_ROTATE) is None

    driver.until(lambda: driver.pilot.state.pan_rad == pytest.approx(-6.28))


def test_a_drive_goes_on_until_it_is_stopped(driver):
    start_m = driver.pilot.state.x_m

    driver.drive_until(Command.MOVE_FORWARD, lambda state: state.x_m > start_m + 1 and state.speed_mps > 0.19)

    assert driver.rover.joints().wheel_speed_mps == 0


@pytest.mark.parametrize(("command", "sign"), [(Command.TURN_LEFT, 1), (Command.TURN_RIGHT, -1)])
def test_left_increases_the_yaw(driver, command, sign):
    start_rad = driver.pilot.state.yaw_rad

    driver.drive_until(command, lambda state: abs(state.yaw_rad - start_rad) > 0.1)

    assert (driver.pilot.state.yaw_rad - start_rad) * sign > 0.1


def test_a_capture_is_scored_by_x_and_handed_over_once(driver):
    rover = driver.rover
    driver.put_mast(Command.MAST_OPEN, Mast.DEPLOYED)
    assert rover.take_capture() is None

    rover.request_capture()
    shot = driver.until(rover.take_capture)

    assert shot.ok and shot.score == pytest.approx(min(rover.pose().x_m / 5, 1), abs=0.001)
    assert shot.is_good == (shot.score >= 0.8)
    assert shot.image_topic == driver.settings.topics.capture_image
    assert shot.jpeg().startswith(b"\xff\xd8")
    assert rover.take_capture() is None
