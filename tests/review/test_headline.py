"""What the report says first, for the endings that are easy to tell wrongly."""

from pathlib import Path

import pytest

from curiosity_bt.missions.session import MissionRequest
from curiosity_bt.review.report.headline import headline_of
from curiosity_bt.review.report.texts import Texts
from curiosity_bt.tracing.decisions import outline_of
from curiosity_bt.tracing.grouping import lines_of
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.tracing.story import tell
from support.in_process import run_command
from support.missions import Flight, do, faults
from support.served import served


def account(run):
    return " ".join(Texts("en").plain(each.key, **each.values) for each in headline_of(run).account)


def test_wheels_that_cannot_be_read_give_the_cause_one_warning_and_a_repeated_stop(tmp_path):
    sets = ["sim.start_mast=stowed", faults({"kind": "stale_joints", "at_s": 2})]
    Flight(do("drive", distance_m=5), sets=sets, out="run").fly()
    run = read_run(tmp_path / "run")
    assert account(run).startswith("Rover state is stale. Standstill was not confirmed")
    assert account(run).count("may still be moving") == 1
    repeated = [told.text for line in lines_of(run.events) for told in tell(line) if told.label == "repeated"]
    assert repeated and all("could not be read" in text for text in repeated)


def test_a_question_is_answered_by_the_measured_status(tmp_path):
    Flight(
        do("report_status"),
        goal="Report the rover's current status",
        sets=["agent.max_decisions=1"],
        out="run",
    ).fly()
    run = read_run(tmp_path / "run")
    assert run.outcome == "answered" and not headline_of(run).claim
    assert account(run).endswith("The mast is up. It may not drive in this state.")


def test_a_claim_beside_its_fork_is_not_called_done(tmp_path):
    Flight(do("finish", outcome="done", answer="I am there."), out="run").fly()
    assert outline_of(read_run(tmp_path / "run")).outcome == "unchecked"


@pytest.mark.parametrize(
    ("fault", "choice", "error"),
    [("camera_dropout", "capture", "No frame"), ("mast_jam_up", "close_mast", "jammed")],
)
@pytest.mark.parametrize("most", [2, 9])
def test_a_spent_budget_or_an_excuse_is_followed_by_the_measured_error(fault, choice, error, most):
    choices = (do(choice), do("drive", distance_m=1), do("finish", outcome="give_up", answer="Too dark."))
    sets = [faults({"kind": fault, "at_s": 0}), f"agent.max_decisions={most}"]
    Flight(*choices, sets=sets, out="run").fly()
    assert error in account(read_run("run")).partition("The last error was: ")[2]
    assert "result:      done" not in run_command("show", "run")


def test_the_operators_own_plan_is_no_claim():
    Flight(plan="close_mast()", out="run").fly()
    assert account(read_run("run")).startswith("The operator\u2019s plan ran to its end. No check was set.")


def test_the_operators_single_choice_tells_its_result():
    with served() as page:
        page.desk.start(MissionRequest.of_choice("close_mast"))
        page.idle()
    run = read_run(next(Path("runs").iterdir()))
    assert account(run).startswith("The operator ran close_mast: mast stowed.") and not headline_of(run).claim


def test_a_run_is_cut_off_only_once_its_writer_is_gone():
    flight = Flight(do("relocate", distance_m=5), out="run")
    flight.step_until(lambda: flight.rover.body.x_m > 0.2)
    assert "still running" in run_command("review", "run") and "still running" in account(read_run("run"))
    assert 'id="verdict"' not in Path("run/report.html").read_text()
    flight.mission.trace.close()
    assert "was cut off" in run_command("review", "run") and "was cut off" in account(read_run("run"))


def test_a_replay_says_what_was_changed():
    Flight(do("capture"), out="run").fly()
    run_command("replay", "run", "--set", "quality.score_threshold=0.5", "--out", "again")
    assert "quality.score_threshold: 0.8 → 0.5" in run_command("show", "again")
    assert "<code>quality.score_threshold</code>: 0.8 → <b>0.5</b>" in Path("again/report.html").read_text()
