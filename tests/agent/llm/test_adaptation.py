"""Servers that refuse a part of the request. Their answers are played from public docs and reports."""

import json
import re
from pathlib import Path

import pytest

from curiosity_bt.agent.llm.schema import parameter_fields
from curiosity_bt.config.loader import HOME
from curiosity_bt.trees.parameters import Amount, Option, Text
from support.missions import Flight
from support.model_server import GIVE_UP, SURVEY, Http, answer, choose, completion, error

FIELD = "max_completion_tokens"
FORBIDDEN = {"type": "extra_forbidden", "loc": ["body", FIELD], "msg": "Extra inputs are not permitted"}


def refusing(*rules):
    """Gives the response of the first rule whose test holds for the request, and else a usable reply."""
    return lambda request: next((response for holds, response in rules if holds(request)), GIVE_UP)


def form(request):
    return request.get("response_format", {}).get("type")


def limit(request):
    return request.get(FIELD) or request["max_tokens"]


def has_new_field(request):
    return FIELD in request


def has_schema(request):
    return form(request) == "json_schema"


def has_system(request):
    return request["messages"][0]["role"] == "system"


def overflows(context):
    return lambda request: len(json.dumps(request["messages"])) // 4 + limit(request) > context


TOO_LONG = {
    "vLLM": answer(
        400, {"object": "error", "message": "This model's maximum context length is 4096 tokens."}
    ),
    "vLLM, naming the field": error(400, f"'max_tokens' or '{FIELD}' is too large: 4000."),
    "Groq": error(400, "Please reduce the length of the messages or completion."),
    "Groq, a cap": error(400, f"`{FIELD}` must be less than or equal to `2048`"),
    "Groq, a minute": error(413, "Request too large for model `m` on tokens per minute (TPM): Limit 4096"),
    "OpenAI, a minute": error(429, "Request too large for m on tokens per min (TPM): Limit 4096"),
    "Azure, a code": answer(400, {"error": {"code": "context_length_exceeded"}}),
    "Anthropic": error(400, "max_tokens: 4000 > 2048, which is the maximum allowed number of output tokens"),
    "OpenRouter, in a 200": answer(
        200, {"error": {"code": 400, "message": "maximum context length is 4096"}}
    ),
}
NO_NEW_FIELD = {
    "Mistral": answer(422, {"object": "error", "message": {"detail": [FORBIDDEN]}}),
    "FastAPI": answer(422, {"detail": [FORBIDDEN]}),
    "old vLLM": answer(400, {"object": "error", "message": str([FORBIDDEN])}),
    "old Azure": error(400, f"Unrecognized request argument supplied: {FIELD}"),
    "in param alone": answer(400, {"error": {"message": "Unsupported parameter", "param": FIELD}}),
    "beside what it takes": error(400, f"unknown field `{FIELD}`, expected `model` or `response_format`"),
}
NO_SCHEMA = {
    "Groq": error(400, "This model does not support response format `json_schema`."),
    "Azure": error(400, "response_format value as json_schema is enabled only for later api versions"),
    "Azure, with no reason": Http("", 400),
    "Gemini": answer(400, [{"error": {"code": 400, "message": "JSON mode is not enabled for this model"}}]),
    "OpenRouter": error(404, "No endpoints found that can handle the requested parameters."),
    "LM Studio": answer(400, {"error": "Error in iterating prediction stream: ValueError"}),
    "Ollama": error(500, "invalid JSON schema in format"),
    "a schema too large": error(400, "Invalid schema: its text exceeds the context limit"),
}
NO_SYSTEM = {
    "vLLM": error(400, "System role not supported"),
    "Gemini": error(400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
    "OpenAI": error(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
    "llama.cpp": error(500, "Conversation roles must alternate user/assistant/user/assistant/..."),
}
KINDS = [
    (TOO_LONG, overflows(4096), {"choice_tokens": 2000}),
    (NO_NEW_FIELD, has_new_field, {"token_limit_field": "max_tokens"}),
    (NO_SCHEMA, has_schema, {"response_format": "json_object"}),
    (NO_SYSTEM, has_system, {"system_role": "user"}),
]
REFUSES_ALL = refusing(
    (has_new_field, NO_NEW_FIELD["Mistral"]),
    (form, NO_SCHEMA["Groq"]),
    (has_system, NO_SYSTEM["vLLM"]),
    (overflows(4096), TOO_LONG["vLLM"]),
)


@pytest.mark.parametrize(
    ("holds", "response", "learned"),
    [
        pytest.param(holds, response, learned, id=f"{next(iter(learned))}, {name}")
        for responses, holds, learned in KINDS
        for name, response in responses.items()
    ],
)
def test_a_refused_part_costs_one_request_and_nothing_else_changes(server, holds, response, learned):
    flight = Flight(server=server.play(refusing((holds, response)))).fly()
    assert (flight.outcome, len(server.bodies)) == ("gave_up", 2)
    assert flight.of("DECIDE")[0].data["learned"] == learned
    assert f"Trying llm.{next(iter(learned))}" in flight.of("ERROR")[0].message


def test_what_was_learned_serves_the_next_mission_but_not_another_model_or_a_value_that_is_set(server):
    first = Flight(server=server.play(REFUSES_ALL), sets=["llm.max_retries=0"]).fly()
    assert (first.outcome, len(server.bodies)) == ("gave_up", 6)
    assert first.events[0].data["prompt"] in server.requests[-1]["messages"][0]["content"]
    second = Flight(server=server.play(REFUSES_ALL)).fly()
    assert (second.outcome, len(server.bodies)) == ("gave_up", 1)
    assert second.of("DECIDE")[0].data["learned"] == {
        "token_limit_field": "max_tokens",
        "response_format": "none",
        "system_role": "user",
        "choice_tokens": 2000,
    }
    for change in ("llm.model=other", "llm.response_format=json_schema"):
        Flight(server=server.play(GIVE_UP), sets=[change]).fly()
        assert has_schema(server.requests[0])


def test_a_guess_that_did_not_help_is_forgotten(server):
    assert Flight(server=server.play(Http("", 400))).fly().outcome == "failed"
    assert list(map(form, server.requests)) == ["json_schema", "json_object", None]
    Flight(server=server.play(GIVE_UP)).fly()
    assert has_schema(server.requests[0])


def test_the_limit_is_fitted_again_when_the_prompt_has_grown(server):
    def fits_until_the_second_decision(request):
        is_later = "Latest decisions" in request["messages"][1]["content"]
        if limit(request) > (1000 if is_later else 2000):
            return TOO_LONG["vLLM"]
        return GIVE_UP if is_later else choose("capture")

    assert Flight(server=server.play(fits_until_the_second_decision)).fly().outcome == "gave_up"
    assert list(map(limit, server.requests)) == [4000, 2000, 2000, 1000]


def test_each_of_two_passes_fits_its_own_limit(server):
    def small(request):
        return TOO_LONG["Groq"] if limit(request) > 1024 else GIVE_UP if form(request) else "It is dark."

    flight = Flight(server=server.play(small), sets=["agent.passes=2"]).fly()
    assert flight.of("DECIDE")[0].data["learned"] == {"thought_tokens": 1000, "choice_tokens": 1000}


def test_a_context_that_cannot_hold_the_prompt_is_named(server):
    said = "request (12031 tokens) exceeds the available context size (8192 tokens), try increasing it"
    flight = Flight(server=server.play(error(400, said))).fly()
    assert list(map(limit, server.requests)) == [4000, 2000, 1000, 500, 250]
    assert f"{said}. Give the model a larger context" in flight.events[-1].message


THOUGHT_ONLY = completion("", finish_reason="length")


def needs(tokens, response=THOUGHT_ONLY):
    return lambda request: limit(request) < tokens, response


@pytest.mark.parametrize(
    "response",
    [
        THOUGHT_ONLY,
        completion(None, finish_reason="length"),
        completion("<think>The ground is", finish_reason="length"),
        completion('{"observ', finish_reason="length", reasoning_content="Hm."),
    ],
)
def test_a_limit_that_reasoning_used_up_is_raised_and_stays_so(server, response):
    server.play(refusing(needs(9000, response)))
    flights = [Flight(server=server, sets=["agent.max_retries=0"]).fly() for _ in range(2)]
    assert [flight.outcome for flight in flights] == ["gave_up"] * 2
    assert list(map(limit, server.requests)) == [4000, 25_000, 25_000]
    assert flights[0].events[-1].data["totals"]["tokens"] == 240


@pytest.mark.parametrize(
    ("needed", "cap", "limits", "said"),
    [
        (9000, 16_384, [4000, 25_000, 12_500], "Enough."),
        (9000, 4096, [4000, 25_000, 12_500, 6250], "larger context"),
        (15_000, 16_384, [4000, 25_000, 12_500], "larger context"),
        (99_000, 128_000, [4000, 25_000, 50_000], "Lower llm.reasoning_effort"),
    ],
)
def test_raising_ends_at_the_servers_cap_or_our_own(server, needed, cap, limits, said):
    server.play(refusing((lambda request: limit(request) > cap, TOO_LONG["Groq"]), needs(needed)))
    assert said in Flight(server=server).fly().events[-1].message
    assert list(map(limit, server.requests)) == limits


def test_a_raised_limit_stays_within_the_token_budget(server):
    def thinks_to_the_limit(request):
        usage = {"prompt_tokens": 500, "completion_tokens": limit(request)}
        return completion("", finish_reason="length", beside={"usage": usage})

    flight = Flight(server=server.play(thinks_to_the_limit), sets=["llm.token_budget=15000"]).fly()
    assert limit(server.requests[1]) > 4000
    assert flight.events[-1].data["totals"]["tokens"] <= 15_000
    assert "llm.token_budget leaves no room" in flight.events[-1].message
    assert flight.of("ERROR")[-1].data["flaw"] == "format"


def test_a_limit_that_the_user_set_is_not_raised(server):
    flight = Flight(server=server.play(THOUGHT_ONLY), sets=["llm.choice_tokens=300"]).fly()
    assert set(map(limit, server.requests)) == {300}
    assert "llm.choice_tokens" in flight.events[-1].message


def test_a_server_that_blames_each_field_in_turn_is_given_up(server):
    def contrary(request):
        return error(400, f"{FIELD if has_new_field(request) else 'max_tokens'} is not supported")

    assert (Flight(server=server.play(contrary)).fly().outcome, len(server.bodies)) == ("failed", 2)


@pytest.mark.parametrize(
    ("name", "value", "response"),
    [
        ("choice_tokens", 4000, TOO_LONG["vLLM"]),
        ("token_limit_field", FIELD, NO_NEW_FIELD["Mistral"]),
        ("response_format", "json_schema", NO_SCHEMA["Groq"]),
        ("system_role", "system", NO_SYSTEM["vLLM"]),
        ("temperature", 0, error(400, "Unsupported value: 'temperature' does not support 0")),
        ("seed", 1, answer(422, {"detail": [{**FORBIDDEN, "loc": ["body", "seed"]}]})),
        ("extra_body.top_k", 5, error(400, "Unrecognized request argument supplied: top_k")),
    ],
)
def test_a_value_that_the_user_set_is_named_and_never_changed(server, name, value, response):
    flight = Flight(server=server.play(response), sets=[f"llm.{name}={value}"]).fly()
    assert (flight.outcome, len(server.bodies)) == ("failed", 1)
    assert f"llm.{name} is set by --set" in flight.events[-1].message


def test_a_copy_of_the_sample_leaves_all_to_be_adapted(server, tmp_path):
    Path("llm.yaml").write_text((HOME / "llm.yaml.sample").read_text())
    assert Flight(server=server.play(REFUSES_ALL), folder=tmp_path).fly().outcome == "gave_up"


@pytest.mark.parametrize(("field", "later"), [("auto", "max_tokens"), (FIELD, FIELD)])
def test_ollama_is_sent_the_field_that_it_reads_once_it_is_known(server, field, later):
    script = [completion(reply, beside={"system_fingerprint": "fp_ollama"}) for reply in SURVEY]
    Flight(server=server.play(*script), sets=[f"llm.token_limit_field={field}"]).fly()
    assert [later in request for request in server.requests] == [later == FIELD, True, True]


@pytest.mark.parametrize("filler", [None, 0, "left"])
def test_the_schema_has_no_union_and_what_it_makes_the_model_fill_in_is_no_change(server, filler):
    def fills_the_schema(request):
        fields = request["response_format"]["json_schema"]["schema"]["properties"]["choice"]["required"]
        return choose(
            **{**dict.fromkeys(fields, filler), "subtree": "finish", "outcome": "give_up", "answer": ""}
        )

    flight = Flight(server=server.play(fills_the_schema), sets=["agent.catalogue=full"]).fly()
    assert not re.search(r'anyOf|oneOf|"type": ?\[', server.bodies[0].decode())
    assert (flight.outcome, flight.of("DECIDE")[0].data.get("changes")) == ("gave_up", None)


def test_parameters_of_one_name_share_a_field_that_takes_them_all():
    class Offer:
        name = "own"
        parameters = (Option("side", ("a",)), Option("side", ("b",)), Amount("size", 1), Text("size"))

    fields = parameter_fields([Offer])
    assert fields["side"] == {"type": "string", "enum": ["a", "b"]}
    assert fields["size"] == {"type": "string"}
