"""What the report says first, for the endings that are easy to tell wrongly."""

from curiosity_bt.review.report.headline import headline_of
from curiosity_bt.review.report.texts import Texts
from curiosity_bt.tracing.decisions import outline_of
from curiosity_bt.tracing.grouping import lines_of
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.tracing.story import tell
from support.missions import Flight, do, faults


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
