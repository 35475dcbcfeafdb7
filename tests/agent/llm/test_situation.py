"""What the model is told of the rover and of its own earlier steps."""

import re

from support.command import cli
from support.missions import Flight
from support.model_server import DONE, GIVE_UP, choose


def last_told(server, *replies, **options):
    Flight(server=server.play(*replies, GIVE_UP), **options).fly()
    return server.requests[-1]["messages"][1]["content"]


def test_every_score_of_a_sweep_and_the_cameras_bearing(server):
    told = last_told(server, choose("look_around"), scenario="sweep_only", sets=["light_model.peak=0.5"])
    assert len(re.findall(r"-?\d+: 0\.\d\d", told)) >= 9
    assert "mast deployed, camera at 30 deg" in told


def test_equal_scores_have_no_best(server):
    told = last_told(server, choose("look_around"))
    assert "best" not in told and re.search(r"0\.00 at X 0\.0, Y 0\.0, in all \d+ directions", told)


def test_where_a_turn_ended_and_how_much_of_the_radius_is_left(server):
    told = last_told(
        server, choose("close_mast"), choose("turn", direction="left", angle_deg=90), choose("report_status")
    )
    assert re.search(r"ended at X 3\.7 m, Y 3\.7 m, heading 9[01] deg", told)
    assert re.search(r"X 3\.7\d m, Y 3\.7\d m, heading 9[01] deg, last score", told)
    assert re.search(r"34\.\d m of the radius", told)


def test_steps_that_fall_out_of_memory_keep_their_titles(server):
    replies = [choose("drive", distance_m=2), *[choose("capture")] * 3]
    assert "Older steps: drive(distance_m=2) (failed); capture x2\n" in last_told(
        server, *replies, sets=["agent.memory=1"]
    )


def test_in_the_console_it_knows_where_the_rover_first_stood_and_where_earlier_goals_ended(server):
    env = {"OPENAI_BASE_URL": server.play(DONE).url}
    cli("console", "--set", "sim.start_x_m=-2", stdin=":run relocate distance_m=1\nCome back\n", env=env)
    told = server.requests[0]["messages"][1]["content"]
    assert "first stood at X -2.0 m, Y 0.0 m" in told and re.search(r"done, ended at X -(1\.0|0\.9) m", told)
