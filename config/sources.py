"""Where each setting came from, so that an error can name the file."""

from collections.abc import Sequence

Key = tuple[str, ...]
Sources = Sequence[tuple[Key, str]]
"""Each key that a layer set, and that layer's name, in the order laid."""


def source_of(key: Key, sources: Sources) -> str:
    """The last layer that set this key, something inside it, or something around it."""
    for changed, source in reversed(sources):
        if changed[: len(key)] == key[: len(changed)]:
            return source
    return "the defaults"
