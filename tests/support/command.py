"""Runs `curiosity-bt` as a user does, in a process of its own."""

import os
import subprocess
import sys
import time

COMMAND = (sys.executable, "-m", "curiosity_bt.cli")


def cli(*args, env=None, stdin="", status=0):
    """The finished process. It must exit with `status`, and show no traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, args)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "COLUMNS": "160", **(env or {})},
        timeout=800,
        check=False,
    )
    assert "Traceback" not in done.stderr + done.stdout
    assert done.returncode == status, done.stdout + done.stderr
    return done


def start(*args, env=None, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    environment = {**os.environ, **(env or {})}
    return subprocess.Popen(
        [*COMMAND, *map(str, args)], env=environment, encoding="utf-8", **pipes, **options
    )


def wait_for(holds, timeout_s=300):
    deadline_s = time.monotonic() + timeout_s
    while not holds():
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.02)


def wait_for_text(path, text):
    wait_for(lambda: path.exists() and text in path.read_text(errors="replace"))
