"""The plan that runs, on a terminal: its text round the running line, and the round."""

from rich.text import Text

from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import StepMark
from curiosity_bt.tracing.story import place_text


class PlanView:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self.lines: list[str] = []
        """Those of the present decision, if it is a plan."""
        self._mark = StepMark()
        self._state = ("", "")

    def add(self, event: Event) -> None:
        if event.kind == "DECIDE" or (event.kind == "OBSERVE" and "plan" in event.data):
            plan = event.data.get("plan")
            self.lines, self._mark = plan.rstrip().expandtabs(4).split("\n") if plan else [], StepMark()
        elif event.kind in ("OBSERVE", "RESULT") and event.data.get("line"):
            self._mark = StepMark.of(event)
            is_running = event.kind == "OBSERVE"
            self._state = ("▶", "bold blue") if is_running else ("✓", "green") if event.ok else ("✗", "red")

    def rows(self, height: int) -> list[Text]:
        """A heading, and as many lines as fit under it."""
        if not self.lines:
            return []
        text, line, room = self._terminal.text, self._mark.line, height - 1
        first = max(0, min((line or 1) - 1 - room // 2, len(self.lines) - room))
        where = f": {place_text(self._mark)}" if line else ""
        rows = [
            text(f"Plan{f' of {len(self.lines)} lines' if len(self.lines) > room else ''}{where}", "bold")
        ]
        for number, written in enumerate(self.lines[first : first + room], start=first + 1):
            mark, style = self._state if number == line else (" ", "")
            rows.append(text(f"{mark} {number:{len(str(len(self.lines)))}}  {written}", style))
        for row in rows:
            row.no_wrap, row.overflow = True, "ellipsis"
        return rows
