"""Plans on ROS, from the parameter and from the action."""

import threading
import time
from pathlib import Path

from visualization_msgs.msg import Marker, MarkerArray

from curiosity_bt.missions.rehearsal import Twin
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.ros import STOWED

PLAN = """\
mark("岩")
try:
    with only_while(battery > 0.99):
        for _ in range(9):
            drive(0.6)
except:
    mark("low")
"""


def test_a_plan_is_rehearsed_drawn_and_run_and_its_marks_last(rig, monkeypatch):
    (file := rig.folder / "plan.txt").write_text(PLAN)
    ridge = {"尾根": {"x_m": 9, "y_m": 1, "aliases": ["ridge"]}}
    rig.configure(sim=STOWED, places=ridge, robot={"signals": {"battery": {"max_age_s": 300}}})
    scenes = rig.record(MarkerArray, "/visualization_marker_array")
    rig.host("visualizer", use_sim_time=True)
    everything = ("capture", "adapter", "supervisor")
    rig.start_all(hosted=everything, goal="", plan=str(file), out=str(rig.folder / "run"))

    def shown(name):
        return [each for each in scenes[-1].markers if each.ns == name and each.action == Marker.ADD]

    rig.until((rig.folder / "run/report.html").exists)
    run = read_run(rig.folder / "run")
    predicted = next(event.data["rehearsal"] for event in run.events if "rehearsal" in event.data)
    assert run.outcome == "done" and audit(run).ok and 1 <= run.summary.data["state"]["x"] < 3
    rig.until(lambda: len(shown("places")) == 8)
    assert {each.text for each in shown("places")} == {"", "start", "(0.0, 0.0)", "low", "ridge"}
    assert [[each.x, each.y] for each in shown("predicted")[0].points] == predicted["path"]

    later = rig.fly(plan='if not at("岩", within_m=0.5):\n    mark("here")\nreport_status()')
    assert later.outcome == "done" and '"name":"here"' in Path(
        later.folder, "trace.jsonl"
    ).read_text().replace(" ", "")

    began, ended = threading.Event(), threading.Event()

    def rehearse_without_end(_twin, is_cancelled):
        began.set()
        while not is_cancelled():
            time.sleep(0.01)
        ended.set()

    monkeypatch.setattr(Twin, "rehearse", rehearse_without_end)
    handle = rig.send_goal(plan="drive(1)\ndrive(1)")
    rig.until(began.is_set)
    assert rig.call("/supervisor/abort").success
    assert rig.outcome(handle).outcome == "aborted"
    rig.until(ended.is_set)
