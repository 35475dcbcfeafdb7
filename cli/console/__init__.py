"""The operator's console: goals in plain language, and a few commands."""

import signal
from collections.abc import Callable
from pathlib import Path

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.behaviors.checks import checks_for, parse_checks
from curiosity_bt.cli.console.watch import Watch, plain
from curiosity_bt.cli.keyboard import Keyboard
from curiosity_bt.cli.line_editor import line_editor
from curiosity_bt.cli.terminal import Terminal, files_of, print_files
from curiosity_bt.cli.views import tree_view
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.operator.interrupts import Interrupts
from curiosity_bt.missions.operator.steering import is_stop, steer_of
from curiosity_bt.missions.session import MissionRequest, Session
from curiosity_bt.tracing.payloads import Summary
from curiosity_bt.tracing.snapshot import Snapshot
from curiosity_bt.trees.catalogue import Catalogue

COMMANDS = {
    ":demo": "survey the ground",
    ":status": "report the rover's state, the last score and the last error",
    ":cap": "take one picture",
    ":stop": "stop the rover and its mission, as Ctrl-C, stop and 止まれ do",
    ":pause": "during a mission: stop the rover, and hold the mission",
    ":resume": "go on after a pause",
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
        self._tree = Snapshot()
        self._interactive = self._keyboard.is_terminal and self._terminal.is_terminal
        self._read: Callable[[], str | None] = lambda: self._keyboard.line(None)
        if self._interactive:
            edit = line_editor(COMMANDS, catalogue, config.goals, scrub=endpoint.scrub)
            self._read = lambda: edit(self._keyboard.take_typed())

    def run(self) -> int:
        """Returns the exit status. From a pipe, a line that could not be run makes it 2."""
        status = 0
        if self._interactive:
            self._terminal.say(
                "Type a goal, or :help. Tab completes. stop ends a mission, and Ctrl-D leaves.", "dim"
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
        command, _, rest = plain(line).partition(" ")
        command = command.lower()
        if is_stop(line):
            self._terminal.say(self._session.stop())
        elif steer_of(line).kind != "hint" and command.startswith(":"):
            raise InputError(f"{command} works only during a mission, and none is running here.")
        elif steer_of(line).kind == "pause" and self._interactive:  # The mission may just have ended.
            raise InputError("No mission is running here, so there is nothing to pause.")
        elif not command.startswith(":"):
            self._run_goal(line)
        elif command not in COMMANDS:
            raise InputError(f"There is no command '{command:.40}'. {suggestion(command, COMMANDS)}")
        elif command == ":run":
            self._run(MissionRequest.of_choice(rest.strip()))
        elif command == ":require":
            self._require = (
                tuple(map(str, parse_checks([*self._require, rest], self._checks))) if rest else ()
            )
            self._terminal.say(f"The next goal requires: {'; '.join(self._require) or 'nothing'}")
        elif rest.strip():
            raise InputError(f"{command} takes nothing after it.")
        elif command == ":quit":
            raise EOFError
        elif command == ":tree":
            self._terminal.print(tree_view(self._terminal, self._tree))
        elif command == ":help":
            self._terminal.table(
                ("command", "does"),
                [*COMMANDS.items(), ("anything else", "is a goal, or during a mission a hint")],
            )
            self._terminal.table(("subtree", "does"), [(s.signature, s.description) for s in self._catalogue])
            self._terminal.table(
                ("check", "holds when"), [kind.form.split(": ") for kind in self._checks.values()]
            )
        elif command == ":go" and not self._require:
            raise InputError("No check waits. Give one first, such as :require at x_m=8 y_m=4")
        elif command in (":demo", ":go"):
            self._run_goal(None, "survey" if command == ":demo" else "free")
        else:
            self._run(MissionRequest.of_choice("capture" if command == ":cap" else "report_status"))

    def _run_goal(self, goal: str | None, kind: str | None = None) -> None:
        require, self._require = self._require, ()
        self._run(MissionRequest(goal=goal, kind=kind, require=require))

    def _run(self, request: MissionRequest) -> None:
        is_by_hand = request.choice is not None
        watch = Watch(
            self._terminal,
            self._keyboard,
            is_interactive=self._interactive,
            is_by_hand=is_by_hand,
            is_brief=request.choice in ("capture", "report_status"),
        )
        with Interrupts() as signalled, watch.opened():
            folder = self._session.run(
                request,
                sink=watch,
                approver=watch.approver,
                interrupted=lambda: signalled() or watch.wants_stop(),
                steering=watch.steering,
            )
        self._tree, summary = watch.story.snapshot, watch.summary
        if folder:
            files = files_of(Path(folder), Summary.of(summary).image if summary else None) or {"run": folder}
            captures = sorted(Path(folder).glob("captures/*")) if is_by_hand else []
            shown = {"picture": str(captures[-1])} if captures else {} if is_by_hand else files
            print_files(self._terminal, shown)
        if signalled.signal not in (None, signal.SIGINT):
            raise SystemExit(130)
