"""A plan as frozen data. Two plans are equal if they say the same, whatever their layout and comments."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from curiosity_bt.common.errors import InputError


class PlanError(InputError):
    """A mistake in a plan. The message is written for its author, whether a person or a model."""


@dataclass(frozen=True)
class Value:
    value: float | str | bool


@dataclass(frozen=True)
class Name:
    """A loop's variable, a skill's parameter, a reading, or a bare word."""

    name: str


@dataclass(frozen=True)
class Items:
    items: tuple["Expression", ...]


@dataclass(frozen=True)
class Operation:
    """Arithmetic, a comparison, `and`, `or` or `not`. With one operand, `-` is a sign."""

    operator: str
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Call:
    """A step, or one of `range`, `at` and `inside`."""

    name: str
    arguments: tuple["Expression", ...] = ()
    keywords: tuple[tuple[str, "Expression"], ...] = ()
    line: int = field(default=0, compare=False)


Expression = Value | Name | Items | Operation | Call


@dataclass(frozen=True)
class Break:
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Clause:
    """A line that ends with a colon, and the block under it."""

    keyword: Literal["try", "except", "if", "elif", "else", "for", "while", "with"]
    body: "Block"
    head: Expression | None = None
    """Its condition, or what a `for` goes through."""
    names: tuple[str, ...] = ()
    """The variables of a `for`."""
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Compound:
    """Clauses that belong together, such as an `if` and its `else`."""

    clauses: tuple[Clause, ...]


Statement = Call | Break | Compound
Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Plan:
    body: Block
    text: str = field(default="", compare=False)
    """As it was written. Line numbers refer to this."""

    @property
    def steps(self) -> list[Call]:
        """In the order written."""
        return list(_steps(self.body))

    @property
    def is_one_step(self) -> bool:
        return len(self.body) == 1 and isinstance(self.body[0], Call)

    def error(self, line: int, cause: object) -> PlanError:
        written = "".join(self.text.split("\n")[line - 1 : line]).strip()
        return PlanError(f"line {line} ({written:.80}): {cause}" if written else f"line {line}: {cause}")


def with_step(block: Block, old: Call, new: Call) -> Block:
    """The block with that very step replaced."""

    def changed(statement: Statement) -> Statement:
        if isinstance(statement, Compound):
            clauses = (replace(each, body=with_step(each.body, old, new)) for each in statement.clauses)
            return Compound(tuple(clauses))
        return new if statement is old else statement

    return tuple(map(changed, block))


def names_in(part: Block | Statement | Expression | None) -> Iterator[str]:
    """Every name that is used in it."""
    inner: tuple[Block | Statement | Expression | None, ...] = ()
    match part:
        case Name(name):
            yield name
        case Items(inner) | Operation(_, inner) | (tuple() as inner):
            pass
        case Call(_, arguments, keywords):
            inner = (*arguments, *(value for _, value in keywords))
        case Compound(clauses):
            inner = tuple(each for clause in clauses for each in (clause.head, clause.body))
    for each in inner:
        yield from names_in(each)


def _steps(block: Block) -> Iterator[Call]:
    for statement in block:
        if isinstance(statement, Call):
            yield statement
        elif isinstance(statement, Compound):
            for clause in statement.clauses:
                yield from _steps(clause.body)
