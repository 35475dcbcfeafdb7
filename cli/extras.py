"""The optional libraries. Only the command that needs one imports it."""

import importlib.util
import shlex
import sys

from curiosity_bt.common.errors import InputError

EXTRAS = {"mcp": "mcp>=2.3,<3", "mcap": "rosbags>=0.11,<0.12"}


def require_extra(extra: str) -> None:
    """Raises `InputError`, with the command that installs it."""
    requirement = EXTRAS[extra]
    if importlib.util.find_spec(requirement.partition(">")[0]) is None:
        command = shlex.join([sys.executable, "-m", "pip", "install", requirement])
        raise InputError(
            f"This needs the optional extra '{extra}'. Install it with: {command}\n"
            f"In the checkout, pip install -e '.[{extra}]' does the same."
        )
