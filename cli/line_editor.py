"""Line editing: the console's prompt, with history and completion, and the line under a live view."""

import codecs
import contextlib
import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from prompt_toolkit import Application, PromptSession
from prompt_toolkit.application.current import set_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.input import DummyInput
from prompt_toolkit.input.vt100_parser import Vt100Parser
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, Layout, Window
from prompt_toolkit.output import DummyOutput

from curiosity_bt.config.schema.wording import Goals
from curiosity_bt.tracing.text import printable
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.parameters import PlaceName
from curiosity_bt.world.places import START, Places

# The others need a screen or an event loop, or are prefixes that would swallow the first letter of a stop.
_EDITING_KEYS = {
    *(Keys.Enter, Keys.ControlJ, Keys.Backspace, Keys.Delete, Keys.Left, Keys.Right, Keys.Home, Keys.End),
    *(Keys.ControlA, Keys.ControlE, Keys.ControlK, Keys.ControlU, Keys.ControlW),
}


class HiddenEditor:
    """Edits a line as the prompt does, but draws nothing and never waits. `entered` gets each whole line."""

    def __init__(self, entered: Callable[[bytes], None]) -> None:
        def accept(buffer: Buffer) -> bool:
            entered(buffer.text.encode(errors="surrogateescape"))
            return False

        self.buffer = Buffer(multiline=False, accept_handler=accept)
        layout = Layout(Window(BufferControl(self.buffer)))
        self._app = Application[None](layout, input=DummyInput(), output=DummyOutput())
        self._app.timeoutlen = None  # type: ignore[assignment]  # A timer would need an event loop.
        self._parser = Vt100Parser(self._press)
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")

    def feed(self, keys: bytes) -> None:
        with set_app(self._app):
            self._parser.feed_and_flush(self._decoder.decode(keys))

    def _press(self, press: KeyPress) -> None:
        if press.key in _EDITING_KEYS:
            self._app.key_processor.feed(press)
            self._app.key_processor.process_keys()
        elif not isinstance(press.key, Keys):
            self.buffer.insert_text(press.data)


class ConsoleCompleter(Completer):
    """Completes commands, goal templates, files after `:plan`, subtrees and their parameters, and places."""

    def __init__(
        self, commands: Mapping[str, str], goals: Goals, present: Callable[[], tuple[Catalogue, Places]]
    ) -> None:
        """`present` gives what is offered and known now, since skills and places are added meanwhile."""
        self._starts = {**commands, **dict.fromkeys((*goals.survey, *goals.question), "")}
        self._present = present

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line, (catalogue, places) = document.text_before_cursor.lstrip(), self._present()
        command, space, rest = line.partition(" ")
        names = {
            START: "",
            **{word: each.description for name, each in places for word in (name, *each.aliases)},
        }
        if command == ":plan" and space:
            yield from PathCompleter(expanduser=True).get_completions(Document(rest.lstrip()), complete_event)
        elif command in (":run", ":require") and (found := list(_places(rest, catalogue, names))):
            yield from found
        elif command == ":run" and space:
            *before, typed = rest.split(" ")
            yield from _starting(typed, _after_run([word for word in before if word], catalogue))
        else:
            yield from _starting(line, self._starts)
            if space and not command.startswith(":") and (word := line.rpartition(" ")[2]):
                yield from _starting(word, names)


def _starting(typed: str, hints: Mapping[str, str]) -> Iterator[Completion]:
    for word, hint in hints.items():
        if word.lower().startswith(typed.lower()):
            yield Completion(word, -len(typed), display_meta=printable(hint))


def _places(rest: str, catalogue: Catalogue, names: Mapping[str, str]) -> Iterator[Completion]:
    """For a value that is a place: `place=`, a check's `of=`, or such a parameter of a skill."""
    before, _, typed = rest.rpartition("=")
    subtree = catalogue.offered.get(rest.lstrip().partition(" ")[0])
    own = [each.name for each in subtree.parameters if isinstance(each, PlaceName)] if subtree else []
    if before.rpartition(" ")[2] in ("place", "of", *own):
        for each in _starting(typed.lstrip("'\""), names):
            text = shlex.quote(each.text) if re.search(r"""[\s'"\\]""", each.text) else each.text
            yield Completion(text, -len(typed), display_meta=each.display_meta)


def _after_run(words: list[str], catalogue: Catalogue) -> dict[str, str]:
    if not words:
        return {subtree.name: subtree.description for subtree in catalogue}
    if (subtree := catalogue.offered.get(words[0])) is None:
        return {}
    given = dict.fromkeys(word.partition("=")[0] for word in words[1:])
    forms = [given] if given.keys() & {"x_m", "y_m"} else [given, {"place": None}]
    return {
        f"{parameter.name}={word}": parameter.hint
        for form in forms
        for parameter in subtree.parameters_for(form)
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


def line_editor(completer: Completer, *, scrub: Callable[[str], str]) -> Callable[[str], str]:
    """A function that reads the rest of a line. Ctrl-C raises `KeyboardInterrupt`, and Ctrl-D `EOFError`."""
    history: History
    try:
        folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "curiosity_bt"
        folder.mkdir(parents=True, exist_ok=True)
        history = _ScrubbedHistory(folder / "history", scrub)
    except (OSError, RuntimeError):
        history = InMemoryHistory()
    session = PromptSession[str]("rover> ", history=history, completer=completer, complete_while_typing=False)
    return lambda begun: session.prompt(default=begun)
