"""Checks: what "done" means, as lines such as `at x_m=8 y_m=4`. They are judged on measured state.

A new check is one more class in `CHECKS`. The audit has its own code, in tracing/audit/check_judge.py.
"""

from curiosity_bt.behaviors.checks.base import Check
from curiosity_bt.behaviors.checks.checklist import Checklist, Verdict
from curiosity_bt.behaviors.checks.evidence import Moment, Picture
from curiosity_bt.behaviors.checks.kinds import (
    At,
    Heading,
    InPose,
    Lasts,
    Mast,
    Travelled,
    Turned,
    Visited,
    Visits,
)
from curiosity_bt.behaviors.checks.parser import CHECKS, checks_for, parse_checks
from curiosity_bt.behaviors.checks.pictures import Pictures
from curiosity_bt.behaviors.checks.temporal import Ends, Never, Sometime

__all__ = [
    "CHECKS", "At", "Check", "Checklist", "Ends", "Heading", "InPose", "Lasts", "Mast", "Moment", "Never",
    "Picture", "Pictures", "Sometime", "Travelled", "Turned", "Verdict", "Visited", "Visits", "checks_for",
    "parse_checks",
]  # fmt: skip
