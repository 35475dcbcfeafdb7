import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pydantic
import pytest

from curiosity_bt import api
from curiosity_bt.common.version import VERSION
from support.command import cli
from support.missions import ROOT, Flight, do
from support.model_server import choose

HEAD = "import py_trees\nfrom curiosity_bt.api import *\n"


def fly_own(nodes, *assignments, goal=None):
    source = f"A = Subtree(name='mine', description='', moves=True, build=lambda: {nodes})"
    Path("mine.py").write_text(HEAD + source)
    modules = f"agent.modules=[{Path('mine.py').resolve()}]"
    return Flight(do("mine"), goal=goal, sets=[modules, *assignments]).fly()


def test_a_mission_from_python():
    seen = []
    run = api.run_mission(settings={"light_model.x_min": -50}, out="run", on_event=seen.append)
    assert (run.outcome, run.totals["decisions"], run.image) == ("success", 1, Path("run/captures/001.jpg"))
    assert [event.seq for event in seen] == [event.seq for event in api.read_run("run").events]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"settings": {"agent.passes": 9}}, "passes"),
        ({"settings": ["agent.passes=2"]}, "settings must be a mapping"),
        ({"goal": 5}, "goal must be a valid string"),
        ({"seed": 1.5}, "seed must be a valid integer"),
        ({"planner": int}, "planner must be a name, 'FILE.py:Class', or a Planner"),
        ({"require": [{"x_m": 1}]}, "require must be a check such as"),
        ({"plan": "stop()\nfly()"}, "line 2"),
        ({"plan": Path("my.plan")}, "the text of a plan"),
        ({"plan": "stop()", "planner": "random"}, "asks no planner"),
        ({"on_event": []}, "on_event must be callable"),
        ({"senario": "behind"}, "Did you mean 'scenario'"),
    ],
)
@pytest.mark.parametrize("function", [api.run_mission, api.start_mission])
def test_bad_input_raises_before_anything_runs(function, given, cause):
    with pytest.raises(api.InputError, match=cause):
        function(**given)
    assert not Path("runs").exists()


def test_a_plan_from_python():
    run = api.run_mission(plan="close_mast()\ndrive(2)", require="at x_m=2 y_m=0")
    assert (run.outcome, run.start.data["planner"]) == ("success", "operator")


@pytest.mark.parametrize(
    ("decision", "ending"),
    [
        ({"plan": "go_to('rock')"}, "Every check holds"),
        ({"subtree": "close_mast", "then": [("go_to", {"place": "rock"})]}, "Every check holds"),
        ({"plan": ["stop()"]}, "plan must be text"),
        ({"plan": "stop()", "subtree": "stop"}, "takes no subtree"),
        ({"subtree": "stop", "then": "stop"}, "must be a list"),
        ({"subtree": "stop", "then": ["stop"]}, "name and a dict"),
        ({}, "needs a plan"),
    ],
)
def test_an_own_planner_knows_the_places_and_may_write_a_plan(decision, ending):
    class Mine(api.Planner):
        is_instant = True

        def decide(self, briefing):
            assert dict(briefing.places)["rock"].x_m == 2
            return api.Decision(**decision)

    settings = {"places": {"rock": {"x_m": 2, "y_m": 0}}}
    assert (
        ending in api.run_mission(require="at x_m=2 y_m=0", planner=Mine, settings=settings).summary.message
    )


def test_an_own_subtree_replaces_the_built_in_of_its_name():
    Path("mine.py").write_text(
        f"{HEAD}A = Subtree(name='capture', description='', moves=True, build=CloseMast)"
    )
    run = api.run_mission(plan="capture()", settings={"agent.modules": [Path("mine.py").resolve()]})
    assert run.summary.data["state"]["mast"] == "stowed"


def test_a_validation_error_of_the_users_own_is_passed_on():
    with pytest.raises(pydantic.ValidationError):
        api.run_mission(on_event=lambda _: pydantic.TypeAdapter(int).validate_python("x"))


def test_every_public_name_is_documented():
    page = (ROOT / "docs/python.md").read_text()
    assert [name for name in api.__all__ if f"`{name}" not in page] == []


def test_the_example_subtree_is_offered_chosen_and_run(server):
    server.play(choose("turn_and_look", direction="left", angle_deg=90))
    flight = Flight(server=server, folder=ROOT / "examples", sets=["light_model.x_good=3"]).fly()
    request = server.requests[0]
    assert "- turn_and_look(direction: left or right" in request["messages"][0]["content"]
    assert "turn_and_look" in str(request["response_format"])
    assert (flight.commands, flight.outcome) == (["mast_close", "turn_left", "mast_open"], "success")
    assert "turn_and_look" in cli("console", "--config", ROOT / "examples", stdin=":help").stdout


def test_the_interlock_holds_for_an_own_subtree():
    flight = fly_own("[OpenMast(), Drive(distance_m=1)]")
    assert (flight.errors[0], flight.commands) == ("Need to close mast", [])


def test_an_own_subtree_that_never_ends_times_out():
    flight = fly_own("py_trees.behaviours.Running('Idle')", "tree.subtree_timeout_s=5")
    assert "tree.subtree_timeout_s" in flight.errors[0]
    assert flight.outcome == "gave_up"


def test_a_survey_ends_at_the_first_passing_capture_of_an_own_subtree():
    nodes = "[CaptureAndScore(), CloseMast(), Drive(distance_m=9)]"
    flight = fly_own(nodes, "sim.start_x_m=5", goal="Survey the ground texture")
    assert (flight.outcome, flight.errors, flight.rover.body.x_m) == ("success", [None], 5)


def test_a_node_that_raises_when_it_is_stopped_still_leaves_a_still_rover_and_a_summary():
    broken = "type('Broken', (Drive,), {'terminate': lambda *_: 1 / 0})(distance_m=1)"
    flight = fly_own(broken, "sim.start_mast=stowed")
    assert (flight.outcome, flight.settle()) == ("failed", True)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("A = Subtree(name='a', description='', moves=False, build=OpenMast)", "moves=False"),
        ("A, B = (Subtree(name='a', description='', moves=True, build=Stop) for _ in 'ab')", "Two subtrees"),
        ("A = Subtree(name='A b', description='', moves=True, build=OpenMast)", "names take only"),
        ("A = Subtree(name='a', description='', moves=True, build=lambda: 3)", "must return a behaviour"),
        ("A = Subtree(name='a', description='', moves=True, build=Stop, travel_m=lambda far: 1)", "far"),
        ("A = Subtree(name='a', description='', moves=True, build=Stop, cost=float('nan'))", "cost must"),
        ("raise SystemExit(0)", "SystemExit"),
        ("A = 1", "declares no Subtree"),
        ("A = (", "SyntaxError"),
    ],
)
def test_a_bad_module_is_named_at_the_start(source, cause):
    Path("mine.py").write_text(HEAD + source)
    with pytest.raises(api.InputError, match=cause):
        api.run_mission(settings={"agent.modules": [Path("mine.py").resolve()]})


def test_the_three_versions_agree():
    assert f'version = "{VERSION}"' in (ROOT / "pyproject.toml").read_text()
    assert ElementTree.parse(ROOT / "package.xml").findtext("version") == VERSION


def test_the_wheel_runs_the_survey_from_any_folder_and_holds_no_private_file():
    skipped = shutil.ignore_patterns(".*", "runs", "build", "install", "log", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, "source", ignore=skipped)
    Path("source/config/llm.yaml").write_text("llm: {model: private}")
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", "site", "./source"]
    subprocess.run(install, check=True, capture_output=True)
    assert not Path("site/curiosity_bt/config/llm.yaml").exists()
    # With -S, the editable install's hook is not loaded, so only the wheel can provide the package.
    libraries = Path(pytest.__file__).parents[1]
    command = [sys.executable, "-S", "site/bin/curiosity-bt", "run", "--scenario", "default", "--out", "run"]
    subprocess.run(command, env={"PYTHONPATH": f"site:{libraries}"}, check=True, capture_output=True)
    assert api.read_run("run").outcome == "success"
    assert Path("run/report.html").is_file()
