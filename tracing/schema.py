"""What a line of a format-1 Trace must hold, so that no view meets a surprise. Unknown fields are kept."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import NotRequired, TypedDict

from curiosity_bt.tracing.events import Actor, Event, Kind, Outcome

_OPEN = ConfigDict(extra="allow", allow_inf_nan=False)
_Index = Annotated[int, Field(ge=0)]
_Score = Annotated[float, Field(ge=0, le=1)]


@with_config(_OPEN)
class _State(TypedDict):
    x: float
    y: float
    yaw: float
    pan: float
    mast: Literal["stowed", "moving", "deployed", "unknown"]
    speed: float


@with_config(_OPEN)
class _Node(TypedDict):
    name: str
    type: str
    parent: int | None


@with_config(_OPEN)
class _Change(TypedDict):
    kind: str
    name: str
    text: str


_Shift = TypedDict("_Shift", {"from": Any, "to": Any})


@with_config(_OPEN)
class _Belief(TypedDict, total=False):
    diff: dict[str, _Shift]


@with_config(_OPEN)
class _Totals(TypedDict):
    decisions: int
    cost: float
    distance_m: float
    duration_s: float
    refusals: int
    best_score: _Score | None
    requests: int
    tokens: int
    spent_usd: NotRequired[float]


@with_config(_OPEN)
class _Approval(TypedDict):
    verdict: Literal["accept", "edit", "reject"]
    params: dict[str, Any]
    reason: str


@with_config(_OPEN)
class _Carryover(TypedDict):
    last_score: _Score | None
    last_error: str | None
    earlier: list[str]
    turn_radius_m: NotRequired[float | None]


@with_config(_OPEN)
class _EarlierConfig(TypedDict):
    until: int
    config: dict[str, Any]


@with_config(_OPEN)
class _Data(TypedDict, total=False):
    format: Literal[1]
    goal: str
    goal_kind: Literal["survey", "question", "free"]
    planner: str
    seed: int
    config: dict[str, Any]
    carryover: _Carryover
    earlier_configs: list[_EarlierConfig]
    state: _State
    shape: list[_Node]
    nodes: list[tuple[int, Literal["SUCCESS", "FAILURE", "RUNNING", "INVALID"], str]]
    belief: _Belief
    params: dict[str, Any]
    changes: list[_Change]
    tokens: dict[str, int]
    requests: int
    latency_s: float
    spent_usd: float
    approval: _Approval
    image: str | None
    outcome: Outcome
    totals: _Totals


@with_config(ConfigDict(extra="ignore", allow_inf_nan=False))
class _Line(TypedDict):
    seq: _Index
    ts: float
    tick: _Index
    kind: Kind
    actor: Actor
    decision: int | None
    message: str
    data: NotRequired[_Data]
    tool_name: NotRequired[str | None]
    ok: NotRequired[bool | None]
    error_reason: NotRequired[str | None]
    score: NotRequired[_Score | None]
    cost: NotRequired[float | None]


_LINE = TypeAdapter(_Line)
_NEEDED = {
    "START": ("format", "goal", "planner", "seed", "config"),
    "DECIDE": ("params",),
    "ACT": ("state",),
    "SUMMARY": ("outcome", "state", "totals"),
}


def parse_event(line: bytes | str) -> Event:
    """An event from a line of JSON. Raises `ValueError`, saying what is wrong with it."""
    try:
        record: dict[str, Any] = _LINE.validate_json(line)  # type: ignore[assignment]
    except ValidationError as error:
        mistake = error.errors()[0]
        where = ".".join(map(str, mistake["loc"]))
        raise ValueError(
            f"{where}: {mistake['msg']}" if where else "it is no complete JSON object"
        ) from error
    data = record.setdefault("data", {})
    for name in _NEEDED.get(record["kind"], ()):
        if name not in data:
            raise ValueError(f"{record['kind']} lacks data.{name}")
    return Event(**record)
