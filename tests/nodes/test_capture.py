import array
import re
import time

import cv2
import numpy as np
import pytest
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage

from curiosity_bt.nodes.capture import node as capture
from curiosity_bt.nodes.common.frames import CORRUPT, decode
from curiosity_bt.nodes.common.inbox import latched, reliable, sensor
from curiosity_bt.srv import CaptureAndScore
from support.puppet import STOWED_RAD, Puppet, jpeg_frame, raw_frame


def shoot(rig):
    return rig.call("/capture_and_score", CaptureAndScore)


@pytest.mark.parametrize("qos", [reliable(), sensor()], ids=["reliable", "best effort"])
def test_compressed_and_raw_frames_are_scored_darkened_and_published(rig, qos):
    rover = Puppet(rig, camera_qos=qos)
    pictures = rig.record(CompressedImage, "/capture/image_raw/compressed", latched(4))
    rig.host("capture")
    red = {
        "compressed": jpeg_frame(bgr=(0, 0, 200)),
        "raw": raw_frame(rgb=(200, 0, 0), size=(160, 120), padding=8),
    }

    for rover.frame, rover.x_m, score in ((red["compressed"], 2.5, 0.5), (red["raw"], 4.0, 0.8)):
        asked = rig.node.get_clock().now().to_msg()
        answer = shoot(rig)

        assert (answer.ok, answer.score, answer.is_good, answer.error_reason) == (
            True,
            score,
            score >= 0.8,
            "",
        )
        assert (answer.stamp.sec, answer.stamp.nanosec) > (asked.sec, asked.nanosec)
        assert answer.image_topic == "/capture/image_raw/compressed"
        rig.until(lambda stamp=answer.stamp: pictures and pictures[-1].header.stamp == stamp)
        corner = cv2.imdecode(np.frombuffer(pictures[-1].data, np.uint8), cv2.IMREAD_COLOR)[-1, -1]
        assert corner.tolist() == pytest.approx([0, 0, 200 * (0.12 + 0.88 * score)], abs=6)


def test_each_failure_has_its_reason_and_the_node_goes_on(rig):
    rig.configure(ros={"frame_wait_s": 1})
    rover = Puppet(rig)
    rig.host("capture")

    def fails_with(reason):
        # The first answer may still be about the step before.
        rig.until(lambda: (answer := shoot(rig)).error_reason == reason and not answer.ok)

    fails_with(capture.NO_FRAME)
    rover.frame, rover.frame_age_s = jpeg_frame(), 60
    rig.until(lambda: re.match(r"The camera is stamped 6.\.. s in the past.*chrony", shoot(rig).error_reason))
    stopped_s = time.time()
    rover.frame_age_s, rover.time_s = 0, lambda: stopped_s
    fails_with(capture.OLD_FRAMES)
    rover.time_s, rover.has_pose = time.time, False
    fails_with(capture.NO_POSE)
    rover.has_pose, rover.tilt_rad = True, STOWED_RAD
    fails_with("Mast is closed")
    rover.tilt_rad, rover.frame = 0.0, CompressedImage(format="jpeg", data=array.array("B", b"no picture"))
    fails_with(CORRUPT)
    rover.frame = jpeg_frame()
    rig.until(lambda: shoot(rig).ok)


def test_a_request_outlives_a_reset_of_the_simulators_clock(rig):
    rover = Puppet(rig)
    clock = rig.node.create_publisher(Clock, "/clock", 1)
    epoch_s = time.time() - 1000
    rover.time_s = lambda: time.time() - epoch_s
    rig.node.create_timer(0.05, lambda: clock.publish(Clock(clock=Time(seconds=rover.time_s()).to_msg())))
    rover.frame = jpeg_frame()
    rig.host("capture", use_sim_time=True)
    rig.until(lambda: shoot(rig).ok)
    rover.frame = None
    rig.spin(0.5)
    answer = rig.client("/capture_and_score").call_async(CaptureAndScore.Request())
    rig.spin(0.5)

    epoch_s, rover.frame = time.time(), jpeg_frame()

    assert rig.result(answer).ok and answer.result().stamp.sec < 1000


def changed(frame, **fields):
    for name, value in fields.items():
        setattr(frame, name, value)
    return frame


@pytest.mark.parametrize(
    "frame",
    [
        CompressedImage(),
        changed(jpeg_frame(), data=jpeg_frame().data[:-200]),
        changed(raw_frame(), height=241),
        changed(raw_frame(), width=321),
        changed(raw_frame(), height=0, data=array.array("B")),
    ],
    ids=["empty", "cut short", "too few rows", "rows too short", "no rows"],
)
def test_a_broken_frame_is_corrupt(frame):
    with pytest.raises(ValueError, match=CORRUPT):
        decode(frame)


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("yuv422_yuy2", [[81, 90, 81, 240] * 2] * 4),
        ("yuv422", [[90, 81, 240, 81] * 2] * 4),
        ("nv12", [[81] * 4] * 4 + [[90, 240] * 2] * 2),
        ("nv21", [[81] * 4] * 4 + [[240, 90] * 2] * 2),
        ("bayer_rggb8", [[255, 0] * 2, [0] * 4] * 2),
        ("bayer_grbg8", [[0, 255] * 2, [0] * 4] * 2),
        ("bayer_gbrg8", [[0] * 4, [255, 0] * 2] * 2),
        ("bayer_bggr16", [[0] * 8, [0, 0, 9, 255] * 2] * 2),
        ("rgb16", [[9, 255, 99, 0, 99, 0] * 4] * 4),
        ("8UC3", [[0, 0, 255] * 4] * 4),
    ],
)
def test_red_is_red_in_what_camera_drivers_send(encoding, rows):
    data = array.array("B", [byte for row in rows for byte in (*row, 7, 7)])

    picture = decode(changed(raw_frame(size=(4, 4)), encoding=encoding, step=len(rows[0]) + 2, data=data))

    assert picture.shape == (4, 4, 3) and abs(picture.astype(int) - (0, 0, 255)).max() <= 2


def test_an_unknown_encoding_is_named():
    with pytest.raises(ValueError, match="'16UC1', not one of rgb8"):
        decode(changed(raw_frame(), encoding="16UC1"))
