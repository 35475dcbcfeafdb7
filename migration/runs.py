"""The lines of a Trace that an earlier release stored, as today's release would write them.

An old line is known by its shape. The texts here are those of the old releases, and never change.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from curiosity_bt.common.changes import changes_between
from curiosity_bt.migration.configs import recorded_config

Line = dict[str, Any]
_Call = tuple[str, Mapping[str, Any]]

_CODES = {
    "Need to close mast": "need_to_close_mast",
    "Need to stop rover": "need_to_stop_rover",
    "Mast is closed": "mast_is_closed",
    "Rover state is stale": "state_is_stale",
    "Travel limit reached": "travel_limit",
    "Rejected by the operator": "rejected",
    "Aborted by the operator": "aborted",
    "Cannot write the run folder": "cannot_write",
}
"""The first release recorded no codes. These are the beginnings of its reasons."""


class RecordedLines:
    """Takes a Trace's lines in order. `lines` is up to date once the last one is added.

    A line may be changed when it is added, or later. `add` raises `ValueError` if it cannot read one.
    """

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._choice: _OldChoice | None = None
        self._unprompted: list[Line] = []

    def add(self, line: Line) -> None:
        self.lines.append(line)
        try:
            self._update(line, line["kind"], line["data"])
        except (AttributeError, LookupError, TypeError) as error:
            raise ValueError("its data is not as any release wrote it") from error

    def _update(self, line: Line, kind: str, data: dict[str, Any]) -> None:
        if kind == "TICK":
            for node in data.get("shape", ()):
                node.setdefault("watch", node["name"].endswith("?") or node["name"] == "Safe stop")
            return
        if kind == "START":
            _update_start(data)
        if line.get("error_reason") and "error_code" not in data:
            _add_code(line["error_reason"], data)
        if line["actor"] == "planner" and (data.get("requests") or data.get("reply") is not None):
            self._add_prompts(line)
        if kind == "DECIDE":
            self._choice = _OldChoice(self.lines) if line.get("cost") is not None else None
        elif self._choice and kind in ("OBSERVE", "RESULT"):
            self._choice.add(line)

    def _add_prompts(self, request: Line) -> None:
        """The first release recorded one prompt for a decision, with its last request."""
        earlier = [each for each in self._unprompted if each["decision"] == request["decision"]]
        prompt = request["data"].get("prompt")
        self._unprompted = [] if prompt else [*earlier, request]
        if not (prompt and earlier) or request["data"].get("follow_up"):
            return
        rejections = [each["message"] for each in earlier if each["data"].get("reply") is not None]
        first, found, again = prompt.partition(f"\n{rejections[-1]}") if rejections else (prompt, "", "")
        if rejections and not found:  # A decision that failed recorded its first prompt, and not its last.
            earlier[0]["data"]["prompt"] = request["data"].pop("prompt")
            return
        prompt = first
        for each in earlier:
            each["data"]["prompt"] = prompt
            if each["data"].get("reply") is not None:
                prompt = f"{first}\n{each['message']}{again}"


def _update_start(data: dict[str, Any]) -> None:
    if "without_clause" in data:
        data["without_guard"] = data.pop("without_clause")
    earlier = data.get("earlier_configs", ())
    for each in (data, *earlier):
        if isinstance(each.get("config"), dict):
            each["config"] = recorded_config(each["config"])
    if earlier and "fork_at" in data and "fork_changes" not in data:  # A fork by the first release.
        data["fork_changes"] = changes_between(earlier[-1]["config"], data["config"])
    if earlier:
        data.setdefault("earlier_prompts", [{"until": earlier[-1]["until"], "prompt": ""}])


def _add_code(reason: str, data: dict[str, Any]) -> None:
    code = next((code for text, code in _CODES.items() if reason.startswith(text)), None)
    if code:
        data["error_code"] = code
    if data.get("refused"):  # Only the refusal that ended the step was recorded.
        data.setdefault("refusals", [{"code": code or "refused", "reason": reason}])


class _OldChoice:
    """A decision from before plans were text, which begins with the last of `lines`.

    Its later steps stood in `then`, its first step had no OBSERVE, and a step was charged as it began.
    The charge moves to the step's RESULT. Where the run was cut off before that, it stays where it is.
    """

    def __init__(self, lines: list[Line]) -> None:
        self._lines, self._decide = lines, lines[-1]
        decide, data = self._decide, self._decide["data"]
        then = data.get("then", ())
        self._calls: list[_Call] = [(decide.get("tool_name") or "", data["params"])]
        self._calls += [(each["subtree"], each["params"]) for each in then]
        self._title, self._is_plan, self._step = decide["message"], bool(then), 1
        self._charged = decide
        self._first: Line | None = None
        data["quote"] = round(decide["cost"] + sum(each.get("cost", 0) for each in then), 2)
        data.pop("plan", None)
        if self._is_plan:
            data["first"] = {"subtree": decide.get("tool_name"), "params": data["params"]}
            decide["tool_name"] = "plan"
            data.update(plan=_text(self._calls), params={})
        self._begin(len(lines))

    def add(self, line: Line) -> None:
        data = line["data"]
        if line["kind"] == "RESULT":
            if self._first is None:  # It was aborted while it awaited approval.
                self._begin(len(self._lines) - 1)
            data.pop("cost", None)
            data.update(self._place())
            self._charge(line)
        elif proposal := data.get("proposal"):
            self._await_approval()
            cost, checks = proposal.get("cost", self._decide["data"]["quote"]), proposal.get("checks", [])
            data["proposal"] = {"plan": _text(self._calls), "cost": cost, "checks": checks}
            line["tool_name"] = self._decide["tool_name"]
        elif approval := data.get("approval"):
            self._await_approval()
            if approval["verdict"] == "edit":
                self._edit(line, approval["params"])
            self._begin(len(self._lines))
        elif "step" in data:
            self._step, self._charged = data["step"], line
            line["message"] = line["message"].partition(": ")[2]
            data.update(self._place())

    def _edit(self, line: Line, params: Mapping[str, Any]) -> None:
        """A later step's keys have its number in front. The line's cost is the change in the first step's."""
        edited: list[dict[str, Any]] = [{} for _ in self._calls]
        for key, value in params.items():
            number, _, name = key.rpartition(".")
            edited[int(number or 1) - 1][name] = value
        self._calls = [(name, each) for (name, _), each in zip(self._calls, edited, strict=True)]
        self._title = line["message"].removeprefix(f"The operator changed {self._title}").partition(" to ")[2]
        self._charged["cost"] = cost = round(self._charged["cost"] + (line.pop("cost", None) or 0), 2)
        runs = {"plan": _text(self._calls)} if self._is_plan else {"params": edited[0], "quote": cost}
        line["data"].update(runs, title=self._title)

    def _begin(self, index: int) -> None:
        """Puts in the first step's OBSERVE. It is no line of the file, so it repeats the last one's `seq`."""
        name, params = self._calls[0]
        self._first = {
            **{key: self._lines[index - 1][key] for key in ("seq", "ts", "tick")},
            "kind": "OBSERVE",
            "actor": "tree",
            "decision": self._decide["decision"],
            "message": self._title.partition(", then ")[0] if self._is_plan else self._title,
            "tool_name": name,
            "data": {**self._place(), "params": params, "implied": True},
        }
        self._lines.insert(index, self._first)
        self._charge(self._first)

    def _await_approval(self) -> None:
        if self._first:
            self._charge(self._decide)
            self._lines.pop(
                next(n for n in reversed(range(len(self._lines))) if self._lines[n] is self._first)
            )
            self._first = None

    def _charge(self, line: Line) -> None:
        cost = self._charged.pop("cost", 0.0)
        self._charged, line["cost"] = line, cost

    def _place(self) -> dict[str, int]:
        return {"step": self._step, "line": self._step} if self._is_plan else {"step": self._step}


def _text(calls: Sequence[_Call]) -> str:
    return "\n".join(
        f"{name}({', '.join(f'{key}={value!r}' for key, value in params.items())})" for name, params in calls
    )
