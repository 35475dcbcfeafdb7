"""What an operator types: a subtree with its parameters, or a ruling on a proposal."""

import shlex
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from curiosity_bt.agent.planner import Decision
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.trees.approval import Proposal
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.parameters import Params
from curiosity_bt.trees.subtree import Subtree

RULING_HELP = "Type y to accept, KEY=VALUE to edit, or n and a reason to reject."
_ACCEPT = ("y", "yes", "a", "accept", "ok", "はい")
_REJECT = ("n", "no", "r", "reject", "いいえ")
_EDIT = ("e", "edit")
_LONGEST_REASON = 500


def parse_choice(line: str, catalogue: Catalogue) -> Decision:
    """Reads `SUBTREE KEY=VALUE ...`. Nothing is clamped or guessed: a mistake raises `InputError`."""
    name, *assignments = _words(line) or [""]
    if name not in catalogue:
        raise InputError(f"No subtree '{name:.80}' is offered. {suggestion(name, catalogue.offered)}")
    subtree = catalogue.offered[name]
    texts = {parameter.name: "" for parameter in subtree.parameters if parameter.is_optional}
    params = _params(subtree, assignments, texts)
    return Decision(subtree=name, params=params, hypothesis="The operator chose this.")


def parse_ruling(line: str, proposal: Proposal) -> Approval:
    """Raises `InputError` on anything unclear, an empty line too: a drive is never accepted by accident."""
    first, *rest = line.split(maxsplit=1) or [""]
    verb = unicodedata.normalize("NFKC", first).lower().rstrip(":,、")
    if verb in _ACCEPT and not rest:
        return Approval(verdict="accept")
    if verb in _REJECT:
        return Approval(verdict="reject", reason="".join(rest).strip()[:_LONGEST_REASON])
    if "=" in verb or (verb in _EDIT and rest):
        assignments = _words(rest[0] if verb in _EDIT else line)
        return Approval(verdict="edit", params=_edit(proposal, assignments))
    raise InputError(RULING_HELP)


def _edit(proposal: Proposal, assignments: Sequence[str]) -> Params:
    """`2.angle_deg=45` changes the second step. With no number, it is the first step that has the key."""
    steps = proposal.steps
    for assignment in assignments:
        number, _, key = assignment.partition("=")[0].rpartition(".")
        index = next((index for index, (_, params) in enumerate(steps) if key in params), 0)
        if number:
            if number not in map(str, range(1, len(steps) + 1)):
                raise InputError(f"There is no step '{number:.20}'. The last is {len(steps)}.")
            index = int(number) - 1
        subtree, params = steps[index]
        steps[index] = subtree, _params(subtree, [assignment.removeprefix(f"{number}.")], params)
    return replace(proposal, params=steps[0][1], then=steps[1:]).all_params


def _words(line: str) -> list[str]:
    try:
        return shlex.split(unicodedata.normalize("NFKC", line))
    except ValueError as error:
        raise InputError(f"Cannot read that: {error}.") from error


def _params(subtree: Subtree, assignments: Sequence[str], given: Params) -> Params:
    params: dict[str, Any] = dict(given)
    parameters = {parameter.name: parameter for parameter in subtree.parameters}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        try:
            params[name] = parameters[name].parse(text) if name in parameters else text
        except ValueError as error:
            raise InputError(f"{name} must be a number (found '{text:.40}').") from error
    if objection := subtree.objection(params):
        raise InputError(f"{objection}. Write each as KEY=VALUE.")
    return params
