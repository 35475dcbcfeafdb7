"""A mission's totals, counted from its events alone."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from curiosity_bt.safety.guards import is_unsafe
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Choice, Error, Observation, Result, Usage, payload_of, tick_of


@dataclass
class Totals:
    decisions: int = 0
    cost: float = 0.0
    distance_m: float = 0.0
    duration_s: float = 0.0
    ticks: int = 0
    captures: int = 0
    best_score: float | None = None
    refusals: int = 0
    unsafe_proposals: int = 0
    requests: int = 0
    retries: int = 0
    tokens: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    latency_s: float = 0.0

    def __post_init__(self) -> None:
        self._start_s = 0.0
        self._jumps: int | None = None
        self.spent_usd: float | None = None
        """Known only if the model has a price."""
        self._place: tuple[float, float] | None = None

    @classmethod
    def of(cls, events: Iterable[Event]) -> "Totals":
        totals = cls()
        for event in events:
            totals.add(event)
        return totals

    def add(self, event: Event) -> None:
        if event.kind == "START":
            self._start_s = event.ts
        elif event.kind == "TICK":
            if (state := tick_of(event).get("state")) and not state.get("stale"):
                self.move_to(state)
        elif event.kind not in ("ACT", "HYPOTHESIZE", "SUMMARY"):
            self._count(event)
        if event.cost and event.kind != "SUMMARY":
            self.cost += event.cost
        self.advance(ts=event.ts, tick=event.tick)

    def move_to(self, state: Mapping[str, Any]) -> None:
        dx_m, dy_m, _ = state.get("corrected", (0.0, 0.0, 0.0))
        place, jumps = (state["x"] - dx_m, state["y"] - dy_m), state.get("jumps")
        if jumps == self._jumps:  # Neither a jump nor a correction is travel.
            self.distance_m += math.dist(self._place or place, place)
        self._place, self._jumps = place, jumps

    def advance(self, *, ts: float, tick: int) -> None:
        self.ticks = tick + 1
        self.duration_s = ts - self._start_s

    def _count(self, event: Event) -> None:
        match payload := payload_of(event):
            case Choice():
                self.decisions += 1
            case Error(retry=retry):
                self.retries += retry
            case Observation() if event.score is not None:
                self.captures += 1
                self.best_score = max(event.score, self.best_score or 0.0)
            case Result(refusals=refusals):
                self.refusals += len(refusals)
                self.unsafe_proposals += sum(is_unsafe(each.code) for each in refusals)
        if isinstance(payload, Usage):
            self.requests += payload.requests
            self.latency_s += payload.latency_s
            self.prompt_tokens += payload.tokens.get("prompt", 0)
            self.completion_tokens += payload.tokens.get("completion", 0)
            self.cached_tokens += payload.tokens.get("cached", 0)
            self.tokens = self.prompt_tokens + self.completion_tokens
            if payload.spent_usd is not None:
                self.spent_usd = (self.spent_usd or 0.0) + payload.spent_usd

    def record(self) -> dict[str, Any]:
        values = asdict(self).items()
        record = {name: round(value, 4) if isinstance(value, float) else value for name, value in values}
        return record if self.spent_usd is None else {**record, "spent_usd": round(self.spent_usd, 9)}
