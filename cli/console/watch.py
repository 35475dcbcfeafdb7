"""The console during one mission: it shows the story and the tree, and hears the operator."""

import contextlib
import unicodedata
from collections import deque
from collections.abc import Iterator

from rich.console import Group, RenderableType

from curiosity_bt.cli.keyboard import Keyboard, KeyboardApprover
from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.cli.views import LiveStory, StoryPrinter, tree_view
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.operator.steering import LONGEST_HINT, Steer, is_stop, mentions_stop, steer_of
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Observation, Summary
from curiosity_bt.tracing.story import state_text

_HELP = "stop, :pause, :resume, :status, or a hint for the next decision"


def plain(line: str) -> str:
    """Full-width letters, colons and spaces, as a Japanese input method leaves them, made plain."""
    return " ".join(unicodedata.normalize("NFKC", line).split())


class Watch:
    """Only a terminal steers. Lines from a pipe wait their turn, unless a proposal needs a ruling."""

    def __init__(
        self,
        terminal: Terminal,
        keyboard: Keyboard,
        *,
        is_interactive: bool,
        is_by_hand: bool,
        is_brief: bool,
    ) -> None:
        self._terminal, self._keyboard = terminal, keyboard
        self._is_interactive, self._is_by_hand = is_interactive, is_by_hand
        self.approver = KeyboardApprover(self if is_interactive else keyboard, self._say)
        self.summary: Event | None = None
        self._steers: list[Steer] = []
        self._rulings: deque[str] = deque()
        self._notices: deque[tuple[str, str]] = deque(maxlen=2)
        self._is_paused = self._has_ended_input = False
        self._choice = self._begun = ""
        is_live = is_interactive and not is_brief and LiveStory.fits(terminal)
        self.story = LiveStory(terminal, self._footer) if is_live else StoryPrinter(terminal)

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        is_live = isinstance(self.story, LiveStory)
        with (
            self._keyboard.without_echo() if is_live else contextlib.nullcontext(),
            contextlib.closing(self.story),
        ):
            yield

    def __call__(self, event: Event) -> None:
        """The mission's sink."""
        self.summary = event if event.kind == "SUMMARY" else self.summary
        self._choice = event.message if event.kind == "DECIDE" else self._choice
        if event.kind == "OBSERVE" and event.actor == "operator":
            self._notices.clear()
            if (steer := Observation.of(event).steer) in ("pause", "resume"):
                self._is_paused = steer == "pause"
            elif steer == "hint" and mentions_stop(event.message):
                self._say("That was a hint, and stops nothing. To stop, type only: stop", "bold yellow")
            self.approver.ask_again()
        if not (self._is_by_hand and _is_noise(event)):
            self.story(event)
        elif event.kind == "START" and isinstance(self.story, LiveStory):
            self.story.open()

    def wants_stop(self) -> bool:
        self._listen()
        return self.approver.wants_stop

    def steering(self) -> list[Steer]:
        steers, self._steers = self._steers, []
        return steers

    def line(self) -> str | None:
        """The next line that was meant for the approver."""
        if self._has_ended_input and not self._rulings:
            raise EOFError
        return self._rulings.popleft() if self._rulings else None

    def wait(self, timeout_s: float) -> None:
        self._keyboard.wait(timeout_s)

    def take_type_ahead(self) -> list[str]:
        """What was typed or begun before a question is no answer to it. It is a stop, a command or a hint."""
        self._rulings.clear()
        for line in self._keyboard.take_type_ahead():
            self._obey(line, is_asked=False)
        self._begun = self._keyboard.typed.strip()
        return []

    def _listen(self) -> None:
        try:
            while self._is_interactive and (line := self._keyboard.line()) is not None:
                was_begun, self._begun = bool(self._begun) and line.startswith(self._begun), ""
                self._obey(line, is_asked=self.approver.proposal is not None and not was_begun)
        except EOFError:
            self._has_ended_input = True
        except InputError as error:
            self._say(str(error), "red")

    def _obey(self, line: str, *, is_asked: bool) -> None:
        command, steer = plain(line).lower(), steer_of(line)
        if is_stop(line) or command == ":quit":
            self.approver.wants_stop = True
        elif command == ":tree":
            self._terminal.print(tree_view(self._terminal, self.story.snapshot))
        elif command == ":status":
            state = self.story.snapshot.state
            doing = f"{'Paused' if self._is_paused else 'Running'}: {self._choice or 'no choice yet'}"
            self._say(f"{doing}. {state_text(state) if state else 'No state yet'}.", "bold")
        elif steer.kind == "resume" and not self._is_paused and Steer("pause") not in self._steers:
            self._say("The mission is not paused.", "yellow")
        elif steer.kind != "hint":
            self._steers.append(steer)
        elif command.startswith(":"):
            self._say(f"A mission is running. Type {_HELP}.", "yellow")
        elif is_asked and self._is_paused:
            self._say("The mission is paused. Type :resume, and then answer the question.", "yellow")
        elif is_asked:
            self._rulings.append(line)
        elif len(line) > LONGEST_HINT:
            self._say(f"A hint has {LONGEST_HINT} characters at most. That one was not passed on.", "red")
        elif line and self._is_by_hand:
            self._say("You chose this step, so no planner would read a hint. Type stop to end it.", "yellow")
        elif line:
            self._steers.append(steer)

    def _say(self, text: str, style: str) -> None:
        if isinstance(self.story, LiveStory):
            self._notices.append((text, style))
        else:
            self._terminal.say(text, style)

    def _footer(self) -> RenderableType:
        text = self._terminal.text
        advice = (
            text("PAUSED. Type :resume to go on, or stop.", "bold yellow")
            if self._is_paused
            else text(
                "Answer the question, or type stop." if self.approver.proposal else f"Type {_HELP}.", "dim"
            )
        )
        notices = [text(*notice) for notice in list(self._notices)]
        return Group("", advice, *notices, text(f"> {self._keyboard.typed_with_cursor}"))


def _is_noise(event: Event) -> bool:
    """A choice made by hand needs no reasoning, and its closing `finish` says nothing new."""
    if event.kind == "SUMMARY":
        return Summary.of(event).outcome in ("done", "gave_up")
    is_last_stop = event.decision is None and event.kind == "ACT"
    return event.actor == "planner" or event.kind == "START" or event.tool_name == "finish" or is_last_stop
