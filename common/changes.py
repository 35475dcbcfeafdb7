"""What differs between two configs."""

from collections.abc import Mapping
from typing import Any


def changes_between(before: Any, after: Any, key: str = "") -> dict[str, tuple[Any, Any]]:
    """The old and the new value of each dotted key that differs."""
    if not (isinstance(before, Mapping) and isinstance(after, Mapping)):
        return {} if before == after else {key: (before, after)}
    pairs = (
        changes_between(before.get(name), after.get(name), f"{key}.{name}".lstrip("."))
        for name in {**before, **after}
    )
    return {name: values for each in pairs for name, values in each.items()}
