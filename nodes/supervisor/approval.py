"""Approval over a service."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.operator.manual import parse_ruling
from curiosity_bt.srv import Approve
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.text import printable
from curiosity_bt.trees.approval import Approver, Proposal, title_of


class ServiceApprover(Approver):
    """An `Approver` whose operator calls a service, by hand or through the console."""

    def __init__(self, node: Node, service: str, *, scrub: Callable[[str], str]) -> None:
        self._log = node.get_logger()
        self._service = service
        self._scrub = scrub
        self._proposal: Proposal | None = None
        self._ruling: Approval | None = None
        node.create_service(Approve, service, self._serve)

    def ask(self, proposal: Proposal) -> None:
        self._proposal, self._ruling = proposal, None
        self._log.info(
            f"To rule on it: ros2 service call {self._service} curiosity_bt/srv/Approve '{{line: accept}}'"
            " (or 'edit KEY=VALUE', or 'reject' and a reason)"
        )

    def poll(self, tick: int) -> Approval | None:
        ruling, self._ruling = self._ruling, None
        return ruling

    def cancel(self) -> None:
        self._proposal = self._ruling = None

    def _serve(self, request: Any, _response: Any) -> Any:
        proposal = self._proposal
        if proposal is None:
            return Approve.Response(ok=False, message="Nothing awaits approval.")
        if request.decision not in (0, proposal.decision):
            text = f"Decision {proposal.decision} awaits approval, not {request.decision}."
            return Approve.Response(ok=False, message=text)
        try:
            ruling = parse_ruling(self._scrub(request.line), proposal)
        except InputError as error:
            return Approve.Response(ok=False, message=printable(error))
        self._proposal, self._ruling = None, ruling
        return Approve.Response(
            ok=True, message=f"{ruling.verdict}: {title_of(proposal.edited(ruling.params))}"
        )
