"""The flight rules, filled from the live config so that prompt and enforcement cannot drift apart."""

import hashlib
import json

from curiosity_bt.config.loader.placeholders import fill
from curiosity_bt.config.schema import Config


def filled_rules(config: Config) -> dict[str, str]:
    values = config.placeholders()
    return {name: fill(text, values).strip() for name, text in config.rules.items() if text is not None}


def rules_hash(config: Config) -> str:
    """SHA-256 of the rules as the model reads them."""
    return hashlib.sha256(json.dumps(filled_rules(config)).encode()).hexdigest()
