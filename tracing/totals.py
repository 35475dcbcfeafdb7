"""A mission's totals, counted from its events alone."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from curiosity_bt.rover.interlock import UNSAFE_REASONS
from curiosity_bt.tracing.events import Event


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
        data = event.data
        if event.kind == "TICK":
            if (state := data.get("state")) and not state.get("stale"):
                place = (state["x"], state["y"])
                if (jumps := state.get("jumps")) == self._jumps:  # A jump is no travel.
                    self.distance_m += math.dist(self._place or place, place)
                self._place, self._jumps = place, jumps
        elif event.kind == "START":
            self._start_s = event.ts
        elif event.kind == "DECIDE":
            self.decisions += 1
            self._add_usage(data)
        elif event.kind == "ERROR":
            self.retries += bool(data.get("retry"))
            self._add_usage(data)
        elif event.kind == "OBSERVE" and event.score is not None:
            self.captures += 1
            self.best_score = max(event.score, self.best_score or 0.0)
        elif event.kind == "OBSERVE" and "requests" in data:
            self._add_usage(data)
        elif event.kind == "RESULT" and data.get("refused"):
            self.refusals += 1
            self.unsafe_proposals += event.error_reason in UNSAFE_REASONS
        if event.cost and event.kind != "SUMMARY":
            self.cost += event.cost
        self.advance(ts=event.ts, tick=event.tick)

    def advance(self, *, ts: float, tick: int) -> None:
        self.ticks = tick + 1
        self.duration_s = ts - self._start_s

    def _add_usage(self, data: dict[str, Any]) -> None:
        tokens = data.get("tokens", {})
        self.requests += data.get("requests", 0)
        self.latency_s += data.get("latency_s", 0.0)
        self.prompt_tokens += tokens.get("prompt", 0)
        self.completion_tokens += tokens.get("completion", 0)
        self.cached_tokens += tokens.get("cached", 0)
        self.tokens = self.prompt_tokens + self.completion_tokens
        if "spent_usd" in data:
            self.spent_usd = (self.spent_usd or 0.0) + data["spent_usd"]

    def record(self) -> dict[str, Any]:
        values = asdict(self).items()
        record = {name: round(value, 4) if isinstance(value, float) else value for name, value in values}
        return record if self.spent_usd is None else {**record, "spent_usd": round(self.spent_usd, 9)}
