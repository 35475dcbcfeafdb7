"""The last lines of the Trace, as the visualizer shows them."""

import re
import textwrap
import unicodedata
from collections import deque
from dataclasses import dataclass

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Choice, Start, Summary
from curiosity_bt.tracing.story import check_text
from curiosity_bt.tracing.text import printable, score_text

_LINES = 10
_LONGEST = 400
_COLUMNS = 80
_PUNCTUATION = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-", "→": "->", "°": " deg"}
)


@dataclass(frozen=True)
class Entry:
    head: str
    """The decision and the kind."""
    text: str
    """The subtree, the score, the result and the message, where they apply."""
    ok: bool | None

    @property
    def ascii(self) -> str:
        """One line for a marker. RViz's font draws nothing else, and it does not wrap."""
        letters = (
            each for each in unicodedata.normalize("NFKD", self.text) if not unicodedata.combining(each)
        )
        line = re.sub(r"[^ -~](.*[^ -~])?", "(see the Trace panel)", "".join(letters).translate(_PUNCTUATION))
        return textwrap.shorten(f"{self.head} {line}", _COLUMNS, placeholder=" ...")


class RecentLines:
    def __init__(self) -> None:
        self.entries: deque[Entry] = deque(maxlen=_LINES)

    def add(self, event: Event) -> bool:
        """Returns whether the event is shown. Ticks and commands are not."""
        if event.kind in ("TICK", "ACT") or not event.message:
            return False
        if event.kind == "START":
            self.entries.clear()
        parts = [event.tool_name or ""] if event.kind == "RESULT" else []
        if event.kind in ("RESULT", "SUMMARY"):
            parts.append(
                Summary.of(event).outcome if event.kind == "SUMMARY" else "ok" if event.ok else "failed"
            )
            parts += [] if event.score is None else [f"score {score_text(event.score)}"]
        text = f"{' '.join(parts)}: {event.message}" if parts else event.message
        head = f"#{event.decision} {event.kind}" if event.decision else event.kind
        is_plain = event.kind == "OBSERVE" or (
            event.kind == "SUMMARY" and Summary.of(event).is_unchecked_claim
        )
        self.entries.append(Entry(head, printable(text[:_LONGEST]), None if is_plain else event.ok))
        if event.kind == "SUMMARY":
            self.entries.extend(
                Entry("CHECK", printable(check_text(each)), each.ok) for each in Summary.of(event).checks
            )
        elif event.kind in ("START", "DECIDE"):
            required = (Start if event.kind == "START" else Choice).of(event).require
            self.entries.extend(Entry("CHECK", printable(each), None) for each in required)
        return True
