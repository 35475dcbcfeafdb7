import base64
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from curiosity_bt.agent.pictures import for_a_model
from curiosity_bt.sim.exposure import label, plain_jpeg, to_jpeg
from support.missions import Flight
from support.model_server import GIVE_UP, SURVEY, choose, error

REPORT = choose("finish", outcome="done", answer="Rocks.")


def pictures_in(request):
    content = request["messages"][1]["content"]
    urls = [] if isinstance(content, str) else [part["image_url"]["url"] for part in content[1:]]
    return [np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))) for url in urls]


def test_by_default_no_picture_is_sent(server):
    Flight(server=server.play(*SURVEY)).fly()
    assert [pictures_in(request) for request in server.requests] == [[], [], []]
    assert b"not pictures" in server.bodies[0]


def test_the_latest_pictures_are_sent_dark_and_the_trace_only_names_them(server):
    server.play(choose("capture"), choose("capture"), choose("relocate", distance_m=3), GIVE_UP)
    flight = Flight(server=server, sets=["llm.images=2"], out="run").fly()
    assert [len(pictures_in(request)) for request in server.requests] == [0, 1, 2, 2]
    dark, lighter = pictures_in(server.requests[-1])
    assert dark.max() < 50 < lighter.mean()  # The label would be bright.
    assert flight.of("DECIDE")[-1].data["pictures"] == ["captures/002.jpg", "captures/003.jpg"]
    assert "base64" not in Path("run/trace.jsonl").read_text() and b"not pictures" not in server.bodies[0]


@pytest.mark.parametrize("size", [(800, 800), (480, 640), (120, 160), (1080, 1920)])
def test_no_trace_of_the_label_is_left_and_even_noise_stays_under_40_kb(size):
    grey = np.full((*size, 3), 100, np.uint8)
    seen = np.asarray(Image.open(io.BytesIO(for_a_model(to_jpeg(label(grey, score=0.9, is_good=True))))))
    assert np.ptp(seen) < 12
    noise = np.random.default_rng(0).integers(0, 255, (*size, 3), np.uint8)
    assert len(base64.b64encode(for_a_model(to_jpeg(noise)))) < 39_500


def test_a_picture_with_no_label_is_shown_whole():
    assert Image.open(io.BytesIO(for_a_model(plain_jpeg(np.zeros((120, 160, 3), np.uint8))))).size == (
        160,
        120,
    )


def test_what_do_you_see_can_be_asked_as_a_question(server):
    sets = ["llm.images=1", "goals.question=['What do you see?']"]
    flight = Flight(server=server.play(choose("capture"), REPORT), goal="What do you see?", sets=sets).fly()
    assert (flight.outcome, flight.commands, len(pictures_in(server.requests[1]))) == ("answered", [], 1)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Invalid content type. image_url is only supported by certain models."),
        error(500, "image input is not supported - hint: you may need to provide the mmproj"),
        error(404, "No endpoints found that support image input"),
        error(400, "messages[1].content must be a string"),
    ],
)
def test_a_server_that_refuses_pictures_is_named_as_such(server, refusal):
    flight = Flight(server=server.play(choose("capture"), refusal), sets=["llm.images=1"]).fly()
    assert (
        "refuses pictures. Set llm.images to 0" in flight.mission.summary.message and len(server.bodies) == 2
    )
