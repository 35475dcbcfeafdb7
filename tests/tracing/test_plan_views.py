from pathlib import Path

from curiosity_bt.tracing.audit import audit
from support.in_process import run_command
from support.plan_trace import looping_run


def test_the_story_gives_the_plans_text_and_each_steps_line_and_round():
    looping_run(Path("run"))
    said = run_command("show", "run")
    assert "choice:      #1 plan\n" in said and "plan:        4              drive(1)\n" in said
    assert "step:        line 4, round 2: drive(distance_m=1)\n" in said
    assert "result:      line 2: battery > 0.3 no longer holds\n" in said


def test_a_command_belongs_to_the_step_that_runs_also_after_one_has_failed():
    def strays(run):
        return [each.message for each in audit(run).breaches if each.check == "command_without_decision"]

    assert strays(looping_run(Path("whole"))) == []
    for index, name in ((2, "move_forward"), (11, "mast_open")):
        run = looping_run(Path(name), lambda lines, index=index: lines.pop(index))
        assert strays(run) == [f"{name} belongs to no running step"]
