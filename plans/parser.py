"""Reads a plan, which is written in a small subset of Python. It is only parsed, and never executed."""

import ast
import re
import textwrap
import unicodedata
import warnings

from curiosity_bt.plans.model import (
    Block,
    Break,
    Call,
    Clause,
    Compound,
    Expression,
    Items,
    Name,
    Operation,
    Plan,
    PlanError,
    Statement,
    Value,
)

MOST_CHARACTERS = 20_000
DEEPEST_BLOCK = 12
DEEPEST_EXPRESSION = 20
LARGEST_NUMBER = 1e9

_STATEMENTS = (
    "A plan may hold one step on each line, if/elif/else, for, while, break, try/except, "
    "with only_while(...) and pass"
)
_STEPS = "Write one step on each line, as NAME(ARGUMENTS), with no sentences, numbering or units"
"""It shows no real step. A model would copy that into its plan, and the rover would run it."""
_VAGUE = ("invalid", "unexpected character", "cannot assign", "illegal target", "only single target")
"""Python's words for a line that is no code at all. Its advice then misleads."""
_EXPRESSIONS = "Use numbers, texts, names, lists, + - * / // %, < <= > >= == !=, and, or and not"
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
    ast.USub: "-",
}
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_NAME_AND_COLON = re.compile(r"([(,] *[a-z_]+):")  # The catalogue writes parameters so, and models copy it.
_TEXT_OR_CODE = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\#.*)|[^"'#]+""")


def parse_plan(text: str) -> Plan:
    """Raises `PlanError`, with the line and the cause."""
    if len(text) > MOST_CHARACTERS:
        raise PlanError(f"it has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).rstrip()
    reader = _Reader(Plan((), text))
    plan = Plan(reader.block(reader.tree().body, depth=0, in_loop=False), text)
    if not plan.steps:
        raise PlanError("it has no step")
    return plan


def parse_expression(text: str) -> Expression:
    """A condition that stands alone, as in a check. Raises `PlanError`."""
    reader = _Reader(Plan((), text.strip()[:MOST_CHARACTERS]), has_lines=False)
    match reader.tree().body:
        case [ast.Expr(value)] if len(text) <= MOST_CHARACTERS:
            return reader.expression(value)
    raise PlanError("it must be one condition, such as x_m > 3")


class _Reader:
    def __init__(self, source: Plan, *, has_lines: bool = True) -> None:
        self._source, self._has_lines = source, has_lines

    def tree(self) -> ast.Module:
        """A code fence is blanked, and wide letters outside of texts are made plain."""

        def plain(code: str) -> str:
            return _NAME_AND_COLON.sub(r"\1=", unicodedata.normalize("NFKC", code).replace("−", "-"))

        code = _TEXT_OR_CODE.sub(lambda found: found[1] or plain(found[0]), _FENCE.sub("", self._source.text))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(textwrap.dedent(code))
        except SyntaxError as error:
            cause = error.msg.rstrip("?.")
            is_vague = self._has_lines and cause.startswith(_VAGUE)
            cause = f"{cause.partition('.')[0]}. {_STEPS}" if is_vague else cause
            raise self._error(error.lineno or 1, cause) from None
        except (RecursionError, MemoryError):
            raise PlanError("it is nested too deeply") from None
        except ValueError:
            raise PlanError("it holds a character that is not text") from None

    def block(self, nodes: list[ast.stmt], *, depth: int, in_loop: bool) -> Block:
        if nodes and depth > DEEPEST_BLOCK:
            raise self._error(nodes[0].lineno, f"blocks are nested deeper than the limit of {DEEPEST_BLOCK}")
        return tuple(filter(None, (self._statement(node, depth + 1, in_loop) for node in nodes)))

    def _statement(self, node: ast.stmt, depth: int, in_loop: bool) -> Statement | None:
        def body(nodes: list[ast.stmt], *, is_loop: bool = False) -> Block:
            return self.block(nodes, depth=depth, in_loop=in_loop or is_loop)

        line = node.lineno
        match node:
            case ast.Pass() | ast.Expr(ast.Constant(str())):
                return None
            case ast.Expr(ast.Call(ast.Name(name)) as call):
                return self._call(name, call, 0)
            case ast.Expr(ast.Name(name)) if name.isascii():
                raise self._error(line, f"a step needs brackets, as in {name:.40}()")
            case ast.Expr(ast.Name() | ast.Tuple() | ast.List() | ast.UnaryOp()):
                raise self._error(line, f"that is no step. {_STEPS}")
            case ast.Break() if in_loop:
                return Break(line)
            case ast.Break():
                raise self._error(line, "break must stand in a loop")
            case ast.If():
                clauses = [Clause("if", body(node.body), self.expression(node.test), line=line)]
                while len(node.orelse) == 1 and isinstance(later := node.orelse[0], ast.If):
                    if later.col_offset != node.col_offset:  # It is an `if` under an `else`.
                        break
                    node = later
                    clauses.append(
                        Clause("elif", body(node.body), self.expression(node.test), (), node.lineno)
                    )
                if node.orelse:
                    clauses.append(Clause("else", body(node.orelse), line=line))
                return Compound(tuple(clauses))
            case ast.For(target, over, nodes, []):
                head, names = self.expression(over), self._variables(target)
                return Compound((Clause("for", body(nodes, is_loop=True), head, names, line),))
            case ast.While(test, nodes, []):
                return Compound(
                    (Clause("while", body(nodes, is_loop=True), self.expression(test), line=line),)
                )
            case ast.With([ast.withitem(ast.Call(ast.Name("only_while"), [test], []), None)], nodes):
                return Compound((Clause("with", body(nodes), self.expression(test), line=line),))
            case ast.Try(nodes, [ast.ExceptHandler(None | ast.Name("Exception")) as handler], [], []):
                second = Clause("except", body(handler.body), line=handler.lineno)
                return Compound((Clause("try", body(nodes), line=line), second))
            case ast.Try():
                raise self._error(line, "a try takes one plain 'except:', and no else or finally")
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign():
                raise self._error(line, f"there are no variables, other than a for loop's. {_STATEMENTS}")
        raise self._error(line, f"that is not allowed. {_STATEMENTS}")

    def _variables(self, target: ast.expr) -> tuple[str, ...]:
        parts = target.elts if isinstance(target, ast.Tuple) else [target]
        names = tuple(part.id for part in parts if isinstance(part, ast.Name))
        if not names or len(names) < len(parts):
            raise self._error(target.lineno, "a for loop takes plain names, as in 'for x, y in [...]'")
        return names

    def expression(self, node: ast.expr, depth: int = 0) -> Expression:
        def inner(*nodes: ast.expr) -> tuple[Expression, ...]:
            return tuple(self.expression(each, depth + 1) for each in nodes)

        def operation(operator: ast.AST, *nodes: ast.expr) -> Operation:
            if type(operator) not in _OPERATORS:
                raise self._error(node.lineno, f"that operator is not allowed. {_EXPRESSIONS}")
            return Operation(_OPERATORS[type(operator)], inner(*nodes))

        if depth > DEEPEST_EXPRESSION:
            raise self._error(node.lineno, f"it is nested deeper than the limit of {DEEPEST_EXPRESSION}")
        match node:
            case ast.Constant(str() as text):
                return Value(text.encode("utf-8", "replace").decode())  # It may hold a lone surrogate.
            case ast.Constant(int() | float() as number):
                if number > LARGEST_NUMBER:
                    raise self._error(node.lineno, f"a number is past the limit of {LARGEST_NUMBER:,.0f}")
                return Value(number)
            case ast.Name(name):
                return Name(name)
            case ast.List(items) | ast.Tuple(items):
                return Items(inner(*items))
            case ast.Call(ast.Name(name)):
                return self._call(name, node, depth + 1)
            case ast.UnaryOp(ast.UAdd(), operand):
                return inner(operand)[0]
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)) if number <= LARGEST_NUMBER:
                return Value(-number)
            case ast.UnaryOp(sign, operand):
                return operation(sign, operand)
            case ast.BinOp(left, operator, right):
                return operation(operator, left, right)
            case ast.BoolOp(word, operands):
                return operation(word, *operands)
            case ast.Compare(left, operators, rights):
                sides = [left, *rights]
                each = tuple(operation(one, *sides[at : at + 2]) for at, one in enumerate(operators))
                return each[0] if len(each) == 1 else Operation("and", each)
        raise self._error(node.lineno, f"that is not allowed. {_EXPRESSIONS}")

    def _call(self, name: str, node: ast.Call, depth: int) -> Call:
        keywords = {each.arg: self.expression(each.value, depth) for each in node.keywords if each.arg}
        if len(keywords) < len(node.keywords):
            raise self._error(node.lineno, "give each argument once, by its place or its name")
        arguments = tuple(self.expression(each, depth) for each in node.args)
        return Call(name, arguments, tuple(keywords.items()), node.lineno)

    def _error(self, line: int, cause: str) -> PlanError:
        return self._source.error(line, cause) if self._has_lines else PlanError(cause)
