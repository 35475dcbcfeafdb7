"""The manual's commands run, and its links lead somewhere. Blocks marked `bash` need ROS, Docker or long."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.missions import ROOT

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
RUNNABLE = [
    page
    for page in PAGES
    if page.stem not in ("ros", "docker", "README.ja") and "```sh\n" in page.read_text()
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run(command):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, env=env, input="", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_commands_of_a_page_run(page):
    Path("examples").symlink_to(ROOT / "examples")
    script = "".join(block for block in blocks(page, "sh") if not block.startswith("make "))
    assert run(["bash", "-e", "-o", "pipefail", "-c", script])


def test_the_japanese_readme_shows_only_commands_that_the_english_one_runs():
    def commands(name):
        lines = "".join(blocks(ROOT / name, "sh")).splitlines()
        return {re.sub(r'#.*|".*"|\S*[^ -~]\S*', "", line).strip().replace("  ", " ") for line in lines}

    assert commands("README.ja.md") <= commands("README.md")


def test_make_demo_surveys_the_ground(tmp_path):
    arguments = f"ARGS=--planner baseline --speed 1000 --out {tmp_path / 'run'}"
    assert "success" in run(["make", "-C", ROOT, "demo", arguments])


def test_the_python_example_runs():
    (example,) = blocks(ROOT / "docs/python.md", "python")
    assert run([sys.executable, "-c", example]).startswith("success")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
