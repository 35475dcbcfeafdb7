import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curiosity_bt.behaviors.checks import Checklist, Moment, Picture, parse_checks
from curiosity_bt.common.errors import InputError
from curiosity_bt.rover.vocabulary import Mast, RoverState
from curiosity_bt.tracing.audit import track as audit
from curiosity_bt.tracing.audit.check_judge import failing

STILL = RoverState(mast=Mast.DEPLOYED, stale=False)


def judged(lines, *stops, **end):
    """Whether each check holds after the stops. A stop is an X, or an X and a picture's score."""
    checklist, state, track = Checklist(parse_checks(lines), "operator"), STILL, []
    for x_m, score in (stop if isinstance(stop, tuple) else (stop, None) for stop in (0, *stops)):
        checklist.note(Moment(state := STILL._replace(x_m=x_m, **end), path_m=(3.0, 3.0)))
        track.append(audit.Moment(x_m, 0, state.yaw_rad, state.mast.value, 3.0))
        if score is not None:
            checklist.note_picture(Picture(x_m, 0, score))
            track.append(track[-1]._replace(score=score))
    verdicts = checklist.verdicts(state)
    if not (state.stale or state.may_be_moving):
        assert failing([str(each.check) for each in verdicts], track) == [
            str(e.check) for e in verdicts if not e.ok
        ]
    return [each.ok for each in verdicts]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("at x_m=8.0 y_m=4", "at x_m=8 y_m=4"),
        ("ＡＴ　ｘ＿ｍ＝−８　y_m = 0,5 ", "at x_m=-8 y_m=0.5"),
        ("Mast state=Stowed;", "mast state=stowed"),
        ("at(x_m=8, y_m=4)", "at x_m=8 y_m=4"),
        ("pictures", "pictures"),
        ("AT Place='Red; Rock'", 'at place="Red; Rock"'),
        ("visits　place=「赤い 岩」 max=0", 'visits place="赤い 岩" max=0'),
        ("visited place=Bob's", 'visited place="Bob\'s"'),
        ("pictures of=(3, -4.5) apart_s=2", "pictures apart_s=2 of=(3,-4.5)"),
        ("pictures of=3,4", "pictures of=(3,4)"),
        ("pictures of=尾根", "pictures of=尾根"),
        ("Never at('Day after') AFTER ｘ_m>3", 'never at("Day after") after x_m > 3'),
        ("ends(at(「尾根」) or 1<y_m<2)", 'ends at("尾根") or 1 < y_m and y_m < 2'),
    ],
)
def test_a_check_is_read_as_people_type_it(typed, plain):
    assert list(map(str, parse_checks([typed, plain]))) == [plain, plain]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "no known kind"),
        ("picture", "Did you mean 'pictures'?"),
        ("at x_m=1", "y_m is missing"),
        ("at x=1 y=2", "x is unknown"),
        ("at 8 4", "KEY=VALUE"),
        ("at x_m=1 x_m=2 y_m=0", "each value once"),
        ("at x_m=nan y_m=0", "finite"),
        ("at x_m=0 y_m=0 within_m=0", "within_m must be greater than 0"),
        ("mast state=up", "'stowed' or 'deployed'"),
        ("travelled min_m=0", "needs a min_m above 0"),
        ("travelled min_m=3 max_m=2", "less than"),
        ("pictures count=0", "count must be"),
        ("pictures count=1.5", "count must be"),
        ("pictures x_m=1", "both x_m and y_m"),
        ("at place=a x_m=1", "not both"),
        ("at place=Red Rock", "in quotes"),
        ("visits place=a", "needs a min above 0"),
        ("lasts min_s=3 max_s=2", "less than"),
        ("never", "one condition"),
        ("never mast state=deployed", 'arm == "open"'),
        ("sometime x_m > 1 before y_m > 1", "'before' cannot stand there"),
        ("pictures;" * 21, "The limit is 20"),
    ],
)
def test_a_malformed_check_is_named_with_its_mistake(line, cause):
    with pytest.raises(InputError) as raised:
        parse_checks([line])
    assert cause in str(raised.value)


def test_the_checks_of_the_end():
    lines = [
        "at x_m=5 y_m=0",
        "heading deg=-178",
        "mast state=deployed",
        "travelled min_m=3",
        "travelled max_m=2.9",
    ]
    assert judged(lines, 5.5, yaw_rad=3.1) == [True, True, True, True, False]
    assert judged(lines[:3], 5, 5.51, yaw_rad=2.9, mast=Mast.STOWED) == [False] * 3


@pytest.mark.parametrize("doubt", [{"stale": True}, {"moving": True}, {"told_to_move": True}])
def test_no_check_of_the_end_holds_on_a_rover_that_is_not_known_to_be_still(doubt):
    assert judged(["at x_m=0 y_m=0"], **doubt) == [False]


def test_visits_and_pictures_count_only_in_the_order_written():
    lines = ["visited x_m=10 y_m=0", "pictures x_m=4 y_m=0"]
    assert judged(lines, 10, (4, 0)) == [True, True]
    assert judged(lines, (4, 0), 10, 4) == [True, False]
    assert judged(lines, (4, 0)) == [False, False]
    assert judged(["pictures", "pictures"], (0, 0)) == [True, False]


def test_pictures_that_lie_apart_are_found_whichever_came_first():
    assert judged(["pictures count=2 apart_m=2"], (1, 0), (0, 0), (2, 0)) == [True]
    assert judged(["pictures count=2 apart_m=2"], (1, 0), (0, 0), (1.9, 0)) == [False]
    assert judged(["pictures count=2 min_score=0.8"], (0, 0.8), (0, 0.79)) == [False]


def test_many_pictures_from_few_places_are_judged_without_a_long_search():
    stops = [(1.1 * place + 0.001 * jitter, 0) for place in range(14) for jitter in range(4)]
    assert judged(["pictures count=14 apart_m=1"], *stops) == [True]


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            [
                "visited x_m=2 y_m=0",
                "visited x_m=0 y_m=0",
                "pictures x_m=2 y_m=0",
                "pictures count=3 apart_m=2",
                "pictures count=2 min_score=0.5",
            ]
        ),
        min_size=1,
        max_size=4,
    ),
    st.lists(st.tuples(st.integers(0, 5), st.sampled_from([None, 0, 1])), max_size=12),
)
def test_the_mission_and_the_audit_judge_alike(lines, stops):
    assert len(judged(lines, *stops)) == len(lines)  # `judged` compares the two.


def test_a_visit_tells_the_nearest_approach_even_after_it_holds():
    checklist = Checklist(parse_checks(["visited x_m=3 y_m=0"]), "operator")
    for x_m in (2.6, 2.9, 3.4):
        checklist.note(Moment(STILL._replace(x_m=x_m)))
    assert checklist.verdicts(STILL)[0].measured == "came within 0.10 m"
