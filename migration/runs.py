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
        self._choice: _OldPlan | None = None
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
        if kind == "SUMMARY" and "claim" not in data:
            is_the_operators = self.lines[0]["data"].get("planner") == "operator"
            data["claim"] = data["outcome"] == "done" and not (data.get("checked_by") or is_the_operators)
        if line.get("error_reason") and "error_code" not in data:
            _add_code(line["error_reason"], data)
        if line["actor"] == "planner" and (data.get("requests") or data.get("reply") is not None):
            self._add_prompts(line)
        if kind == "DECIDE":
            self._choice = _OldPlan(line) if "plan" not in data else None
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
            if isinstance(agent := each["config"].get("agent"), dict):
                agent.setdefault("rehearse", False)  # Its plans went straight to the rover.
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


class _OldPlan:
    """A decision from before plans were text. It names its first step, and its later ones stood in `then`."""

    def __init__(self, decide: Line) -> None:
        data = decide["data"]
        self._calls: list[_Call] = [(decide.get("tool_name") or "", data["params"])]
        self._calls += [(each["subtree"], each["params"]) for each in data.get("then", ())]
        self._title, self._is_long = decide["message"], len(self._calls) > 1
        if self._is_long:
            data.update(plan=_text(self._calls), step=1, line=1)

    def add(self, line: Line) -> None:
        data = line["data"]
        if "step" in data:
            data["line"] = data["step"]
            if line["kind"] == "OBSERVE":
                line["message"] = line["message"].partition(": ")[2]
        elif proposal := data.get("proposal"):
            proposal.setdefault("plan", _text(self._calls))
        elif data.get("approval", {}).get("verdict") == "edit" and "title" not in data:
            edited: list[dict[str, Any]] = [{} for _ in self._calls]
            for key, value in data["approval"]["params"].items():  # A later step's have its number in front.
                number, _, name = key.rpartition(".")
                edited[int(number or 1) - 1][name] = value
            title = line["message"].removeprefix(f"The operator changed {self._title}").partition(" to ")[2]
            data.update(params=edited[0], title=title)
            if self._is_long:
                data["plan"] = _text(
                    [(name, each) for (name, _), each in zip(self._calls, edited, strict=True)]
                )


def _text(calls: Sequence[_Call]) -> str:
    return "\n".join(
        f"{name}({', '.join(f'{key}={value!r}' for key, value in params.items())})" for name, params in calls
    )
