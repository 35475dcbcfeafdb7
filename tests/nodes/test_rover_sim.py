import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Empty

from curiosity_bt.nodes.common.clock import seconds
from curiosity_bt.nodes.common.frames import decode
from support.puppet import Puppet


def test_it_speaks_as_the_demo_does_and_like_it_enforces_nothing(rig):
    odometry = rig.record(Odometry, "/model/curiosity_mars_rover/odometry")
    joints, clock = rig.record(JointState, "/joint_states"), rig.record(Clock, "/clock")
    frames = [rig.record(CompressedImage, "/image_raw/compressed"), rig.record(Image, "/image_raw", 1)]
    velocity = rig.node.create_publisher(Twist, "/cmd_vel", 1)
    wheels = rig.node.create_publisher(Float64MultiArray, "/wheel_velocity_controller/commands", 1)
    rig.start("rover_sim")

    rig.until(lambda: odometry and joints and clock and all(frames))
    assert (odometry[0].header.frame_id, odometry[0].child_frame_id) == ("/odom", "/base_footprint")
    assert [decode(each[0]).shape for each in frames] == [(800, 800, 3)] * 2

    for publisher, zero in ((velocity, Twist()), (wheels, Float64MultiArray(data=[0.0] * 6))):
        rig.until(publisher.get_subscription_count)
        rig.call("/move_forward", Empty)
        rig.until_moving()
        publisher.publish(zero)
        rig.until_still()
    angles = dict(zip(joints[-1].name, joints[-1].position, strict=True))
    assert angles["mast_p_joint"] == 0
    assert angles["middle_wheel_R_joint"] == pytest.approx(-1.5 * angles["front_wheel_L_joint"]) != 0


def test_it_refuses_to_start_where_a_rover_answers(rig):
    Puppet(rig)
    rig.configure(ros={"discovery_s": 5})

    second = rig.start("rover_sim")

    assert rig.status_of(second) == 2
    assert "A rover already answers to /move_forward" in second.output and "rover:=curiosity" in second.output


def test_on_simulated_time_it_follows_a_clock_that_is_there(rig):
    clock, now = rig.node.create_publisher(Clock, "/clock", 1), Clock()
    now.clock.sec = 5000

    def advance():
        now.clock.sec += 1
        clock.publish(now)

    rig.node.create_timer(0.1, advance)
    joints = rig.record(JointState, "/joint_states")

    rig.start("rover_sim", use_sim_time=True)

    rig.until(lambda: joints and 5000 < seconds(joints[-1].header.stamp) <= now.clock.sec)
