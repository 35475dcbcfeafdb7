import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curiosity_bt.agent.llm.reply_checker import Rejected, ReplyChecker
from curiosity_bt.agent.llm.sanitizer import sanitize
from curiosity_bt.trees.catalogue import Catalogue
from support.missions import config
from support.model_server import choose

GOOD = choose("capture", "暗いので撮る")
CATALOGUE = Catalogue(config())


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{GOOD}\n```",
        f"{GOOD} Done.",
        f"Here it is:\n```\n{GOOD}```",
        f"<think>{{maybe}} not</think>\n{GOOD}",
        f"hm</think>```json{GOOD}```",
        f"Sure, here is my choice: {GOOD}",
        f"I fill in {{subtree}}.\n{GOOD}\nThat was {{it}}.",
        f"[{GOOD}]",
        "Here: " + choose("capture", "A ``` in a text is no fence."),
        f'<thought>{{"draft": 1}}</thought>{GOOD}',
        f'[THINK]{{"draft": 1}}[/THINK]{GOOD}',
        f'<|channel|>analysis<|message|>{{"a": 1}}<|end|><|channel|>final <|constrain|>json<|message|>{GOOD}',
    ],
)
def test_wrapped_json_needs_no_retry(content):
    assert ReplyChecker([]).check_reply(content).choices == ({"subtree": "capture"},)


@pytest.mark.parametrize(
    ("content", "flaw"),
    [
        *((choose("capture", text), "missing_thought") for text in ("", "  ", "（）", "[{( )}]", "ok", None)),
        (choose("capture", "It is ＦＯＲＢＩＤＤＥＮ"), "banned_phrase"),
        (choose("finish", outcome="done", answer="forbidden"), "banned_phrase"),
        ('{"hypothesis": "dark", "choice": "capture"}', "format"),
        (choose("capture", ["a", "list"]), "format"),
        (choose(" "), "format"),
        ("[]", "format"),
        (GOOD + GOOD, "format"),
        (f"Either {GOOD} or {GOOD}", "format"),
        (f"Here: {GOOD[:-1]}", "format"),
        ("<think>for ever", "format"),
        (f"<think>A draft: {GOOD}", "format"),
        pytest.param('{"a":' * 50_000, "format", id="deep"),
    ],
)
def test_a_flawed_reply_is_rejected(content, flaw):
    with pytest.raises(Rejected) as raised:
        ReplyChecker(["Forbidden"]).check_reply(content)
    assert raised.value.flaw == flaw


def test_a_long_thought_is_cut_to_four_lines():
    assert ReplyChecker([]).check_thought("one\n\ntwo\nthree\nfour\nfive") == "one\ntwo\nthree\nfour"


@pytest.mark.parametrize(
    ("choice", "subtree", "params", "kinds"),
    [
        ({"subtree": "drive", "distance_m": 5}, "drive", {"distance_m": 5}, []),
        ({"subtree": "drive", "distance_m": "2.5"}, "drive", {"distance_m": 2.5}, ["replaced"]),
        ({"subtree": "drive", "distance_m": 1e9}, "drive", {"distance_m": 10}, ["replaced"]),
        ({"subtree": "capture", "flash": True}, "capture", {}, ["removed"]),
        ({"subtree": "capture", "distance_m": 5}, "capture", {}, ["removed"]),
        ({"subtree": "seek_light", "step_m": 1}, "report_status", {}, ["blocked"]),
        ({"subtree": "drill"}, "capture", {}, ["blocked"]),
        ({"subtree": "fly"}, "report_status", {}, ["blocked"]),
    ],
)
def test_the_sanitizer(choice, subtree, params, kinds):
    result = sanitize(choice, CATALOGUE, {"drill": "capture", "fly": "close_mast"})
    assert (result.subtree, result.params, [change.kind for change in result.changes]) == (
        subtree,
        params,
        kinds,
    )


@pytest.mark.parametrize("amount", [0, -1, "nan", "inf", "far", True, None])
def test_a_senseless_amount_goes_back_to_the_director(amount):
    with pytest.raises(Rejected, match="distance_m"):
        sanitize({"subtree": "drive", "distance_m": amount}, CATALOGUE, {})


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(["left", "done"]),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)
FIELDS = st.sampled_from(["distance_m", "direction", "angle_deg", "outcome", "answer", "other"])


@given(st.sampled_from([*CATALOGUE.known, "drill"]), st.dictionaries(FIELDS, VALUES))
def test_any_choice_is_either_rejected_or_made_runnable(name, fields):
    try:
        reply = ReplyChecker([]).check_reply(choose(name, **fields))
        result = sanitize(reply.choices[0], CATALOGUE, {})
    except Rejected:
        return
    assert CATALOGUE.offered[result.subtree].checked(result.params) == result.params
    json.dumps(reply.choices, allow_nan=False)
