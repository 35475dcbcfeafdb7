"""Writes a plan, or a part of one, as text that the parser reads back as the same."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from curiosity_bt.plans.model import Block, Break, Call, Clause, Expression, Items, Name, Operation, Value

_BINDS = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "//": 6, "%": 6}
_COMPARISON, _SIGN = 4, 7


def plan_text(block: Block) -> str:
    return "\n".join(_lines(block, ""))


def plain_steps(steps: Iterable[tuple[str, Mapping[str, Any]]]) -> str:
    """The text of a plan that runs these subtrees in order, each with its parameters."""
    calls = (
        Call(name, (), tuple((key, Value(each)) for key, each in params.items())) for name, params in steps
    )
    return plan_text(tuple(calls))


def one_line(block: Block) -> str:
    """For a title. It cannot be read back."""
    parts = []
    for statement in block:
        if isinstance(statement, Call | Break):
            parts.append(plan_text((statement,)))
        else:
            parts.append(" ".join(f"{header(each)}: [{one_line(each.body)}]" for each in statement.clauses))
    return ", then ".join(parts)


def header(clause: Clause) -> str:
    """Its line, without the colon."""
    if clause.head is None:
        return clause.keyword
    head = expression_text(clause.head)
    forms = {"for": f"for {', '.join(clause.names)} in {head}", "with": f"with only_while({head})"}
    return forms.get(clause.keyword, f"{clause.keyword} {head}")


def expression_text(expression: Expression) -> str:
    match expression:
        case Value(str() as text):
            return json.dumps(text, ensure_ascii=False)
        case Value(number):
            return str(number).removesuffix(".0")
        case Name(name):
            return name
        case Items(items):
            return f"[{', '.join(map(expression_text, items))}]"
        case Call(name, arguments, keywords):
            named = (f"{key}={expression_text(value)}" for key, value in keywords)
            return f"{name}({', '.join([*map(expression_text, arguments), *named])})"
        case Operation(operator, (first, *later)):
            binds = _binding(expression)
            if not later:
                return f"{'not ' if operator == 'not' else '-'}{_operand(first, binds - 1)}"
            leans_left = binds > _COMPARISON
            operands = [_operand(first, binds - leans_left), *(_operand(each, binds) for each in later)]
            return f" {operator} ".join(operands)
    raise TypeError(expression)


def _binding(operation: Operation) -> int:
    is_sign = operation.operator == "-" and len(operation.operands) == 1
    return _SIGN if is_sign else _BINDS.get(operation.operator, _COMPARISON)


def _operand(expression: Expression, binds: int) -> str:
    is_loose = isinstance(expression, Operation) and _binding(expression) <= binds
    return f"({expression_text(expression)})" if is_loose else expression_text(expression)


def _lines(block: Block, indent: str) -> Iterator[str]:
    if not block:
        yield f"{indent}pass"
    for statement in block:
        if isinstance(statement, Call):
            yield indent + expression_text(statement)
        elif isinstance(statement, Break):
            yield f"{indent}break"
        else:
            for clause in statement.clauses:
                yield f"{indent}{header(clause)}:"
                yield from _lines(clause.body, f"{indent}    ")
