"""The live page's server on a real supervisor."""

import re
import sys
from pathlib import Path

from curiosity_bt.tracing.reader import read_run
from support.served import Client


def test_it_learns_the_supervisors_world_shows_its_pictures_and_stops_the_rover_when_killed(rig):
    (rig.config_dir / "places.yaml").write_text("places: {rock: {x_m: 2, y_m: 0}}")
    rig.start_all(out=str(rig.folder / "runs"))
    server = rig.run(
        sys.executable, "-m", "curiosity_bt.cli", "serve", "--ros", "--port=0", "--set=ros.discovery_s=15"
    )
    page = Client(rig.until(lambda: re.search(r"http://\S+", server.output))[0])

    def look():
        assert len(page.idle()["past"]) == 1
        assert page.send("rehearse", plan='go_to("rock")') == {"said": None}
        assert not page.news()["heading"]["isRefused"]
        assert "places.yaml" in page.send("mark", text="here", x_m=1, y_m=1)["error"]
        assert page.send("start", plan="capture()\nclose_mast()\ndrive(10)\ndrive(10)") == {"said": None}
        page.news(lambda news: "pictures" in news["addition"]["rows"])

    rig.beside(look)
    page.http.close()
    rig.until_moving()
    server.kill()  # Its whole process group.
    (trace,) = Path(rig.folder, "runs").glob("*/trace.jsonl")
    assert rig.until(lambda: read_run(trace.parent).summary).data["outcome"] == "aborted"
    rig.until_still()
