import pytest

from support.missions import Flight

SCENARIOS = [
    "default",
    "already_bright",
    "sweep_only",
    "narrow_band",
    "far_ahead",
    "behind",
    "mast_stowed",
    "no_light",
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
        assert flight.outcome == ("gave_up" if scenario == "no_light" else "success")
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
