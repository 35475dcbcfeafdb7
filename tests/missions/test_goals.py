import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.goals import parse_goal
from support.missions import Flight, config


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (None, "survey"),
        ("「地面のテクスチャを調査して。」", "survey"),
        ("地面のﾃｸｽﾁｬを調査して！", "survey"),
        (' "SURVEY the  ground texture." ', "survey"),
        ("Ｓｕｒｖｅｙ　ｔｈｅ　ｇｒｏｕｎｄ　ｔｅｘｔｕｒｅ", "survey"),
        ("地面のテクスチャを調査して".encode("cp932").decode("utf-8", "surrogateescape"), "survey"),
        ("現在のローバーの状態を教えて？", "question"),
        ("report the rover’s current status", "question"),
        ("Do not survey the ground texture", "free"),
    ],
    ids=repr,
)
def test_a_goal_is_sorted_whatever_its_case_width_and_punctuation(text, kind):
    assert parse_goal(text, config()).kind == kind


def test_no_goal_is_the_survey_in_the_users_language(monkeypatch):
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    assert parse_goal(None, config()).text == "地面のテクスチャを調査して"


def test_a_goal_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit is 2,000"):
        parse_goal("x" * 2001, config())


@pytest.mark.parametrize(
    ("goal", "outcome", "account"),
    [
        ("地面のテクスチャを調査して", "success", "合格画像"),
        ("Survey the ground texture", "success", "passed with score 1.00"),
        ("現在のローバーの状態を教えて", "answered", "マストは展開"),
        ("Report the rover's current status", "answered", "mast deployed, may not move"),
        ("Dance", "gave_up", "cannot read free goals"),
    ],
)
def test_each_kind_ends_with_an_account_in_the_goals_language(goal, outcome, account):
    flight = Flight(goal=goal).fly()
    assert flight.outcome == outcome
    assert account in flight.events[-1].message
    assert flight.of("ACT")[-1].tool_name == "move_stop"
