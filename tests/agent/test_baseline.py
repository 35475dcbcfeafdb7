import pytest

from support.missions import ROOT, Flight, do

SCENARIOS = [
    "default",
    "already_bright",
    "sweep_only",
    "narrow_band",
    "far_ahead",
    "behind",
    "mast_stowed",
    "no_light",
    "never_passes",
]


def choices(flight):
    return [event.message for event in flight.of("DECIDE")]


def test_the_baseline_looks_before_it_drives():
    assert choices(Flight().fly()) == ["capture", "look_around", "relocate(distance_m=5)"]


@pytest.mark.parametrize("catalogue", ["standard", "primitive"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_baseline_solves_each_scenario_from_feedback(scenario, catalogue):
    for seed in (0, 1):
        flight = Flight(scenario=scenario, seed=seed, sets=[f"agent.catalogue={catalogue}"]).fly()
        assert flight.outcome == ("gave_up" if scenario in ("no_light", "never_passes") else "success")
        assert not any(flight.errors)


@pytest.mark.parametrize(
    "light", ["{x_good: -5}", "{x_min: -6, x_good: -14}", "{x_min: 1, x_good: 4, x_fade: 4, x_dark: 6}"]
)
def test_the_baseline_solves_worlds_that_are_not_shipped(light):
    assert Flight(sets=[f"light_model={light}"]).fly().outcome == "success"


def test_the_same_feedback_gives_the_same_choices_whatever_lies_ahead():
    assert choices(Flight(scenario="far_ahead").fly())[:4] == choices(Flight(scenario="no_light").fly())[:4]


def test_the_random_planner_is_seeded():
    one, again, other = (choices(Flight(planner="random", seed=seed).fly()) for seed in (3, 3, 4))
    assert one == again != other


def test_the_baseline_stops_a_rover_that_was_left_rolling():
    flight = Flight(sets=["sim.start_mast=stowed", "sim.start_rolling=true"]).fly()
    assert (choices(flight)[0], flight.outcome) == ("stop", "success")


def test_with_no_sweep_it_turns_towards_the_light_even_after_it_has_turned_round():
    sets = ["agent.catalogue=primitive", "light_model.bearing_deg=110"]
    assert Flight(scenario="sweep_only", sets=sets).fly().outcome == "success"


def test_a_light_to_the_side_is_found_by_turning_and_not_by_driving_on():
    turn = do("turn", direction="left", angle_deg=90)
    flight = Flight(
        do("close_mast"),
        turn,
        do("relocate", distance_m=5.5),
        goal="Survey the ground texture",
        scenario="light_aside",
    )
    assert flight.fly().outcome == "success"
    ahead = Flight(*[do("relocate", distance_m=2)] * 5, scenario="light_aside").fly()
    assert 0 < ahead.mission.trace.totals.best_score < 0.5


def test_where_all_is_dark_it_finds_the_light_behind():
    flight = Flight(scenario="dark_behind").fly()
    assert flight.of("RESULT")[0].score == 0 and flight.outcome == "success" and flight.rover.body.x_m < 0


def test_the_last_decision_goes_to_a_picture_in_a_new_direction_and_not_to_giving_up():
    flight = Flight(scenario="sweep_only", seed=47, sets=["agent.catalogue=primitive"]).fly()
    assert (flight.outcome, len(choices(flight))) == ("success", 20)


@pytest.mark.parametrize(
    "require",
    [
        ["pictures of=露頭", "at place=ridge", "heading deg=180"],
        ["pictures of=outcrop min_score=0.8", "at place=ridge"],
        ["at place=lander", "heading deg=90"],
        ["pictures count=2 of=lander apart_s=9"],
        ['ends at(3, 0) and mast == "deployed"', 'sometime arm == "open"'],
        ['sometime at("outcrop")', "never at(7, -4.5, within_m=1)"],
        ["visits x_m=2 y_m=0 min=2"],
        ["lasts min_s=30 max_s=32", "turned min_deg=30"],
    ],
    ids=str,
)
def test_it_meets_checks_of_places_pictures_and_amounts(require):
    assert Flight(require=require, folder=ROOT / "examples/site", ticks=False).fly().outcome == "success"


@pytest.mark.parametrize(
    ("zone", "outcome"),
    [
        ("keep_out: {x_m: 5, y_m: 0, radius_m: 1.5}", "success"),
        ("keep_in: {x_m: 0, y_m: 0, radius_m: 3}", "gave_up"),
    ],
)
def test_its_search_for_light_goes_round_a_zone_and_repeats_no_barred_step(zone, outcome):
    sets = ["robot.profile=diff_drive", f"guards={{zone: {{{zone}}}}}"]
    flight = Flight(require=["pictures min_score=0.8"], sets=sets, ticks=False).fly()
    assert flight.outcome == outcome and len(choices(flight)) == 4


def test_it_gives_up_on_a_condition_that_it_cannot_read():
    assert Flight(require=["ends x_m > 3 or y_m > 3"]).fly().outcome == "gave_up"
