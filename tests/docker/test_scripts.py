"""The Docker scripts, in a copy of the checkout, with a `docker` that only writes down what it is given."""

import os
import shutil
import subprocess

import pytest

from support.missions import ROOT

RECORDER = '#!/bin/sh\nprintf "%s\\n" "$CONFIG_DIR" "$@" >"$(dirname "$0")/given"\n'


@pytest.fixture
def repo(tmp_path):
    repo = tmp_path / "my checkout"
    for folder in ("scripts", "docker"):
        shutil.copytree(ROOT / folder, repo / folder)
    (repo / "config").mkdir()
    (repo / "docker/docker").write_text(RECORDER)
    (repo / "docker/docker").chmod(0o755)
    return repo


def run(repo, script, *arguments):
    env = {**os.environ, "PATH": f"{repo / 'docker'}:{os.environ['PATH']}"}
    return subprocess.run([repo / "scripts" / script, *arguments], env=env, capture_output=True, text=True)


def given(repo):
    config_dir, *arguments = (repo / "docker/given").read_text().splitlines()
    assert arguments[:3] == ["compose", "--file", str(repo / "docker/compose.yaml")]
    return config_dir, arguments[3:]


def test_build_overlay_passes_its_arguments_on(repo):
    assert run(repo, "build_overlay.sh", "--no-cache").returncode == 0

    assert given(repo)[1] == ["build", "--no-cache"]


def test_run_demo_attaches_to_the_demo_with_the_checkouts_key_and_passes_a_goal_as_text(repo):
    (repo / ".env").touch()
    goal = 'goal:=地面を $(date) "調査"; して'

    assert run(repo, "run_demo.sh", goal).returncode == 0

    config_dir, arguments = given(repo)
    assert arguments[:5] == ["--env-file", str(repo / ".env"), "run", "--rm", "curiosity_bt"]
    assert "rover:=curiosity" in arguments and arguments[-1] == goal
    assert config_dir == str(repo / "config") and (repo / "runs").is_dir()


def test_run_demo_takes_another_key_file_config_and_command(repo, tmp_path):
    (tmp_path / "key.env").touch()

    done = run(repo, "run_demo.sh", "--env-file", "key.env", "--config", ".", "--", "curiosity-bt", "doctor")

    expected = [
        "--env-file",
        str(tmp_path / "key.env"),
        "run",
        "--rm",
        "curiosity_bt",
        "curiosity-bt",
        "doctor",
    ]
    assert done.returncode == 0 and given(repo) == (str(tmp_path), expected)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--env-file", "absent"], "needs a file that exists"),
        (["--config"], "needs a folder that exists"),
        (["goal=none"], "neither an option nor NAME:=VALUE"),
        (["--"], "needs a command"),
    ],
)
def test_run_demo_explains_bad_usage_and_starts_nothing(repo, arguments, words):
    done = run(repo, "run_demo.sh", *arguments)

    assert done.returncode == 2 and words in done.stderr
    assert not (repo / "docker/given").exists()


@pytest.mark.skipif(not shutil.which("shellcheck") and not os.environ.get("CI"), reason="needs shellcheck")
def test_every_shell_script_passes_shellcheck():
    scripts = [
        *ROOT.glob("*/*.sh"),
        ROOT / "scripts/with-ros",
        ROOT / "scripts/pip-dependencies",
        ROOT / ".ci/run",
    ]

    done = subprocess.run(
        ["shellcheck", "--external-sources", *scripts], cwd=ROOT, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stdout


def test_run_demo_lets_no_empty_variable_hide_the_env_file(repo, monkeypatch):
    (repo / "docker/docker").write_text('#!/bin/sh\necho "${OPENAI_API_KEY-unset} $OPENAI_MODEL"\n')
    monkeypatch.setenv("OPENAI_API_KEY", "")
    monkeypatch.setenv("OPENAI_MODEL", "mine")

    assert run(repo, "run_demo.sh").stdout.splitlines()[-1] == "unset mine"
