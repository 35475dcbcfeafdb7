"""The console during one mission: it shows the story and the tree, and hears the operator."""

import contextlib
import unicodedata
from collections import deque
from collections.abc import Callable

from rich.console import Group, RenderableType

from curiosity_bt.cli.keyboard import Keyboard, KeyboardApprover
from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.cli.tree_view import tree_view
from curiosity_bt.cli.views import LiveStory, StoryPrinter
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.live import LiveMission
from curiosity_bt.missions.operator.steering import Steer, is_stop, mentions_stop, steer_of
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Observation, Summary
from curiosity_bt.tracing.story import state_text
from curiosity_bt.trees.approval import Proposal

_POLL_S = 0.02
_BATCH = 200  # The keyboard is heard after this many events, however far the mission has run ahead.
_HELP = "stop, :pause, :resume, :status, or a hint for the next decision"


def plain(line: str) -> str:
    """Full-width letters, colons and spaces, as a Japanese input method leaves them, made plain."""
    return " ".join(unicodedata.normalize("NFKC", line).split())


class Watch:
    """Only a terminal steers. Lines from a pipe wait their turn, unless a proposal needs a ruling."""

    def __init__(
        self, terminal: Terminal, keyboard: Keyboard, mission: LiveMission, *, is_interactive: bool
    ) -> None:
        self._terminal, self._keyboard, self._mission = terminal, keyboard, mission
        self._is_interactive = is_interactive
        self._approver = KeyboardApprover(self if is_interactive else keyboard, self._say)
        self.summary: Event | None = None
        self._rulings: deque[str] = deque()
        self._notices: deque[tuple[str, str]] = deque(maxlen=2)
        self._has_ended_input = False
        self._choice = self._begun = ""
        is_brief = (mission.request.choice or "").partition(" ")[0] in ("capture", "report_status", "mark")
        is_live = is_interactive and not is_brief and LiveStory.fits(terminal)
        self.story = LiveStory(terminal, self._footer) if is_live else StoryPrinter(terminal)

    def follow(self, interrupted: Callable[[], bool]) -> str | None:
        """Returns the run folder once the mission is over. Raises `InputError` if it cannot run."""
        mission, count, is_live = self._mission, 0, isinstance(self.story, LiveStory)
        with (
            self._keyboard.without_echo() if is_live else contextlib.nullcontext(),
            contextlib.closing(self.story),
        ):
            while True:
                proposal, is_over = mission.proposal, mission.result.done()
                events = mission.events_after(count, _POLL_S, most=_BATCH)
                count += len(events)
                for event in events:
                    self._show(event)
                if is_over and not events:
                    return mission.result.result()
                if len(events) < _BATCH:  # A question comes only when all that leads up to it is shown.
                    self._consult(proposal)
                self._listen()
                if interrupted() or self._approver.wants_stop:
                    mission.abort()

    def _show(self, event: Event) -> None:
        self.summary = event if event.kind == "SUMMARY" else self.summary
        self._choice = event.message if event.kind == "DECIDE" else self._choice
        if event.kind == "OBSERVE" and event.actor == "operator":
            self._notices.clear()
            if Observation.of(event).steer == "hint" and mentions_stop(event.message):
                self._say("That was a hint, and stops nothing. To stop, type only: stop", "bold yellow")
            self._approver.ask_again()
        if "proposal" in event.data or (self._mission.request.choice is not None and _is_noise(event)):
            if event.kind == "START" and isinstance(self.story, LiveStory):
                self.story.open()
        else:
            self.story(event)

    def _consult(self, proposal: Proposal | None) -> None:
        """Puts an open proposal to the operator, and passes on the ruling."""
        if proposal is None or not self._mission.is_open:
            self._approver.cancel()
            return
        if proposal is not self._approver.proposal:
            self._approver.ask(proposal)
            if proposal.lines and isinstance(self.story, LiveStory):
                self.story.lay_out_for_approval()
        if approval := self._approver.poll(0):
            self._mission.answer(proposal, approval)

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
                self._obey(line, is_asked=self._approver.proposal is not None and not was_begun)
        except EOFError:
            self._has_ended_input = True
        except InputError as error:
            self._say(str(error), "red")

    def _obey(self, line: str, *, is_asked: bool) -> None:
        command, steer = plain(line).lower(), steer_of(line)
        if is_stop(line) or command == ":quit":
            self._approver.wants_stop = True
        elif command == ":tree":
            self._terminal.print(tree_view(self._terminal, self.story.snapshot))
        elif command == ":status":
            state = self.story.snapshot.state
            doing = f"{'Paused' if self._mission.is_paused else 'Running'}: {self._choice or 'no choice yet'}"
            self._say(f"{doing}. {state_text(state) if state else 'No state yet'}.", "bold")
        elif steer.kind != "hint":
            self._steer(steer)
        elif command.startswith(":"):
            self._say(f"A mission is running. Type {_HELP}.", "yellow")
        elif is_asked and self._mission.is_paused:
            self._say("The mission is paused. Type :resume, and then answer the question.", "yellow")
        elif is_asked:
            self._rulings.append(line)
        elif line:
            self._steer(steer)

    def _steer(self, steer: Steer) -> None:
        try:
            if why_not := self._mission.steer(steer):
                self._say(f"{why_not}{' Type stop to end it.' if steer.kind == 'hint' else ''}", "yellow")
        except InputError as error:
            self._say(f"{error} It was not passed on.", "red")

    def _say(self, text: str, style: str) -> None:
        if isinstance(self.story, LiveStory):
            self._notices.append((text, style))
        else:
            self._terminal.say(text, style)

    def _footer(self) -> RenderableType:
        text = self._terminal.text
        advice = (
            text("PAUSED. Type :resume to go on, or stop.", "bold yellow")
            if self._mission.is_paused
            else text(
                "Answer the question, or type stop." if self._approver.proposal else f"Type {_HELP}.", "dim"
            )
        )
        notices = [text(*notice) for notice in list(self._notices)]
        return Group("", advice, *notices, text(f"> {self._keyboard.typed_with_cursor}"))


def _is_noise(event: Event) -> bool:
    """A choice made by hand needs no reasoning, and its result says how it ended."""
    if event.kind == "SUMMARY":
        return Summary.of(event).outcome in ("done", "gave_up")
    is_last_stop = event.decision is None and event.kind == "ACT"
    return event.actor == "planner" or event.kind == "START" or event.tool_name == "finish" or is_last_stop
