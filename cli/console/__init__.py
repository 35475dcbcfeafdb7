"""The operator's console: goals in plain language, and a few commands."""

import contextlib
import shlex
import signal
from collections.abc import Callable
from pathlib import Path

from curiosity_bt.behaviors.checks import checks_for, parse_checks
from curiosity_bt.cli.console.watch import Watch, plain
from curiosity_bt.cli.keyboard import Keyboard
from curiosity_bt.cli.line_editor import ConsoleCompleter, line_editor
from curiosity_bt.cli.terminal import Terminal, files_of, print_files
from curiosity_bt.cli.tree_view import tree_view
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.common.text import read_text
from curiosity_bt.missions.goals import OperatorsPlan
from curiosity_bt.missions.live import LiveSession
from curiosity_bt.missions.operator.interrupts import Interrupts
from curiosity_bt.missions.operator.saving import save_skill
from curiosity_bt.missions.operator.steering import is_stop, steer_of
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.missions.session import MissionRequest, Series
from curiosity_bt.tracing.payloads import Summary
from curiosity_bt.tracing.snapshot import Snapshot
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.world.places import START

COMMANDS = {
    ":demo": "survey the ground",
    ":status": "report the rover's state, the last score and the last error",
    ":cap": "take one picture",
    ":stop": "stop the rover and its mission, as Ctrl-C, stop and 止まれ do",
    ":pause": "during a mission: stop the rover, and hold the mission",
    ":resume": "go on after a pause",
    ":tree": "print the tree as it last stood",
    ":run": "SUBTREE KEY=VALUE ...: run one subtree, through the same tree and interlock",
    ":plan": "FILE: run your own plan, with no model",
    ":save": "NAME: keep the last plan that ran as a skill",
    ":mark": "NAME: give a name to the place where the rover stands",
    ":places": "list the places",
    ":require": "CHECK: add a check to the next goal or plan. With no check, drop those that wait",
    ":go": "meet the checks that wait, with no other goal",
    ":help": "print this",
    ":quit": "leave",
}
_SAVED_SKILLS = Path("saved_skills")


class OperatorConsole:
    def __init__(self, session: LiveSession, series: Series, catalogue: Catalogue, *, ros: bool) -> None:
        self._session, self._series, self._is_on_ros, config = session, series, ros, series.config
        self._catalogue = catalogue
        self._checks = checks_for(config.robot)
        self._terminal = Terminal()
        self._keyboard = Keyboard()
        self._require: tuple[str, ...] = ()
        self._tree = Snapshot()
        self._interactive = self._keyboard.is_terminal and self._terminal.is_terminal
        self._read: Callable[[], str | None] = lambda: self._keyboard.line(None)
        if self._interactive:
            completer = ConsoleCompleter(
                COMMANDS, config.goals, lambda: (self._catalogue, session.known.places)
            )
            edit = line_editor(completer, scrub=series.endpoint.scrub)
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
            self._terminal.say(self._session.stop().result())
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
        elif command in (":plan", ":save", ":mark"):
            if not rest:
                raise InputError(f"Write {command} {COMMANDS[command]}.")
            {":plan": self._plan, ":save": self._save, ":mark": self._mark}[command](_argument(line))
        elif command == ":require":
            self._require = (
                tuple(map(str, parse_checks([*self._require, rest], self._checks))) if rest else ()
            )
            self._terminal.say(f"The next goal requires: {'; '.join(self._require) or 'nothing'}")
        elif rest.strip():
            raise InputError(f"{command} takes nothing after it.")
        elif command == ":quit":
            raise EOFError
        elif command == ":places":
            self._places()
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

    def _plan(self, file: str) -> None:
        path = Path(file).expanduser()
        text, goal = read_text(path), f"Run {path.name}"
        self._run(MissionRequest(goal=goal, kind=OperatorsPlan.kind, plan=text, require=self._require))
        self._require = ()  # They wait on if the plan has a mistake.

    def _mark(self, name: str) -> None:
        self._run(MissionRequest.of_choice(f"mark name={shlex.quote(name)}"))

    def _save(self, name: str) -> None:
        series, known, say = self._series, self._session.known, self._terminal.say
        if known.last_plan is None:
            raise InputError("No plan has run yet. Give a goal that takes several steps, or :plan FILE.")
        name, folder = plain(name), series.source.folder or _SAVED_SKILLS
        series.config, path = save_skill(name, known.last_plan, series.config, known.places, folder)
        say(f"Saved the skill {name} in {path}:", "bold")
        for line in series.config.skills[name].plan.expandtabs(4).split("\n"):
            say(f"    {line}")
        if self._is_on_ros:
            say(f"The supervisor does not know it yet. Launch it anew with config_dir:={folder.absolute()}")
        else:
            self._catalogue = load_catalogue(series.config)
            say(f"It is offered from now on. Try :run {name}")
        if series.source.folder is None:
            say(f"To have it next time, add --config {folder}")

    def _places(self) -> None:
        if self._is_on_ros:  # Only a mission's start tells the supervisor's places, and others may mark some.
            self._session.start(MissionRequest.of_choice("report_status")).result.result()
        places = self._session.known.places
        rows = [
            (
                ", ".join([name, *place.aliases]),
                f"{round(place.x_m, 2) + 0:g}",
                f"{round(place.y_m, 2) + 0:g}",
                "" if place.heading_deg is None else f"{place.heading_deg:g}",
                place.description if name in places.declared or name == START else "marked",
            )
            for name, place in places
        ]
        unset = [] if places.get(START) else [(START, "", "", "", "where the first mission will begin")]
        self._terminal.table(("place", "x_m", "y_m", "heading_deg", ""), [*unset, *rows])

    def _run_goal(self, goal: str | None, kind: str | None = None) -> None:
        require, self._require = self._require, ()
        self._run(MissionRequest(goal=goal, kind=kind, require=require))

    def _run(self, request: MissionRequest) -> None:
        is_by_hand = request.choice is not None
        with Interrupts() as signalled, contextlib.closing(self._session.start(request)) as mission:
            watch = Watch(self._terminal, self._keyboard, mission, is_interactive=self._interactive)
            folder = watch.follow(signalled)
        self._tree, summary = watch.story.snapshot, watch.summary
        if folder:
            files = files_of(Path(folder), Summary.of(summary).image if summary else None) or {"run": folder}
            captures = sorted(Path(folder).glob("captures/*")) if is_by_hand else []
            shown = {"picture": str(captures[-1])} if captures else {} if is_by_hand else files
            print_files(self._terminal, shown)
        if signalled.signal not in (None, signal.SIGINT):
            raise SystemExit(130)


def _argument(line: str) -> str:
    """What follows the command, as it was typed, less any quotes round it."""
    text = line.split(maxsplit=1)[-1]
    return text[1:-1] if len(text) > 2 and text[0] + text[-1] in ('""', "''", "「」") else text
