"""What goes into the report's file, and how the file is written."""

import base64
import io
import json
import re
import subprocess
import sys

import pytest
from PIL import Image

from curiosity_bt.common.errors import InputError
from curiosity_bt.review.report import write_report
from curiosity_bt.tracing.reader import read_run
from support.missions import Flight, do


def data_of(folder):
    html = write_report(read_run(folder)).read_text(encoding="utf-8")
    data = json.loads(re.search(r'<script id="run" type="application/json">(.*?)</script>', html)[1])
    return {"pictures": [], "passing": data["passing"], **data["run"]["rows"]}


def content_of(url):
    return base64.b64decode(url.partition(",")[2])


def test_it_goes_into_the_run_folder_or_to_the_path_given(doctored, tmp_path):
    run = read_run(doctored())
    assert write_report(run) == run.folder / "report.html"
    assert (
        write_report(run, tmp_path / "other.html").read_bytes() == (run.folder / "report.html").read_bytes()
    )
    assert sorted(path.name for path in run.folder.iterdir()) == ["captures", "report.html", "trace.jsonl"]


def test_a_symlink_is_replaced_and_its_target_kept(doctored, tmp_path):
    folder, target = doctored(), tmp_path / "notes.txt"
    target.write_text("mine")
    (folder / "report.html").symlink_to(target)
    assert not write_report(read_run(folder)).is_symlink()
    assert target.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no/such.html", "No such file"),
        ("captures", "not a regular file"),
        ("trace.jsonl", "name of a Trace"),
    ],
)
def test_a_path_that_cannot_be_written_is_an_input_error(doctored, name, cause):
    run = read_run(doctored())
    with pytest.raises(InputError, match=cause):
        write_report(run, run.folder / name)


def test_a_write_that_runs_out_of_room_names_the_cause_and_keeps_the_old_report(doctored):
    folder = doctored()
    (folder / "report.html").write_text("old")
    program = """
import resource, sys
from curiosity_bt.review.report import write_report
from curiosity_bt.tracing.reader import read_run
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
write_report(read_run(sys.argv[1]))
"""
    ended = subprocess.run([sys.executable, "-c", program, folder], capture_output=True, text=True)
    assert re.search(r"InputError: Cannot write .*report.html: File too large", ended.stderr)
    assert (folder / "report.html").read_text() == "old"
    assert not list(folder.glob(".*"))


def test_importing_it_loads_no_heavy_library():
    program = "import sys, curiosity_bt.review.report, curiosity_bt.review.campaign; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "jinja2" in modules
    assert not {"cv2", "openai", "numpy"} & set(modules)


@pytest.mark.parametrize("way", ["relative", "absolute", "symlink"])
def test_a_picture_outside_the_run_folder_is_not_embedded(doctored, refused, tmp_path, way):
    outside = tmp_path / "outside.jpg"
    outside.write_bytes(refused.image.read_bytes())
    name = {"relative": "../outside.jpg", "absolute": str(outside), "symlink": "link.jpg"}[way]

    def point_outside(records):
        for record in records:
            if "image" in record.get("data", {}):
                record["data"]["image"] = name

    folder = doctored(point_outside)
    (folder / "link.jpg").symlink_to(outside)
    data = data_of(folder)
    assert (data["pictures"], data["passing"], len(data["captures"])) == ([], None, 2)


@pytest.mark.parametrize("kind", ["text", "svg", "gif", "magic only", "cut short", "empty"])
def test_only_a_whole_jpeg_or_png_is_embedded(doctored, refused, kind):
    folder, gif = doctored(), io.BytesIO()
    Image.new("RGB", (8, 8)).save(gif, "GIF")
    Image.new("RGB", (8, 8)).save(folder / "captures/001.jpg", "PNG")
    content = {
        "text": b"KEY=value",
        "svg": b"<svg xmlns='http://www.w3.org/2000/svg'/>",
        "gif": gif.getvalue(),
        "magic only": b"\xff\xd8\xff\xe0KEY=value",
        "cut short": refused.image.read_bytes()[:20_000],
        "empty": b"",
    }
    (folder / "captures/002.jpg").write_bytes(content[kind])
    data = data_of(folder)
    assert [capture["picture"] for capture in data["captures"]] == [0, None]
    assert [url.partition(";")[0] for url in data["pictures"]] == ["data:image/png"]


def test_the_passing_picture_is_embedded_once_and_unchanged(doctored, refused):
    data = data_of(doctored())
    assert len(data["pictures"]) == 2
    assert content_of(data["pictures"][data["passing"]]) == refused.image.read_bytes()


def test_twenty_bright_pictures_keep_the_report_under_two_megabytes(tmp_path):
    Flight(*[do("relocate", distance_m=0.3)] * 20, sets=["sim.start_x_m=5"], out=tmp_path).fly()
    data = data_of(tmp_path)
    widths = [Image.open(io.BytesIO(content_of(url))).width for url in data["pictures"]]
    assert (len(widths), widths[0], widths[-1]) == (20, 800, 400)
    assert (tmp_path / "report.html").stat().st_size < 2_000_000


@pytest.mark.parametrize(
    ("light", "zone"),
    [
        ({}, [4, None]),
        ({"x_good": -5}, [None, -4]),
        ({"x_fade": 6, "x_dark": 11}, [4, 7]),
        ({"peak": 0.5}, None),
        ({"a_later_key": 1}, [4, None]),
    ],
)
def test_the_bright_zone_comes_from_the_recorded_config(doctored, light, zone):
    folder = doctored(lambda records: records[0]["data"]["config"]["light_model"].update(light))
    assert data_of(folder)["phases"][0]["light"]["zone"] == zone
