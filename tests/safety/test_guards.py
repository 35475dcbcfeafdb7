import pytest

from curiosity_bt.rover.vocabulary import Command, Instant, Joints, Mast, Pose, Reply, RoverState
from curiosity_bt.safety.guards import Guards
from curiosity_bt.safety.monitor import Monitor
from curiosity_bt.tracing.text import score_text
from support.missions import config

STOWED = RoverState(mast=Mast.STOWED, stale=False, silent=False)
UP = STOWED._replace(mast=Mast.DEPLOYED)


@pytest.mark.parametrize(
    ("asked", "state", "reason"),
    [
        (Command.MOVE_FORWARD, STOWED, None),
        (Command.MOVE_FORWARD, UP, "Need to close mast"),
        (Command.TURN_LEFT, STOWED._replace(mast=Mast.MOVING), "Need to close mast"),
        (Command.TURN_RIGHT, STOWED._replace(told_to_rise=True), "Need to close mast"),
        (Command.MAST_OPEN, STOWED, None),
        (Command.MAST_OPEN, STOWED._replace(moving=True), "Need to stop rover"),
        (Command.MAST_ROTATE, UP._replace(told_to_move=True), "Need to stop rover"),
        (Command.MAST_ROTATE, STOWED, "Mast is closed"),
        ("capture", STOWED, "Mast is closed"),
        ("capture", UP, None),
        (Command.MAST_CLOSE, UP._replace(stale=True), "Rover state is stale"),
        ("status", RoverState(), "Rover state is stale"),
        (Command.MOVE_STOP, RoverState(moving=True), None),
    ],
)
def test_the_rule_gives_the_exact_reason(asked, state, reason):
    assert Guards().refusal(asked, state) == reason


def read(monitor, at_s, *, speed=0.0, tilt=1.57, taken_s=None):
    taken = Instant(*[at_s if taken_s is None else taken_s] * 2)
    return monitor.update(Pose(0, 0, 0, taken), Joints(tilt, 0, speed, taken), Instant(at_s, at_s))


@pytest.fixture
def monitor():
    monitor = Monitor(config())
    read(monitor, 0)
    return monitor


def test_a_jolt_is_not_motion_but_lasting_speed_is(monitor):
    speeds = [0.1, 0, 0.1, 0.1, 0.1, 0.1, 0, 0, 0.1, 0, 0, 0, 0]
    moving = [read(monitor, (index + 1) / 9, speed=speed).moving for index, speed in enumerate(speeds)]
    assert moving == [False] * 4 + [True] * 7 + [False] * 2


def test_a_rise_is_in_flight_until_it_is_measured(monitor):
    monitor.in_flight.sent(Command.MAST_OPEN, Instant(0, 0))
    monitor.in_flight.answered(Reply(Command.MAST_OPEN), Instant(0, 0))
    assert read(monitor, 0.1).told_to_rise
    assert not read(monitor, 1.1, tilt=0).told_to_rise


def test_an_unanswered_command_stays_in_flight_longer_than_an_answered_one(monitor):
    monitor.in_flight.sent(Command.MAST_OPEN, Instant(0, 0))
    assert read(monitor, 29).told_to_rise
    assert not read(monitor, 31).told_to_rise


def test_only_a_fresh_reading_shows_that_a_drive_is_over(monitor):
    monitor.in_flight.sent(Command.MOVE_FORWARD, Instant(0, 0))
    read(monitor, 0.1)
    monitor.in_flight.sent(Command.MOVE_STOP, Instant(0.1, 0.1))
    monitor.in_flight.answered(Reply(Command.MOVE_STOP, sent_s=0.1), Instant(0.2, 0.2))
    assert read(monitor, 40, taken_s=0.1).told_to_move
    assert not read(monitor, 41).told_to_move


def test_missing_old_and_senseless_readings_are_never_safe(monitor):
    assert monitor.update(None, None, Instant(0, 0)).stale
    assert read(monitor, 3, taken_s=1).mast is Mast.UNKNOWN
    assert read(monitor, 4, tilt=float("nan")).mast is not Mast.STOWED


def test_a_score_just_short_of_the_threshold_does_not_look_like_a_pass():
    assert (score_text(0.7999), score_text(0.8), score_text(0.29)) == ("0.79", "0.80", "0.29")
