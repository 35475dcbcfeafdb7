"""The operator's console: goals in plain language, and a few commands."""

import contextlib
import signal
import unicodedata
from collections.abc import Callable
from pathlib import Path

from curiosity_bt.behaviors.checks import checks_for, parse_checks
from curiosity_bt.cli.keyboard import Keyboard, KeyboardApprover
from curiosity_bt.cli.line_editor import line_editor
from curiosity_bt.cli.terminal import Terminal, files_of, print_files
from curiosity_bt.cli.views import StoryPrinter, tree_view
from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.errors import InputError, suggestion
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.interrupts import Interrupts
from curiosity_bt.missions.session import Request, Session
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Summary
from curiosity_bt.trees.catalogue import Catalogue

COMMANDS = {
    ":demo": "survey the ground",
    ":status": "report the rover's state, the last score and the last error",
    ":cap": "take one picture",
    ":stop": "stop the rover and its mission, as Ctrl-C does",
    ":tree": "print the tree as it last stood",
    ":run": "SUBTREE KEY=VALUE ...: run one subtree, through the same tree and interlock",
    ":require": "CHECK: add a check to the next goal. With no check, drop those that wait",
    ":go": "meet the checks that wait, with no other goal",
    ":help": "print this",
    ":quit": "leave",
}


class OperatorConsole:
    def __init__(self, session: Session, catalogue: Catalogue, config: Config, *, endpoint: Endpoint) -> None:
        self._session = session
        self._catalogue = catalogue
        self._checks = checks_for(config.robot)
        self._terminal = Terminal()
        self._keyboard = Keyboard()
        self._require: tuple[str, ...] = ()
        self._story = StoryPrinter(self._terminal)
        self._interactive = self._keyboard.is_terminal and self._terminal.is_terminal
        self._read: Callable[[], str | None] = lambda: self._keyboard.line(None)
        if self._interactive:
            self._read = line_editor(COMMANDS, catalogue, config.goals, scrub=endpoint.scrub)

    def run(self) -> int:
        """Returns the exit status. From a pipe, a line that could not be run makes it 2."""
        status = 0
        if self._interactive:
            self._terminal.say(
                "Type a goal, or :help. Tab completes. Ctrl-C stops a mission, Ctrl-D leaves.", "dim"
            )
        while True:
            try:
                if line := (self._read() or "").strip():
                    self._obey(line)
            except InputError as error:
                self._terminal.error(str(error))
                status = 0 if self._interactive else 2
            except KeyboardInterrupt:
                if not self._interactive:
                    return 130
            except EOFError:
                return status

    def _obey(self, line: str) -> None:
        command, _, rest = _plain(line).partition(" ")
        command = command.lower()
        if not command.startswith(":"):
            self._run_goal(line)
        elif command not in COMMANDS:
            raise InputError(f"There is no command '{command:.40}'. {suggestion(command, COMMANDS)}")
        elif command == ":run":
            self._run(Request.of_choice(rest.strip()))
        elif command == ":require":
            self._require = (
                tuple(map(str, parse_checks([*self._require, rest], self._checks))) if rest else ()
            )
            self._terminal.say(f"The next goal requires: {'; '.join(self._require) or 'nothing'}")
        elif rest.strip():
            raise InputError(f"{command} takes nothing after it.")
        elif command == ":quit":
            raise EOFError
        elif command == ":stop":
            self._terminal.say(self._session.stop())
        elif command == ":tree":
            self._print_tree()
        elif command == ":help":
            self._terminal.table(("command", "does"), [*COMMANDS.items(), ("anything else", "is a goal")])
            self._terminal.table(("subtree", "does"), [(s.signature, s.description) for s in self._catalogue])
            self._terminal.table(
                ("check", "holds when"), [kind.form.split(": ") for kind in self._checks.values()]
            )
        elif command == ":go" and not self._require:
            raise InputError("No check waits. Give one first, such as :require at x_m=8 y_m=4")
        elif command in (":demo", ":go"):
            self._run_goal(None, "survey" if command == ":demo" else "free")
        else:
            self._run(Request.of_choice("capture" if command == ":cap" else "report_status"))

    def _run_goal(self, goal: str | None, kind: str | None = None) -> None:
        require, self._require = self._require, ()
        self._run(Request(goal=goal, kind=kind, require=require))

    def _run(self, request: Request) -> None:
        approver = KeyboardApprover(self._keyboard, self._terminal)
        summary: Event | None = None
        is_by_hand = request.choice is not None

        def listen(event: Event) -> None:
            nonlocal summary
            summary = event if event.kind == "SUMMARY" else summary
            # A choice made by hand needs no reasoning, and its closing `finish` says nothing new.
            is_noise = event.actor == "planner" or event.kind == "START" or event.tool_name == "finish"
            is_noise = is_noise or (event.decision is None and event.kind == "ACT")
            if event.kind == "SUMMARY" and Summary.of(event).outcome in ("done", "gave_up"):
                is_noise = True
            if not (is_by_hand and is_noise):
                self._story(event)

        def interrupted() -> bool:
            if self._interactive and approver.proposal is None:
                approver.wants_stop = approver.wants_stop or self._stop_was_typed()
            return signalled() or approver.wants_stop

        with Interrupts() as signalled:
            folder = self._session.run(request, sink=listen, approver=approver, interrupted=interrupted)
        if folder:
            files = files_of(Path(folder), Summary.of(summary).image if summary else None) or {"run": folder}
            captures = sorted(Path(folder).glob("captures/*")) if is_by_hand else []
            shown = {"picture": str(captures[-1])} if captures else {} if is_by_hand else files
            print_files(self._terminal, shown)
        if signalled.signal not in (None, signal.SIGINT):
            raise SystemExit(130)

    def _stop_was_typed(self) -> bool:
        """While a mission runs, only :stop and :tree are heard."""
        with contextlib.suppress(EOFError):
            line = _plain(self._keyboard.line() or "").lower()
            if line == ":tree":
                self._print_tree()
            elif line and line != ":stop":
                self._terminal.say("A mission is running. :stop or Ctrl-C ends it.", "yellow")
            return line == ":stop"
        return False

    def _print_tree(self) -> None:
        self._terminal.print(tree_view(self._terminal, self._story.snapshot))


def _plain(line: str) -> str:
    """Full-width letters, colons and spaces, as a Japanese input method leaves them, made plain."""
    return " ".join(unicodedata.normalize("NFKC", line).split())
