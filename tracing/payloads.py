"""The `data` of each kind of event, typed. Views read events through these models."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, with_config
from typing_extensions import NotRequired, Self, TypedDict

from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.events import Event, Outcome

CANNOT_WRITE = Reason("cannot_write", "Cannot write the run folder")
_OPEN = ConfigDict(extra="allow", allow_inf_nan=False)


def as_text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


_Count = Annotated[int, Field(ge=0, lt=2**31)]
Score = Annotated[float, Field(ge=0, le=1)]
# An own planner may put anything in the fields that it fills, so those are converted and never refused.
_Text = Annotated[str, BeforeValidator(as_text)]
_TextIfThere = Annotated[str | None, BeforeValidator(as_text)]


# A run holds thousands of ticks, so their payloads are typed dicts, which cost nothing to read.
@with_config(_OPEN)
class State(TypedDict):
    x: float
    y: float
    yaw: float
    pan: float
    mast: Literal["stowed", "moving", "deployed", "unknown", "none"]
    speed: float
    stale: NotRequired[bool]
    jumps: NotRequired[Any]
    corrected: NotRequired[tuple[float, float, float]]
    arm: NotRequired[str]
    parts: NotRequired[dict[str, str]]
    signals: NotRequired[dict[str, float | None]]


def poses_in(state: Mapping[str, Any]) -> dict[str, str]:
    """The pose of each part. The arm's stands by itself."""
    return {**({"arm": state["arm"]} if state.get("arm") else {}), **state.get("parts", {})}


@with_config(_OPEN)
class NodeShape(TypedDict):
    name: str
    type: str
    parent: int | None
    watch: NotRequired[bool]  # Only a stored line may lack it, and only until it is migrated.


@with_config(_OPEN)
class Tick(TypedDict, total=False):
    state: State
    shape: list[NodeShape]
    nodes: list[tuple[int, Literal["SUCCESS", "FAILURE", "RUNNING", "INVALID"], str]]


@with_config(_OPEN)
class Foreseen(TypedDict):
    """One run of the twin."""

    ok: bool
    complete: bool
    path: list[tuple[float, float]]
    distance_m: float
    duration_s: float
    cost: float
    state: State
    round: NotRequired[list[int]]


@with_config(_OPEN)
class RehearsalRecord(Foreseen):
    refused: bool
    dark: NotRequired[Foreseen]


def tick_of(event: Event) -> Tick:
    return cast(Tick, event.data if event.kind == "TICK" else {})


@dataclass(frozen=True, kw_only=True)
class Carryover:
    """What one mission leaves to the next on the same rover."""

    last_score: Score | None = None
    last_error: str | None = None
    earlier: tuple[str, ...] = ()
    """A line on each of the last few goals."""
    turn_radius_m: float | None = None
    home: tuple[float, float] | None = None
    """Where the first of those missions began."""
    marks: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The places that were marked, by name."""


@dataclass(frozen=True, kw_only=True)
class Approval:
    verdict: Literal["accept", "edit", "reject"]
    params: Mapping[str, Any] = field(default_factory=dict)
    """For an edit: all the parameters, as they should be."""
    reason: str = ""


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls.model_validate(event.data)


class EarlierConfig(Payload):
    until: int
    config: dict[str, Any]


class EarlierPrompt(Payload):
    until: int
    prompt: str


class Outline(Payload):
    """A run in short, to set beside another."""

    planner: str
    outcome: Outcome | Literal["unfinished", "unchecked"]
    totals: dict[str, float | None]
    decisions: list[tuple[str, str]]
    """Each one's title and results."""
    path: list[tuple[float, float] | None]
    """None stands where the pose jumped."""


class Start(Payload):
    format: Literal[1]
    goal: str
    goal_kind: str | None = None
    planner: str
    seed: int
    config: dict[str, Any]
    carryover: Carryover = Carryover()
    earlier_configs: list[EarlierConfig] = []
    earlier_prompts: list[EarlierPrompt] = []
    replay_of: str = ""
    fork_at: int | None = None
    fork_choice: str | None = None
    fork_changes: dict[str, tuple[Any, Any]] = {}
    replay_changes: dict[str, tuple[Any, Any]] = {}
    parent: Outline | None = None
    state: State | None = None
    require: list[str] = []
    guards: dict[str, str] = {}
    """What each of the user's guards demands."""
    tells_checks: bool = True
    approve: bool = False
    own_planner: bool = False
    rover: str = "embedded"
    model: _Text = ""
    note: _Text = ""
    language: str = ""
    prompt: _Text = ""
    started: str = ""
    version: str = ""
    goal_id: str = ""
    without_guard: str | None = None

    @property
    def planner_label(self) -> str:
        return f"{self.planner} ({self.model})" if self.model else self.planner

    def section(self, name: str) -> dict[str, Any]:
        """A section of the recorded config. It is empty if the Trace lacks it."""
        return values if isinstance(values := self.config.get(name), dict) else {}


class Usage(Payload):
    requests: int = 0
    tokens: dict[str, int] = {}
    latency_s: float = 0.0
    spent_usd: float | None = None

    @property
    def token_count(self) -> int:
        return self.tokens.get("prompt", 0) + self.tokens.get("completion", 0)


class Exchange(Usage):
    """What went to a model, and what came back."""

    prompt: _Text = ""
    follow_up: Any = None
    reply: _TextIfThere = None
    pictures: list[str] = []


class CheckResult(Payload):
    check: str
    ok: bool
    measured: str


class StepMark(Payload):
    """Which step an OBSERVE begins, or a RESULT ends."""

    step: int | None = None
    line: _Count | None = None
    """In the text of its plan, from 1."""
    round: list[_Count] = []
    """Of each loop that it is in, from 1 and from the outermost."""


class MarkedPlace(Payload):
    name: str
    x_m: float
    y_m: float


class Observation(Usage, StepMark):
    state: State | None = None
    image: str | None = None
    is_good: bool = False
    sweep: Any = None
    proposal: Any = None
    approval: Approval | None = None
    abort: bool = False
    steer: Literal["pause", "resume", "hint"] | None = None
    asks: bool = False
    """Whether a planner in another program is now asked. `status` and `checks` are for it."""
    status: Any = None
    checks: list[CheckResult] = []
    params: dict[str, Any] = {}
    plan: str | None = None
    """After an edit, what will run: this or `params`, with its `title`."""
    title: str = ""
    rehearsal: RehearsalRecord | None = None
    mark: MarkedPlace | None = None


class Shift(Payload):
    before: _Text = Field(alias="from")
    after: _Text = Field(alias="to")


class Belief(Payload):
    cause: _Text = ""
    diff: dict[str, Shift] = {}


class Hypothesis(Payload):
    belief: Belief = Field(default_factory=Belief)
    thought: _TextIfThere = None


@dataclass(frozen=True)
class Change:
    """What the sanitizer has `blocked`, `replaced` or `removed`, and what the model is told of that."""

    kind: str
    name: str
    text: str


class Choice(Exchange, StepMark):
    params: dict[str, Any]
    plan: str | None = None
    """The text of a plan. A single choice has none."""
    require: list[str] = []
    changes: list[Change] = []
    served_model: _Text = ""


class Action(Payload):
    state: State
    repeat: bool = False


class Refusal(Payload):
    code: str
    reason: str


class Result(StepMark):
    refused: bool = False
    refusals: list[Refusal] = []
    image: str | None = None
    is_good: bool = False
    error_code: str = ""


class Error(Exchange):
    error_code: str = ""
    retry: bool = False
    outside: bool = False
    flaw: _TextIfThere = None


class TotalsRecord(Payload):
    decisions: int
    cost: float
    distance_m: float
    duration_s: float
    refusals: int
    best_score: Score | None
    requests: int
    tokens: int
    spent_usd: float | None = None


class Summary(Payload):
    outcome: Outcome
    state: State
    totals: TotalsRecord
    image: str | None = None
    standstill: Any = None
    checks: list[CheckResult] = []
    checked_by: Literal["operator", "planner"] | None = None
    is_unchecked_claim: bool = Field(False, alias="claim")
    """Whether it is `done` on nothing but a planner's word."""


_PAYLOADS: dict[str, type[Payload]] = {
    "START": Start,
    "OBSERVE": Observation,
    "HYPOTHESIZE": Hypothesis,
    "DECIDE": Choice,
    "ACT": Action,
    "RESULT": Result,
    "ERROR": Error,
    "SUMMARY": Summary,
}


def payload_of(event: Event) -> Payload | None:
    """The event's data as its model, to `match` on. A TICK has none: use `tick_of`."""
    return None if event.kind == "TICK" else _PAYLOADS[event.kind].of(event)
