"""Places with names. A name is found whatever its case, its width, and its spaces or underscores."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from curiosity_bt.common.errors import InputError

START = "start"
LONGEST_NAME = 60


@dataclass(frozen=True)
class Place:
    x_m: float
    y_m: float
    heading_deg: float | None = None
    aliases: tuple[str, ...] = ()
    description: str = ""

    @property
    def point(self) -> tuple[float, float]:
        return self.x_m, self.y_m


class NameTakenError(InputError):
    def __init__(self, place: str, why: str) -> None:
        super().__init__(why)
        self.place = place


class Places:
    """The places of the config, `start`, and the marked ones. It never changes: marking makes a new one.

    A name may be known before its place is, as `start` is before the first pose.
    """

    def __init__(
        self, declared: Mapping[str, Place], marked: Mapping[str, Place | None] | None = None
    ) -> None:
        """Raises `NameTakenError` if two declared places share a name or an alias."""
        self.declared, self.marked = declared, {START: None, **(marked or {})}
        self._names = {_folded(name): name for name in self.marked}
        for name, place in declared.items():
            for word in (name, *place.aliases):
                if (other := self._names.setdefault(_folded(word), name)) != name or name == START:
                    raise NameTakenError(name, f"'{word}' is already a name of the place '{other}'")

    def __iter__(self) -> Iterator[tuple[str, Place]]:
        """Those whose position is known."""
        return ((name, place) for name, place in (*self.marked.items(), *self.declared.items()) if place)

    def name_of(self, word: str) -> str:
        """The proper name for a name or an alias. Raises `InputError`, which lists the near ones."""
        if (name := self._names.get(_folded(word))) is None:
            near = difflib.get_close_matches(_folded(word)[:LONGEST_NAME], self._names, n=8, cutoff=0)
            names = ", ".join(dict.fromkeys(self._names[each] for each in near))
            raise InputError(f"there is no place '{word:.60}'. The nearest names are: {names}")
        return name

    def get(self, word: str) -> Place | None:
        name = self._names.get(_folded(word), "")
        return self.declared.get(name) or self.marked.get(name)

    def named_in(self, text: str) -> set[str]:
        """The places whose name or alias stands in the text. A Latin one must be a whole word there."""
        text = _folded(text)
        words = (word for word in self._names if word in text)
        return {
            self._names[word]
            for word in words
            if re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])" if word.isascii() else "", text)
        }

    def with_start(self, place: Place) -> "Places":
        return Places(self.declared, {**self.marked, START: place})

    def with_mark(self, word: str, place: Place | None) -> "Places":
        """A mark moves an earlier one of that name. Raises `InputError` for a name that it cannot take."""
        name = self._names.get(_folded(word), word.strip())
        if not (_folded(name) and len(name) <= LONGEST_NAME and name.isprintable()):
            raise InputError(f"a place's name has 1 to {LONGEST_NAME} characters, on one line")
        if name == START or name in self.declared:
            raise InputError(f"'{name}' is a fixed place, and cannot be marked anew")
        return Places(self.declared, {**self.marked, name: place or self.marked.get(name)})


def _folded(word: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", word).casefold().replace("_", " ").split())
