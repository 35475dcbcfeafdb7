"""The optional libraries. Only the command that needs one imports it."""

import importlib.util
import shlex
import sys

from curiosity_bt.common.errors import InputError

EXTRAS = {
    "mcp": ["mcp>=2.3,<3"],
    "mcap": ["rosbags>=0.11,<0.12"],
    "serve": ["sse-starlette>=3", "starlette>=1,<2", "uvicorn>=0.30"],
}


def require_extra(extra: str) -> None:
    """Raises `InputError`, with the command that installs it."""
    modules = (each.partition(">")[0].replace("-", "_") for each in EXTRAS[extra])
    if not all(map(importlib.util.find_spec, modules)):
        command = shlex.join([sys.executable, "-m", "pip", "install", *EXTRAS[extra]])
        raise InputError(
            f"This needs the optional extra '{extra}'. Install it with: {command}\n"
            f"In the checkout, pip install -e '.[{extra}]' does the same."
        )
