"""The state machine of one mission: its decisions, their results, and the rules by which it ends."""

from collections.abc import Callable
from dataclasses import replace

from py_trees.common import Status

from curiosity_bt.agent.planner import Decision, PlannerError
from curiosity_bt.agent.runner import PlannerRunner
from curiosity_bt.behaviors.checks import Check, Checklist, checks_for, parse_checks
from curiosity_bt.behaviors.context import FORBIDDEN, Context
from curiosity_bt.behaviors.readings import vocabulary_of, with_marks_of
from curiosity_bt.behaviors.travel import pose_text
from curiosity_bt.behaviors.work import Work
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.account import Ending
from curiosity_bt.missions.chosen import Chosen
from curiosity_bt.missions.goals import OperatorsPlan
from curiosity_bt.missions.journal import Journal
from curiosity_bt.missions.memory import Memory
from curiosity_bt.missions.operator.steering import LONGEST_HINT, Steer
from curiosity_bt.missions.rehearsal import Twin
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.rover.reason import Reason
from curiosity_bt.safety.guard import BaseGuard
from curiosity_bt.safety.guards import STATE_IS_STALE
from curiosity_bt.safety.pilot import NO_STANDSTILL, Pilot
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Carryover
from curiosity_bt.tracing.text import printable
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.execution import PLAN, Execution
from curiosity_bt.trees.phases import TRANSITIONS, Phase
from curiosity_bt.trees.step import StepResult
from curiosity_bt.world.places import START

_EARLIER_GOALS = 3


class Mission:
    """Read `summary` to learn that it is over. The runner and the tree call the rest, on the tick thread."""

    def __init__(
        self,
        spec: MissionSpec,
        *,
        pilot: Pilot,
        trace: Trace,
        approver: Approver | None,
        make_twin: Callable[[MissionSpec, Context, Decision], Twin],
    ) -> None:
        self.spec = spec.at(1)
        """The planner and the settings of the present decision. A fork changes them."""
        self.trace = trace
        self.journal = Journal(trace, spec)
        self.context = Context(pilot=pilot, config=self.spec.config, trace=trace, carryover=spec.carryover)
        self.context.progress.checklist = Checklist(
            spec.goal.checks, "operator", is_secret=not spec.goal.tells_checks
        )
        self.phase = Phase.READY
        self.decisions = 0
        self.ending: Ending | None = None
        self.summary: Event | None = None
        self.failure: StepResult | None = None
        """Where the last decision has failed, if it has."""
        self._chosen: Chosen | None = None
        self._mission_spec, self._pilot, self._approver, self._make_twin = spec, pilot, approver, make_twin
        self._memory = Memory(spec.config.agent.memory)
        self._fresh = pilot.now  # When the wait for fresh state began.
        self._waited_tick = -2
        self._has_met_a_secret = False
        self._origin: tuple[float, float] | None = None

    @property
    def execution(self) -> Execution | None:
        """The nodes of the present decision, until it is concluded."""
        return self._chosen.execution if self._chosen else None

    @property
    def last_result(self) -> StepResult | None:
        return self._memory.results[-1] if self._memory.results else None

    @property
    def is_working(self) -> bool:
        """Whether it waits for work of its own, such as a rehearsal. Virtual time stands still then."""
        return self.context.work is not None and not self.context.work.is_done

    @property
    def has_run_its_decision(self) -> bool:
        """Whether the last decision is concluded, with any ending that follows from that alone."""
        is_concluded = self.decisions > 0 and self._chosen is None
        return self.ending is not None or (is_concluded and not isinstance(self.spec.goal, OperatorsPlan))

    @property
    def carryover(self) -> Carryover:
        """What the next mission on this rover should start with."""
        line = f"{self.spec.goal.text:.100} -> {self.ending.outcome if self.ending else 'unfinished'}"
        if not self._pilot.state.stale:
            line += f", ended at {pose_text(self._pilot.state)}"
        marked = self.context.progress.places.marked.items()
        return Carryover(
            last_score=self.context.progress.last_score,
            last_error=self.context.progress.last_error,
            earlier=(*self.spec.carryover.earlier, line)[-_EARLIER_GOALS:],
            turn_radius_m=self.context.progress.turning_radius.radius_m,
            home=self.context.limit.origin,
            marks={name: place.point for name, place in marked if place and name != START},
        )

    @property
    def is_achieved(self) -> bool:
        return self.spec.goal.is_achieved(self.context)

    def decide(self) -> str:
        """Asks the planner once the rover is ready, and takes its answer. Returns what viewers are told."""
        if self.phase is Phase.REHEARSING:
            return self._await_the_twin()
        if self.phase is Phase.READY:
            if waiting_for := self._wait_for_the_rover():
                return f"waiting for {waiting_for}"
            if self.decisions and (ending := self._ending_at_rest()):
                self.end(ending)
                return "the checks are judged"
            self._ask()
        answer = self._asking.poll(self.trace.tick)
        if isinstance(answer, Decision):
            try:
                checks = self._checks_of(answer)
            except InputError as error:
                answer = PlannerError(Reason("bad_checks", str(error)))
            else:
                self._take(answer, checks)
                return f"decision {self.decisions}"
        if answer is not None:
            self.journal.planner_error(answer)
            if not answer.retry:
                self.end(Ending("failed", answer.reason))
                return f"decision {self.decisions + 1}: the planner failed"
        return f"decision {self.decisions + 1}: waiting for the planner"

    def seek_approval(self) -> str:
        """Puts the step to the operator, and applies the ruling. Returns what viewers are told."""
        chosen, approver = self._chosen, self._approver
        assert chosen is not None and approver is not None
        if self.phase is Phase.REHEARSING:
            return self._await_the_twin()
        if self.phase is Phase.PROPOSING:
            self._enter(Phase.APPROVING)
            approver.ask(proposal := chosen.proposal())
            self.journal.proposal(proposal, chosen.decision, cost=chosen.quote)
        if (approval := approver.poll(self.trace.tick)) is None:
            return "waiting for the operator"
        chosen.apply(approval)
        if approval.verdict == "edit":
            self._rehearse_if_due(chosen)
        else:
            self._enter(Phase.RUNNING)
        return approval.verdict

    def take_hint(self, text: str) -> str | None:
        """Keeps it for the next decisions. Returns why not, if it cannot."""
        text = printable(self.spec.endpoint.scrub(text)).strip()
        if not 0 < len(text) <= LONGEST_HINT:
            return f"A hint has 1 to {LONGEST_HINT} characters, and this one has {len(text):,}."
        self._memory.hints.append(text)
        self.journal.steer(Steer("hint", text))
        return None

    def wait(self, timeout_s: float) -> None:
        """On virtual time: lets real time pass while a model or the operator is thinking."""
        if self.context.work and self.is_working:
            self.context.work.wait(timeout_s)
        elif self.phase is Phase.DECIDING:
            self._asking.wait(timeout_s)
        elif self.phase is Phase.APPROVING and self._approver:
            self._approver.wait(timeout_s)

    def conclude(self, error: Reason | None) -> StepResult | None:
        """Ends the present decision, if there is one, and perhaps the mission. Returns its last result."""
        if (chosen := self._chosen) is None:
            return None
        has_failed = chosen.execution.root.status is Status.FAILURE
        result, self._chosen = chosen.conclude(error, has_failed=has_failed), None
        self._cancel_work()
        self._memory.conclude(result, chosen.decision.plan)
        self.failure = result if error or has_failed else None
        if self.ending is None:
            self._enter(Phase.READY)
            if ending := self._ending_after(chosen.execution):
                self.end(ending)
        return result

    def stop_for(self, guard: BaseGuard) -> None:
        """Safe stop has stopped the rover. That fails the step, and the mission goes on."""
        if self.ending is None:
            self.journal.fault(Reason(guard.reason.code, f"Safe stop: moving {guard.hazard}"))
            self.conclude(guard.reason)

    def await_standstill(self) -> bool:
        """Returns whether Safe stop may end. If the mission has its ending, it is then over."""
        if self.ending is None:
            return self._pilot.stop_is_over
        self.conclude(self.ending.reason)
        # An abort does not wait for a paused simulator. The stop stays in force all the same.
        if self._pilot.stop_is_over or (self._pilot.state.paused and self.ending.outcome == "aborted"):
            self._enter(Phase.STOPPED)
        return self.phase is Phase.STOPPED

    def end(self, ending: Ending) -> None:
        """Begins to end the mission. The first ending stands."""
        if self.ending is None:
            self.ending, was_asking = ending, self.phase is Phase.DECIDING
            self._enter(Phase.STOPPING)
            self._cancel_work()
            if was_asking and (usage := self._asking.cancel()):
                self.journal.dropped(usage)

    def fail(self, reason: Reason, *, outside: bool = False) -> None:
        """Ends the mission on a fault, whatever ending it had. One from `outside` cannot be replayed."""
        self.journal.fault(reason, {"outside": True} if outside else None)
        self.end(Ending("failed", reason))
        self.ending = Ending("failed", reason)

    def close(self, unconfirmed: Reason) -> None:
        """Writes the SUMMARY. `unconfirmed` says why, if standstill has not been measured."""
        assert self.ending is not None
        pilot, trace = self._pilot, self.trace
        trace.decision = None
        if not pilot.stop_is_over:
            self.journal.fault(unconfirmed)
        reason = NO_STANDSTILL if pilot.stop_overdue else trace.failure
        if reason and reason is not self.ending.reason:
            self.fail(reason)
        if self.ending.outcome in ("success", "done") and not self._checks_hold():
            self.fail(Reason("check_lost", "A check no longer held when the rover stood still."))
        self.summary = self.journal.summary(self.ending, self.context, standstill=not pilot.stopping)
        trace.close()

    def _enter(self, phase: Phase) -> None:
        if phase not in TRANSITIONS[self.phase]:
            raise RuntimeError(f"A mission cannot go from {self.phase.name} to {phase.name}")
        if self.phase is Phase.APPROVING and phase in (Phase.READY, Phase.STOPPING) and self._approver:
            self._approver.cancel()
        self.phase = phase

    def _wait_for_the_rover(self) -> str | None:
        """What the rover still lacks. The time limit for stale state starts anew after a Safe stop."""
        pilot, was_waiting = self._pilot, self._waited_tick == self.trace.tick - 1
        self._waited_tick = self.trace.tick
        if not (pilot.state.stale and was_waiting):
            self._fresh = pilot.now
        if not pilot.state.stale:
            return "standstill" if pilot.stopping or not self.context.can_judge else None
        if pilot.now.since(self._fresh) > self.spec.config.safety.state_wait_s:
            self.fail(STATE_IS_STALE)
        return "fresh state"

    def _ask(self) -> None:
        context, state, number = self.context, self._pilot.state, self.decisions + 1
        self.spec = spec = self._mission_spec.at(number)
        context.config = context.limit.config = spec.config
        self._origin = self._origin or (state.x_m, state.y_m)
        self.trace.decision = number
        briefing = spec.briefing(
            number,
            state=state,
            origin=self._origin,
            cost_so_far=context.progress.cost,
            path_m=context.progress.travelled_m,
            places=context.progress.places,
            steps=tuple(self._memory.results),
            forgotten=tuple(self._memory.forgotten),
            last_plan=self._memory.last_plan,
            checks=context.verdicts(),
            captures=tuple(context.captures),
            hints=tuple(self._memory.hints),
            turn_radius_m=context.progress.turning_radius.radius_m,
        )
        if spec.planner.is_external:
            self.journal.asking(context)
        self._asking = PlannerRunner(spec.planner, briefing, scrub=spec.endpoint.scrub)
        self._enter(Phase.DECIDING)

    def _checks_of(self, decision: Decision) -> tuple[Check, ...]:
        if not (decision.require and self.spec.may_set_checks(self.decisions + 1)):
            return ()
        robot, places = (
            self.spec.config.robot,
            with_marks_of(decision.as_one().plan, self.context.progress.places),
        )
        return parse_checks(decision.require, checks_for(robot), vocabulary_of(robot, places))

    def _take(self, decision: Decision, checks: tuple[Check, ...]) -> None:
        spec, context = self.spec, self.context
        self.decisions += 1
        if checks:
            context.set_planners_checks(checks)
        decision = replace(decision.as_one(), require=tuple(map(str, checks)))
        self._chosen = Chosen(
            decision, self.decisions, spec=spec, context=context, journal=self.journal, on_result=self._note
        )
        self._rehearse_if_due(self._chosen)

    def _rehearse_if_due(self, chosen: Chosen) -> None:
        """A single step is rehearsed only to show the operator where it leads."""
        is_due = chosen.has_several_steps or self._needs_approval(chosen)
        if is_due and self.spec.config.agent.rehearse and not chosen.is_refused:
            self.context.work = Work(self._make_twin(self.spec, self.context, chosen.decision).rehearse)
            self._enter(Phase.REHEARSING)
        else:
            self._enter(Phase.PROPOSING if self._needs_approval(chosen) else Phase.RUNNING)

    def _await_the_twin(self) -> str:
        chosen, work = self._chosen, self.context.work
        assert chosen is not None and work is not None
        if not work.is_done:
            return f"decision {self.decisions}: rehearsing"
        chosen.take(work.result())
        self._enter(Phase.PROPOSING if self._needs_approval(chosen) else Phase.RUNNING)
        return f"decision {self.decisions}"

    def _needs_approval(self, chosen: Chosen) -> bool:
        return self._approver is not None and chosen.drives and not chosen.is_edited

    def _cancel_work(self) -> None:
        if self.context.work:
            self.context.work.cancel()

    def _note(self, result: StepResult) -> None:
        """A plan ends as soon as its goal is met. A secret guard ends the mission, as a refusal tells."""
        self._memory.add(result)
        reasons = [result.error, *(each.reason for each in self.context.record.refusals)]
        self._has_met_a_secret |= any(each and self.context.is_secret(each) for each in reasons)
        if self._chosen and (
            self._has_met_a_secret or self.is_achieved or (result.ok and self._is_met_by_the_checks())
        ):
            self._chosen.execution.is_over = True

    def _checks_hold(self) -> bool:
        return all(verdict.ok for verdict in self.context.verdicts())

    def _is_met_by_the_checks(self) -> bool:
        """An operator's own plan runs to its end."""
        goal = self.spec.goal
        may_end = goal.checks and self.context.progress.checklist.may_end_the_mission
        return bool(may_end) and not isinstance(goal, OperatorsPlan) and self._checks_hold()

    def _ending_after(self, execution: Execution) -> Ending | None:
        goal = self.spec.goal
        if self._has_met_a_secret:
            self.context.progress.last_error = str(FORBIDDEN)  # The next mission's planner is told this.
        if reason := FORBIDDEN if self._has_met_a_secret else self.context.broken:
            return Ending("failed", reason)
        if self.is_achieved:
            return Ending("success")
        if finish := execution.finish:
            done = "success" if goal.checks else goal.done
            return Ending("gave_up" if finish.gives_up else done, answer=finish.answer)
        return None if goal.checks else self._ending_at_rest()

    def _ending_at_rest(self) -> Ending | None:
        """The operator's checks are judged between decisions, on readings from after the last motion."""
        goal, most = self.spec.goal, self.spec.config.agent.max_decisions
        if isinstance(goal, OperatorsPlan):
            return self._ending_of_the_operators_plan()
        if self._is_met_by_the_checks():
            return Ending("success")
        if self.decisions < most:
            return None
        if goal.is_done_without_finish(self.context):
            return Ending(goal.done)
        text = f"The budget of {most} decisions is spent (agent.max_decisions)."
        return Ending("failed", Reason("budget_spent", text))

    def _ending_of_the_operators_plan(self) -> Ending:
        goal, failure = self.spec.goal, self.failure
        objection = goal.objection(self.context)
        if (
            goal.checks
            and not objection
            and (not failure or self.context.progress.checklist.may_end_the_mission)
        ):
            return Ending("success")
        if failure and failure.error:
            where = f"At {failure.where}, {failure.title}: " if failure.where else ""
            return Ending("failed", Reason(failure.error.code, f"{where}{failure.text}"))
        if objection:
            self.failure = StepResult(
                number=self.decisions,
                subtree=PLAN,
                title="its end",
                hypothesis="",
                text=objection,
                error=objection,
            )
        last = self.last_result
        result = f"{last.title}: {last.text}." if last and not last.line else ""
        return Ending("failed", objection) if objection else Ending("done", result=result)
