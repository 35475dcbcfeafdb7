import pytest

from curiosity_bt.api import Amount, Option, Text

SIGNED = Amount("offset_m", minimum=-5, maximum=5)


@pytest.mark.parametrize(
    ("parameter", "good", "bad"),
    [
        (SIGNED, [-5, -1, 0, 4.5], [-5.1, 6, "1", True, float("nan"), None]),
        (Amount("distance_m", maximum=10), [0.1, 10], [0, -1, 11, 10**400]),
        (Amount("far_m", maximum=float("inf")), [1e300], [float("inf")]),
        (Option("side", ("left",)), ["left"], ["Left", "", ["left"]]),
        (Text("note", max_length=3), ["", "あいう"], ["abcd", 1, b"a"]),
    ],
)
def test_a_parameter_accepts_just_what_it_advertises(parameter, good, bad):
    assert [value for value in good + bad if parameter.accepts(value)] == good


def test_a_models_negative_amount_is_clamped_only_if_amounts_may_be_negative():
    assert [SIGNED.repair(given) for given in (-9, "-1", 0)] == [-5, -1, 0]
    with pytest.raises(ValueError, match="above 0"):
        Amount("distance_m", maximum=10).repair(-1)


def test_a_schema_has_no_bounds_and_a_lone_word_is_still_an_enum():
    assert (SIGNED.schema, Text("note").schema) == ({"type": "number"}, {"type": "string"})
    assert Option("side", ("left",)).schema == {"type": "string", "enum": ["left"]}
