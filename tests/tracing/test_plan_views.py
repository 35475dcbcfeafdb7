from dataclasses import replace
from pathlib import Path

from curiosity_bt.tracing.audit import audit
from support.in_process import run_command
from support.looping_plan import looping_run


def test_the_story_gives_the_plans_text_and_each_steps_line_and_round():
    looping_run(Path("run"))
    said = run_command("show", "run")
    assert "choice:      #1 plan\n" in said and "plan:        4              drive(1)\n" in said
    assert "step:        line 4, round 2: drive(distance_m=1)\n" in said
    assert "rehearsal:   1." in said and "does not hold: travelled_m is 1.5" in said


def test_a_command_belongs_to_the_step_that_runs_also_after_one_has_failed():
    def strays(run):
        return [each.message for each in audit(run).breaches if each.check == "command_without_decision"]

    run = looping_run(Path("whole"))
    first, _, last = (event for event in run.events if event.kind == "OBSERVE" and "step" in event.data)
    assert strays(run) == []
    for step, name in ((first, "move_forward"), (last, "mast_open")):
        events = [event for event in run.events if event is not step]
        assert strays(replace(run, events=events)) == [f"{name} belongs to no running step"]
