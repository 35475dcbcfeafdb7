"""Makes a template, its styles and its scripts into one file that can load nothing from elsewhere."""

import base64
import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from curiosity_bt.common.errors import InputError
from curiosity_bt.common.files import written_whole

TEMPLATES = Path(__file__).parent / "templates"


def render(template: str, *, styles: Sequence[str], scripts: Sequence[str], **values: Any) -> str:
    """The page. Its policy allows these styles and scripts, by their hashes, and embedded pictures.

    With the value `is_live`, it may also talk to its own server.
    """
    style, script = _joined(styles), '"use strict";\n' + _joined(scripts)
    policy = (
        f"default-src 'none'; img-src data:; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "base-uri 'none'; form-action 'none'"
    ) + ("; connect-src 'self'" if values.get("is_live") else "")
    page = _environment().get_template(template)
    return page.render(policy=Markup(policy), style=Markup(style), script=Markup(script), **values)


def script_json(value: Any) -> Markup:
    """JSON for a `<script>` element. With no `<` in it, no text can end the element or open a comment."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))


def save(html: str, path: Path) -> Path:
    """Writes the whole page or nothing. A symlink at `path` is replaced, not followed."""
    with written_whole(path) as draft:
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is not a regular file.")
        with draft.open("xb") as file:
            file.write(html.encode("utf-8", "replace"))
    return path


@functools.cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _joined(names: Sequence[str]) -> str:
    return "\n".join((TEMPLATES / name).read_text(encoding="utf-8") for name in names)


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
