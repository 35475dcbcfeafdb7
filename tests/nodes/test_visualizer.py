import json

import pytest
import yaml
from ament_index_python.packages import get_package_share_directory
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from curiosity_bt.nodes.common.inbox import latched
from curiosity_bt.nodes.visualizer.markers import Scene
from curiosity_bt.nodes.visualizer.panel import Panel, japanese_font
from curiosity_bt.nodes.visualizer.recent_lines import Entry
from support.missions import config
from support.puppet import Puppet, jpeg_frame

MALFORMED = ["", "{", "[]", "null", '{"kind": "RESULT"}', "[" * 5000, '{"seq": NaN}']


def event(kind, message, **fields):
    always = {"seq": 1, "ts": 0, "tick": 1, "actor": "tree", "decision": 2}
    return json.dumps({**always, "kind": kind, "message": message, **fields})


def test_it_draws_the_scene_and_both_panels_whatever_else_is_on_the_topics(rig):
    rover = Puppet(rig)
    scenes = rig.record(MarkerArray, "/visualization_marker_array")
    panels = {name: rig.record(Image, f"/visualizer/{name}", latched()) for name in ("capture", "trace")}
    trace = rig.node.create_publisher(String, "/trace/events", 20)
    captures = rig.node.create_publisher(CompressedImage, "/capture/image_raw/compressed", 1)
    visualizer = rig.start("visualizer")

    def shown():
        return {each.ns: each for each in scenes[-1].markers if each.action == Marker.ADD} if scenes else {}

    rig.until(lambda: "rover" in shown() and panels["trace"] and trace.get_subscription_count())
    rig.until(captures.get_subscription_count)
    assert set(shown()) == {"bright_zone", "bright_zone_label", "rover", "footprint"}
    rover.x_m = 3.0
    captures.publish(CompressedImage(data=b"no picture"))
    rig.hears(visualizer, "Skipped a capture")
    captures.publish(jpeg_frame())
    result = event("RESULT", "too dark", tool_name="capture", ok=True, score=0.6)
    for line in (*MALFORMED, event("HYPOTHESIZE", "暗いのは場所のせいだ"), result):
        trace.publish(String(data=line))

    rig.until(lambda: {"path", "trace"} <= set(shown()) and "RESULT" in shown()["trace"].text)
    assert shown()["trace"].text.splitlines() == [
        "#2 HYPOTHESIZE (see the Trace panel)",
        "#2 RESULT capture ok score 0.60: too dark",
    ]
    assert shown()["rover"].pose.position.x == 3.0 and [point.x for point in shown()["path"].points] == [0, 3]
    assert len({(marker.ns, marker.id) for marker in scenes[-1].markers}) == len(scenes[-1].markers)
    assert (shown()["footprint"].pose.position.x, shown()["footprint"].scale.x) == (3.0, 3.8)
    rig.until(lambda: panels["capture"] and panels["trace"][-1].data != panels["trace"][0].data)
    assert (panels["capture"][-1].width, panels["capture"][-1].height) == (320, 240)


@pytest.mark.parametrize(
    ("sets", "span"),
    [
        ((), (4, 19)),
        (("light_model.x_good=-5",), (-19, -4)),
        (("light_model.x_fade=6", "light_model.x_dark=11"), (4, 7)),
    ],
)
def test_the_bright_zone_is_where_a_capture_can_pass(sets, span):
    zone = Scene(config(*sets)).zone[0]

    middle_m, half_m = zone.pose.position.x, zone.scale.x / 2
    assert (middle_m - half_m, middle_m + half_m) == pytest.approx(span)


def test_marker_text_is_one_short_ascii_line():
    entry = Entry("#1 HYPOTHESIZE", "It’s dark — café → " + "very " * 50, None)

    assert entry.ascii.startswith("#1 HYPOTHESIZE It's dark - cafe -> very") and len(entry.ascii) <= 80


def test_a_world_with_no_bright_place_says_so():
    zone, label = Scene(config("light_model.peak=0.5")).zone

    assert (zone.action, label.text) == (Marker.DELETE, "No place scores 0.8")


@pytest.mark.skipif(japanese_font() is None, reason="needs a font with Japanese, such as fonts-noto-cjk")
def test_the_panel_draws_japanese_letters_and_not_boxes():
    panel = Panel(japanese_font())

    dark, bright = (panel.draw([Entry("#1 HYPOTHESIZE", letter, None)]).tobytes() for letter in "暗明")

    assert dark != bright


def test_with_no_font_the_panel_still_draws():
    panel = Panel(None)

    assert panel.draw([Entry("#1 RESULT", "暗い " + "x" * 400, False)]).tobytes() != panel.draw([]).tobytes()


def test_the_rviz_preset_shows_what_the_visualizer_publishes():
    with open(f"{get_package_share_directory('curiosity_bt')}/config/bt_demo.rviz") as file:
        preset = yaml.safe_load(file)["Visualization Manager"]
    topics = config().topics

    shown = {display["Topic"]["Value"] for display in preset["Displays"] if "Topic" in display}

    assert shown == {topics.markers, topics.capture_panel, topics.trace_panel}
    assert preset["Global Options"]["Fixed Frame"] == topics.world_frame
