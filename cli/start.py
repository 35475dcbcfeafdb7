"""How every executable of the ROS package starts. Until the dependencies are found, it imports none."""

import importlib.metadata
import os
import signal
import sys
from pathlib import Path

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_NO_DEPENDENCIES = (
    "curiosity_bt: {python} lacks {missing}. Run `make setup` in {checkout}, or activate a venv that has the "
    "pip dependencies: see docs/ros.md."
)


def start(executable: str, *, checkout: str) -> int:
    """Runs a node, or the command line, and returns the exit status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, and no node needs them.
    if _missing():
        _borrow_venv(Path(checkout))
    if missing := _missing():
        text = _NO_DEPENDENCIES.format(python=sys.executable, missing=missing, checkout=checkout)
        print(text, file=sys.stderr)
        return 2
    if executable == "curiosity-bt":
        from curiosity_bt.cli.main import main

        main()
        return 0
    # rclpy's own handlers would end the context before a stop could be sent.
    caught: list[int] = []
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda number, _: caught.append(number))
    from curiosity_bt.nodes.common.program import run

    # `ros2 launch` passes no SIGTERM on. Its nodes would be left driving the rover, with nobody watching.
    parent, is_launched = os.getppid(), "CURIOSITY_BT_LAUNCHED" in os.environ
    status = run(executable, interrupted=lambda: bool(caught) or (is_launched and os.getppid() != parent))
    for number in _ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # Python restores the fatal defaults as it exits.
    return status


def _missing() -> str | None:
    """The first of the dependencies that Ubuntu lacks, or has too old, which this Python lacks too."""
    for name, major in (("pydantic", 2), ("openai", 3)):
        try:
            if int(importlib.metadata.version(name).partition(".")[0]) >= major:
                continue
        except importlib.metadata.PackageNotFoundError:
            pass
        return f"{name} {major}"
    return None


def _borrow_venv(checkout: Path) -> None:
    """Puts the packages of the checkout's .venv after ROS's own, and before the system's."""
    packages = checkout / ".venv/lib/python{}.{}/site-packages".format(*sys.version_info)
    if packages.is_dir():
        sys.path.insert(sys.path.index(os.path.dirname(os.__file__)) + 1, str(packages))
