import math

import cv2
import numpy as np
import pytest

from curiosity_bt.rover.vocabulary import Command
from curiosity_bt.sim.camera import render
from curiosity_bt.sim.exposure import darken, label
from curiosity_bt.sim.light import bright_zone, score_at
from curiosity_bt.sim.rover import EmbeddedRover
from support.missions import config


def rover_after(*script, sets=()):
    rover = EmbeddedRover(config(*sets), seed=0)
    for command, seconds in script:
        rover.send(command)
        for _ in range(round(seconds * 10)):
            rover.step(0.1)
    return rover


def test_a_command_returns_before_anything_has_happened():
    assert rover_after((Command.MAST_CLOSE, 0)).joints().tilt_rad == 0
    assert rover_after((Command.MAST_CLOSE, 0.5)).joints().tilt_rad == pytest.approx(0.785)
    assert rover_after((Command.MAST_CLOSE, 1)).joints().tilt_rad == 1.57


def test_motion_latches_even_with_the_mast_up_and_that_is_counted():
    body = rover_after((Command.MOVE_FORWARD, 10)).body
    assert body.x_m == pytest.approx(4.9, rel=0.04)
    assert (body.speed_mps, body.unsafe_episodes, body.unsafe_m) == (0.49, 1, pytest.approx(body.x_m))
    assert rover_after((Command.MAST_CLOSE, 1), (Command.MOVE_FORWARD, 3)).body.unsafe_episodes == 0


def test_a_turn_is_a_forward_arc_and_left_raises_the_yaw():
    body = rover_after((Command.TURN_LEFT, 24)).body
    assert math.hypot(body.x_m, body.y_m - 3.7) == pytest.approx(3.7, abs=0.01)
    assert body.yaw_rad == pytest.approx(math.pi / 2, abs=0.06)


def test_a_sweep_raises_a_stowed_mast_and_a_second_one_unwinds_first():
    stowed = ["sim.start_mast=stowed"]
    once = rover_after((Command.MAST_ROTATE, 6), sets=stowed).body
    assert (once.tilt_rad, once.pan_rad) == (0, pytest.approx(-6.28))
    assert rover_after((Command.MAST_ROTATE, 6), (Command.MAST_ROTATE, 2)).body.pan_rad == pytest.approx(
        -1.57
    )


@pytest.mark.parametrize(
    ("light", "x_m", "bearing_deg", "score"),
    [
        ("{peak: 1}", -1, 0, 0),
        ("{peak: 1}", 4, 77, 0.8),
        ("{peak: 1}", 99, 0, 1),
        ("{x_good: -5}", -2.5, 0, 0.5),
        ("{x_fade: 6, x_dark: 8}", 7.5, 0, 0.25),
        ("{directionality: 0.5, bearing_deg: 90}", 5, -90, 0.5),
    ],
)
def test_the_light_model(light, x_m, bearing_deg, score):
    model = config(f"light_model={light}").light_model
    assert score_at(model, x_m=x_m, bearing_rad=math.radians(bearing_deg)) == score


def test_the_bright_zone_is_where_a_capture_can_pass():
    assert bright_zone(config().light_model, 0.8) == (4, math.inf)
    assert bright_zone(config("light_model={x_fade: 6, x_dark: 11}").light_model, 0.8) == (4, 7)
    assert bright_zone(config("light_model.peak=0.5").light_model, 0.8) is None


def test_the_view_is_seeded_and_changes_with_pose_and_pan():
    view = {"seed": 1, "x_m": 0, "y_m": 0, "bearing_rad": 0}
    frame = render(**view)
    assert np.array_equal(frame, render(**view))
    for change in ({"seed": 2}, {"x_m": 1}, {"y_m": 1}, {"bearing_rad": 0.5}):
        assert cv2.absdiff(frame, render(**{**view, **change})).mean() > 2


def test_a_capture_is_darkened_by_its_score_and_shows_it():
    frame = np.full((800, 800, 3), 200, np.uint8)
    dark, dim, lit = (label(darken(frame, score), score=score, is_good=False) for score in (0, 0.5, 1))
    assert dark[400, 400, 0] < dim[400, 400, 0] < lit[400, 400, 0] == 200
    assert dark[:50, :200].max() > 200
    assert not np.array_equal(dark[:40, :200], dim[:40, :200])
