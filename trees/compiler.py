"""Compiles a plan, or a single choice, to py_trees nodes. On the way it finds every mistake that it can."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.behaviours import Success
from py_trees.composites import Selector, Sequence

from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.plans import model
from curiosity_bt.plans.conditions import AllOf, Condition, condition_of
from curiosity_bt.plans.model import Block, Break, Clause, Plan, PlanError, Statement, Value, names_in
from curiosity_bt.plans.printer import expression_text, header
from curiosity_bt.plans.values import Variables, rounds_of, value_of
from curiosity_bt.rover.reason import Reason
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.control import Branch, BreakLeaf, Loop, OnlyWhile, StepNode, in_order
from curiosity_bt.trees.execution import Execution
from curiosity_bt.trees.parameters import Call, NewPlace, Params
from curiosity_bt.trees.step import Position, Step
from curiosity_bt.trees.subtree import Skill, Subtree
from curiosity_bt.world.places import Places

MOST_LINES = 1000
"""Of a plan with its skills put in, and its loops over values written out."""
MOST_ROUNDS = 100_000
DEEPEST = 30


def compile_plan(plan: Plan, catalogue: Catalogue, places: Places) -> Execution:
    """Raises `PlanError`, with the line and the cause. It runs none of a user's code."""
    compiler = _Compiler(catalogue, places)
    compiler.execution.root = Sequence("Plan", True, compiler.block(plan.body, _Scope(plan)))
    return compiler.execution


def compile_choice(call: Call, catalogue: Catalogue, places: Places) -> Execution:
    """Raises `InputError` if its parameters do not suit. The subtree must be known."""
    compiler = _Compiler(catalogue, places)
    subtree = catalogue.known[call.subtree]
    step = compiler.step(subtree, call.params, Position())
    compiler.execution.root = step.node = root = Sequence(step.title, True)
    step.hold = root.add_children
    if isinstance(subtree, Skill):
        root.add_children(compiler.skill(subtree, step.call.params, _Scope(subtree.plan)))
    return compiler.execution


def refused(call: Call, title: str, reason: Reason, catalogue: Catalogue) -> Execution:
    """What stands in the tree for a decision that may not run."""
    execution, step = Execution(catalogue), Step(call, title, Position(), refusal=reason)
    execution.root = step.node = root = Sequence(title, True)
    step.hold = root.add_children
    execution.steps.append(step)
    return execution


@dataclass(frozen=True)
class _Scope:
    plan: Plan
    variables: Variables = field(default_factory=dict)
    position: Position = field(default_factory=Position)
    loop: Loop | None = None
    repeats: int = 1
    """How often the counted loops round it would run it."""
    depth: int = 0

    def at(self, line: int) -> Position:
        return self.position._replace(line=line)

    def in_round(self, number: Any, **changes: Any) -> "_Scope":
        return replace(
            self, position=self.position._replace(rounds=(*self.position.rounds, number)), **changes
        )

    @contextlib.contextmanager
    def blaming(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.plan.error(line, str(error).rstrip(".")) from None


class _Compiler:
    def __init__(self, catalogue: Catalogue, places: Places) -> None:
        self._catalogue, self._places, self._lines = catalogue, places, 0
        self.execution = Execution(catalogue)

    def block(self, block: Block, scope: _Scope) -> list[Behaviour]:
        inner = replace(scope, depth=scope.depth + 1)
        return [self._statement(each, inner) for each in block] or [Success("pass")]

    def step(self, subtree: Subtree, given: Params, position: Position) -> Step:
        params = subtree.checked(given, self._places)
        for each in subtree.parameters:
            if isinstance(each, NewPlace):
                self._places = self._places.with_mark(params[each.name], None)
        self.execution.steps.append(
            step := Step(Call(subtree.name, params), subtree.title(params), position, subtree)
        )
        return step

    def skill(self, skill: Skill, params: Params, scope: _Scope) -> list[Behaviour]:
        if (variables := skill.placed(params, self._places)) is None:
            raise PlanError(f"{skill.name} needs a place that is known before the plan begins")
        position = scope.position._replace(is_in_a_skill=True)
        try:
            return self.block(
                skill.plan.body, replace(scope, plan=skill.plan, variables=variables, position=position)
            )
        except PlanError as error:
            raise PlanError(f"in the skill {skill.name}, {error}") from None

    def _statement(self, statement: Statement, scope: _Scope) -> Behaviour:
        if isinstance(statement, Break):
            assert scope.loop is not None
            self._count(1, statement.line, scope)
            return BreakLeaf(scope.loop)
        if isinstance(statement, model.Call):
            self._count(1, statement.line, scope)
            with scope.blaming(statement.line):
                return self._call(statement, scope)
        first, *_ = clauses = statement.clauses
        self._count(len(clauses), first.line, scope)
        match first.keyword:
            case "try":
                blocks = [Sequence(each.keyword, True, self.block(each.body, scope)) for each in clauses]
                return Selector("try, or else except", True, blocks)
            case "if":
                return self._if(clauses, scope)
            case "with":
                condition, where = self._condition(first, scope), (self.execution, scope.at(first.line))
                body = in_order("In order", self.block(first.body, scope))
                return OnlyWhile(header(first).removeprefix("with "), body, *where, condition=condition)
            case "while":
                loop = Loop(header(first), self.execution, scope.at(first.line), None)
                loop.hold(self._branch(first, scope.in_round(lambda: loop.round, loop=loop), name="Again?"))
                return loop
        return self._for(first, scope)

    def _call(self, call: model.Call, scope: _Scope) -> Behaviour:
        allowed = self._catalogue.known if scope.position.is_in_a_skill else self._catalogue.offered
        if (subtree := allowed.get(call.name)) is None:
            raise PlanError(f"no step '{call.name:.60}' is offered. {suggestion(call.name, allowed)}")
        arguments = [value_of(each, scope.variables) for each in call.arguments]
        keywords = {key: value_of(each, scope.variables) for key, each in call.keywords}
        step = self.step(subtree, subtree.named(arguments, keywords), scope.at(call.line))
        step.node = node = StepNode(step, self.execution)
        step.hold = node.hold
        if isinstance(subtree, Skill):
            node.hold(self.skill(subtree, step.call.params, scope))
        return node

    def _if(self, clauses: tuple[Clause, ...], scope: _Scope) -> Behaviour:
        branches: list[Branch] = []
        for clause in clauses if clauses[-1].keyword == "else" else (*clauses, Clause("else", ())):
            branches.append(self._branch(clause, scope, after=branches[-1] if branches else None))
        return Selector("if, or else", True, branches)

    def _branch(
        self, clause: Clause, scope: _Scope, *, name: str = "", after: Branch | None = None
    ) -> Branch:
        condition, where = self._condition(clause, scope), (self.execution, scope.at(clause.line))
        body = in_order("In order", self.block(clause.body, scope))
        branch = Branch(name or header(clause), body, *where, condition=condition, after=after)
        self.execution.watches.add(branch)
        return branch

    def _condition(self, clause: Clause, scope: _Scope) -> Condition:
        if clause.head is None:
            return AllOf()
        with scope.blaming(clause.line):
            return condition_of(clause.head, self._catalogue.vocabulary(self._places), scope.variables)

    def _for(self, clause: Clause, scope: _Scope) -> Behaviour:
        assert clause.head is not None
        with scope.blaming(clause.line):
            values = rounds_of(clause.head, scope.variables)
            if (repeats := scope.repeats * max(1, len(values))) > MOST_ROUNDS:
                raise PlanError(f"these loops would run {repeats:,} rounds, and the limit is {MOST_ROUNDS:,}")
        is_alike = not {*clause.names} & {*names_in(clause.body)}
        loop = Loop(header(clause), self.execution, scope.at(clause.line), len(values) if is_alike else 1)
        scope = replace(scope, loop=loop, repeats=repeats)
        if not values:
            return Success(loop.name)
        if is_alike:
            loop.hold(Sequence("Round", True, self.block(clause.body, scope.in_round(lambda: loop.round))))
            return loop
        self._count(len(values), clause.line, scope)
        rounds = []
        for number, value in enumerate(values, start=1):
            each = (value,) if len(clause.names) == 1 else value
            if not isinstance(each, tuple) or len(each) != len(clause.names):
                raise scope.plan.error(clause.line, f"each item must hold {len(clause.names)} values")
            named = dict(zip(clause.names, each, strict=True))
            inner = scope.in_round(functools.partial(int, number), variables={**scope.variables, **named})
            name = ", ".join(f"{key} = {expression_text(Value(one))}" for key, one in named.items())
            rounds.append(Sequence(name, True, self.block(clause.body, inner)))
        loop.hold(Sequence("Rounds", True, rounds))
        return loop

    def _count(self, lines: int, line: int, scope: _Scope) -> None:
        self._lines += lines
        if self._lines > MOST_LINES:
            raise scope.plan.error(
                line,
                f"with its skills and loops written out, the plan passes the limit of {MOST_LINES:,} lines",
            )
        if scope.depth > DEEPEST:
            raise scope.plan.error(line, f"with its skills, the plan is nested deeper than {DEEPEST} blocks")
