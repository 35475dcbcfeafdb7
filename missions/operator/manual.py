"""What an operator types: a subtree with its parameters, or a ruling on a proposal."""

import shlex
import unicodedata

from curiosity_bt.agent.planner import Decision
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.trees.approval import Proposal
from curiosity_bt.trees.catalogue import Catalogue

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
    given = _assigned(assignments)
    parameters = {parameter.name: parameter for parameter in subtree.parameters_for(given)}
    typed = {key: parameters[key].typed(text) if key in parameters else text for key, text in given.items()}
    try:
        params = subtree.checked(typed)
    except InputError as error:
        raise InputError(f"{error}. Write each as KEY=VALUE.") from None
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
        changes = _assigned(_words(rest[0] if verb in _EDIT else line))
        proposal.edited(changes)
        return Approval(verdict="edit", params=changes)
    raise InputError(RULING_HELP)


def _assigned(words: list[str]) -> dict[str, str]:
    """A word with no `=` goes on with the value before it, so a name with spaces needs no quotes."""
    pairs: list[str] = []
    for word in words:
        pairs.append(f"{pairs.pop()} {word}" if pairs and "=" in pairs[-1] and "=" not in word else word)
    return dict(each.partition("=")[::2] for each in pairs)


def _words(line: str) -> list[str]:
    try:
        return shlex.split(unicodedata.normalize("NFKC", line))
    except ValueError as error:
        raise InputError(f"Cannot read that: {error}.") from error
