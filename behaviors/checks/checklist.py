"""The checks of one mission, and how they stand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from curiosity_bt.behaviors.checks.base import Check
from curiosity_bt.behaviors.checks.evidence import Evidence, Moment, Picture
from curiosity_bt.behaviors.checks.temporal import Sometime, Temporal
from curiosity_bt.plans.conditions import Condition
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.world.places import Place, Places


@dataclass(frozen=True)
class Verdict:
    check: Check
    ok: bool
    measured: str

    def record(self) -> dict[str, object]:
        return {"check": str(self.check), "ok": self.ok, "measured": self.measured}


@dataclass
class _Entry:
    check: Check
    is_placed: bool
    evidence: Evidence = field(default_factory=Evidence)
    has_failed: bool = False
    held_at_first: bool | None = None
    """When it could first be judged."""


class Checklist:
    """Its checks must have been parsed with a vocabulary."""

    def __init__(
        self,
        checks: Sequence[Check] = (),
        by: Literal["operator", "planner"] | None = None,
        *,
        is_secret: bool = False,
    ) -> None:
        self.by = by if checks else None
        self.is_secret = is_secret
        """Whether a model is kept from knowing them, as a scenario's are."""
        self.readings = [name for each in checks if isinstance(each, Temporal) for name in each.readings]
        """Those that its conditions name."""
        self.broken: Verdict | None = None
        """The first check that can no longer hold."""
        self._entries = [_Entry(check, check.is_placed) for check in checks]
        self._waiting = [each for each in self._entries if each.check.is_ordered]
        self._met: list[_Entry] = []
        self._last: Moment | None = None

    @property
    def checks(self) -> list[Check]:
        return [each.check for each in self._entries]

    @property
    def shows_something(self) -> bool:
        """A planner's own checks show nothing if they held before it had run a step, or are too loose."""
        is_idle = all(each.held_at_first for each in self._entries)
        return self.by == "operator" or not (
            self.by is None or is_idle or any(e.is_loose for e in self.checks)
        )

    @property
    def may_end_the_mission(self) -> bool:
        """One of the end that held from the start says where to come back to, so it must fail first."""
        entries = self._entries
        return any(e.has_failed for e in entries) and all(
            e.has_failed for e in entries if e.check.is_of_the_end
        )

    def forbidden(self) -> Iterator[tuple[Check, Condition]]:
        """What would break a check now."""
        for each in self._entries:
            if (condition := each.check.forbids(each.evidence)) is not None:
                yield each.check, condition

    def begin(self, first: Moment, now: Moment) -> None:
        """For checks that are set later than the mission's first moment."""
        self.note(first)
        for each in self._entries:
            each.held_at_first = each.held_at_first or None
        self.note(replace(now, has_jumped=now.state.jumps != first.state.jumps))

    def note(self, moment: Moment) -> None:
        """Call it with each fresh state."""
        moment = replace(moment, before=self._last)
        for each in self._entries:
            if not each.is_placed:
                each.check = each.check.placed(moment.places)
                each.is_placed = each.check.is_placed
            each.check.watch(each.evidence, moment)
        self._note_in_order(moment, None)
        for each in self._entries:
            check, evidence = each.check, each.evidence
            if each.is_placed and (each.held_at_first is None or not each.has_failed):
                is_met = check.is_met(evidence, moment)
                each.held_at_first = is_met if each.held_at_first is None else each.held_at_first
                each.has_failed = each.has_failed or not is_met
            if self.broken is None and check.is_broken(evidence, moment):
                self.broken = Verdict(check, *check.judge(evidence, moment))
        self._last = replace(moment, before=None, has_jumped=False)

    def note_picture(self, picture: Picture) -> None:
        """It counts for one check. It may have been taken before the last moment, as in a sweep."""
        if self._last:
            self._note_in_order(self._last, picture)
            self.note(replace(self._last, score=picture.score))

    def _note_in_order(self, moment: Moment, picture: Picture | None) -> None:
        for each in self._met:  # The rover may come nearer still.
            each.check.note(each.evidence, moment, None)
        while self._waiting:
            each = self._waiting[0]
            each.check.note(each.evidence, moment, picture)
            if not each.check.is_met(each.evidence, moment):
                return
            picture = None
            self._met.append(self._waiting.pop(0))

    def verdicts(self, state: RoverState) -> tuple[Verdict, ...]:
        """By the last moment. `state` tells whether that is still so, and is the start if there was none."""
        if self._last is None and not state.stale:
            self.note(Moment(state, Places({}).with_start(Place(*state[:2]))))
        moment, verdicts = self._last or Moment(state), []
        for each in self._entries:
            check = each.check
            ok, measured = check.judge(each.evidence, moment)
            may_change = not (check.is_ordered or (isinstance(check, Sometime) and not check.word))
            if any(each is later for later in self._waiting[1:]):
                measured = f"not its turn: '{self._waiting[0].check}' comes first"
            elif may_change and (state.stale or state.may_be_moving):
                ok, measured = False, "the state is stale" if state.stale else f"{measured}, but not still"
            elif not (ok or each.is_placed):
                measured = "its place has not been marked yet"
            verdicts.append(Verdict(check, ok, measured))
        return tuple(verdicts)
