"""The console's prompt, with history and completion."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from curiosity_bt.config.schema.wording import Goals
from curiosity_bt.trees.catalogue import Catalogue


class ConsoleCompleter(Completer):
    """Completes commands and goal templates, and after `:run` the subtrees and their parameters."""

    def __init__(self, commands: Mapping[str, str], catalogue: Catalogue, goals: Goals) -> None:
        self._starts = {**commands, **dict.fromkeys((*goals.survey, *goals.question), "")}
        self._catalogue = catalogue

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor.lstrip()
        candidates = self._starts
        if typed.startswith(":run "):
            _, *before, typed = typed.split(" ")
            candidates = self._after_run([word for word in before if word])
        for word, hint in candidates.items():
            if word.lower().startswith(typed.lower()):
                yield Completion(word, -len(typed), display_meta=hint)

    def _after_run(self, words: list[str]) -> dict[str, str]:
        if not words:
            return {subtree.name: subtree.description for subtree in self._catalogue}
        subtree = self._catalogue.offered.get(words[0])
        given = {word.partition("=")[0] for word in words}
        return {
            f"{parameter.name}={word}": parameter.hint
            for parameter in (subtree.parameters if subtree else ())
            if parameter.name not in given
            for word in (parameter.schema.get("enum", [""]))
        }


class _ScrubbedHistory(FileHistory):
    """A key that was pasted by mistake must not reach the file."""

    def __init__(self, path: Path, scrub: Callable[[str], str]) -> None:
        super().__init__(path)
        self._scrub = scrub

    def store_string(self, string: str) -> None:
        with contextlib.suppress(OSError, UnicodeError):
            super().store_string(self._scrub(string))


def line_editor(
    commands: Mapping[str, str], catalogue: Catalogue, goals: Goals, *, scrub: Callable[[str], str]
) -> Callable[[str], str]:
    """A function that reads the rest of a line. Ctrl-C raises `KeyboardInterrupt`, and Ctrl-D `EOFError`."""
    history: History
    try:
        folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "curiosity_bt"
        folder.mkdir(parents=True, exist_ok=True)
        history = _ScrubbedHistory(folder / "history", scrub)
    except (OSError, RuntimeError):
        history = InMemoryHistory()
    completer = ConsoleCompleter(commands, catalogue, goals)
    session = PromptSession[str]("rover> ", history=history, completer=completer, complete_while_typing=False)
    return lambda begun: session.prompt(default=begun)
