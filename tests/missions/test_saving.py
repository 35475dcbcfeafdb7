from pathlib import Path

import pytest

from curiosity_bt.behaviors.readings import places_of
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.operator.saving import save_skill
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.world.places import Place
from support.missions import config

FOLDER = Path("mine")
SNAP = "skills:\n    # 写真\n    snap:\n        description: Snaps.\n        plan: |\n            capture()"


def save(name, plan):
    settings = config()
    return save_skill(name, plan, settings, places_of(settings).with_mark("rock", Place(1, 0)), FOLDER)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# 写真", "utf-8"),
        ("skills:  # 写真\n", "utf-8"),
        ("# 写真\nskills: {}\n", "utf-8-sig"),
        (SNAP, "utf-8"),
        (f"{SNAP}\n# The end\nagent: {{memory: 3}}\n".replace("\n", "\r\n"), "cp932"),
        ("# 写真\nskills: {snap: {description: Snaps., plan: capture()}}", "utf-16"),
    ],
)
def test_what_the_user_wrote_stays(text, encoding):
    FOLDER.mkdir()
    (FOLDER / "skills.yml").write_bytes(text.encode(encoding))
    before = ConfigSource(folder=FOLDER).load()
    _, path = save("hop", "drive(1)  # 前へ\nstop()")
    after = ConfigSource(folder=FOLDER).load()
    assert "hop" in load_catalogue(after) and "# 写真" in path.read_text(encoding="utf-8")
    assert after.skills["hop"].plan.strip() == "drive(1)  # 前へ\nstop()"
    assert set(after.skills) == {*before.skills, "hop"} and after.agent == before.agent


@pytest.mark.parametrize(
    ("plan", "kept"),
    [
        ('stop()  # Now\nfinish("done",\n  "ok")', "stop()  # Now"),
        ("stop(); finish(outcome=done)", "stop()"),
        ('stop()\nfinish("give_up")', 'stop()\nfinish("give_up")'),
        (
            'try:\n  stop()\n  finish("done")\nexcept:\n  capture()',
            "try:\n    stop()\nexcept:\n    capture()",
        ),
    ],
)
def test_a_closing_finish_is_not_kept(plan, kept):
    assert save("hop", plan)[0].skills["hop"].plan == kept


@pytest.mark.parametrize(
    ("name", "plan", "cause"),
    [
        ("drive", "stop()", "already"),
        ("hop", "capture()", "holds a skill 'hop'"),
        ("跳ぶ", "stop()", "a-z"),
        ("visit", "go_to('rock')", "places.yaml"),
    ],
)
def test_a_skill_that_would_replace_another_or_break_the_config_is_not_saved(name, plan, cause):
    before = save("hop", "stop()")[1].read_text()
    with pytest.raises(InputError, match=cause):
        save(name, plan)
    assert (FOLDER / "skills.yaml").read_text() == before
