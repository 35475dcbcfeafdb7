"""The state machine of one mission: its decisions, their results, and the rules by which it ends."""

from collections import deque
from dataclasses import replace

from curiosity_bt.agent.planner import Decision
from curiosity_bt.agent.runner import PlannerRunner
from curiosity_bt.behaviors.checks import Checklist, parse_checks
from curiosity_bt.behaviors.context import Context
from curiosity_bt.behaviors.travel import pose_text
from curiosity_bt.missions.account import Ending
from curiosity_bt.missions.chosen import ChosenPlan
from curiosity_bt.missions.journal import Journal
from curiosity_bt.missions.operator.steering import LONGEST_HINT, Steer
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
from curiosity_bt.trees.phases import TRANSITIONS, Phase
from curiosity_bt.trees.plan import Plan
from curiosity_bt.trees.step import Step, StepResult

_EARLIER_GOALS = 3
_FORGOTTEN_STEPS = 160
_HINTS = 5


class Mission:
    """Read `summary` to learn that it is over. The runner and the tree call the rest, on the tick thread."""

    def __init__(self, spec: MissionSpec, *, pilot: Pilot, trace: Trace, approver: Approver | None) -> None:
        self.spec = spec.at(1)
        """The planner and the settings of the present decision. A fork changes them."""
        self.trace = trace
        self.journal = Journal(trace, spec)
        self.context = Context(pilot=pilot, config=self.spec.config, trace=trace, carryover=spec.carryover)
        self.context.checklist = Checklist(spec.goal.checks, "operator")
        self.phase = Phase.READY
        self.decisions = 0
        self._chosen: ChosenPlan | None = None
        self.ending: Ending | None = None
        self.summary: Event | None = None
        self._mission_spec, self._pilot, self._approver = spec, pilot, approver
        self._results: deque[StepResult] = deque(maxlen=spec.config.agent.memory)
        self._forgotten: deque[str] = deque(maxlen=_FORGOTTEN_STEPS)
        self._hints: deque[str] = deque(maxlen=_HINTS)
        self._fresh = pilot.now  # When the wait for fresh state began.
        self._waited_tick = -2
        self._origin: tuple[float, float] | None = None

    @property
    def plan(self) -> Plan | None:
        """The chosen steps, until the last of them that runs has its result."""
        return self._chosen.plan if self._chosen else None

    @property
    def carryover(self) -> Carryover:
        """What the next mission on this rover should start with."""
        line = f"{self.spec.goal.text:.100} -> {self.ending.outcome if self.ending else 'unfinished'}"
        if not self._pilot.state.stale:
            line += f", ended at {pose_text(self._pilot.state)}"
        return Carryover(
            last_score=self.context.last_score,
            last_error=self.context.last_error,
            earlier=(*self.spec.carryover.earlier, line)[-_EARLIER_GOALS:],
            turn_radius_m=self.context.turning_radius.radius_m,
            home=self.context.limit.origin,
        )

    @property
    def is_achieved(self) -> bool:
        return self.spec.goal.is_achieved(self.context)

    def decide(self) -> str:
        """Asks the planner once the rover is ready, and takes its answer. Returns what viewers are told."""
        if self.phase is Phase.READY:
            if waiting_for := self._wait_for_the_rover():
                return f"waiting for {waiting_for}"
            if self.spec.goal.checks and self.decisions and (ending := self._ending_by_the_checks()):
                self.end(ending)
                return "the checks are judged"
            self._ask()
        answer = self._asking.poll(self.trace.tick)
        if isinstance(answer, Decision):
            self._take(answer)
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
        if self.phase is Phase.PROPOSING:
            self._enter(Phase.APPROVING)
            approver.ask(proposal := chosen.proposal())
            self.journal.proposal(proposal)
        if (ruling := approver.poll(self.trace.tick)) is None:
            return "waiting for the operator"
        self._enter(Phase.RUNNING)
        chosen.apply(ruling)
        return ruling.verdict

    def take_hint(self, text: str) -> str | None:
        """Keeps it for the next decisions. Returns why not, if it cannot."""
        text = printable(self.spec.endpoint.scrub(text)).strip()
        if not 0 < len(text) <= LONGEST_HINT:
            return f"A hint has 1 to {LONGEST_HINT} characters, and this one has {len(text):,}."
        self._hints.append(text)
        self.journal.steer(Steer("hint", text))
        return None

    def wait(self, timeout_s: float) -> None:
        """On virtual time: lets real time pass while a model or the operator is thinking."""
        if self.phase is Phase.DECIDING:
            self._asking.wait(timeout_s)
        elif self.phase is Phase.APPROVING and self._approver:
            self._approver.wait(timeout_s)

    def conclude(self, error: Reason | None) -> StepResult | None:
        """Records the result of the present step, if there is one. The plan ends, and perhaps the mission."""
        chosen, self._chosen = self._chosen, None
        if chosen is None:
            return None
        self._remember(result := chosen.record_result(error, is_last=True))
        if self.ending is None:
            self._enter(Phase.READY)
            if ending := self._ending_after(chosen.plan.step, ok=result.ok):
                self.end(ending)
        return result

    def go_on(self) -> bool:
        """Follows a step that has worked with the plan's next. Returns False if the plan ends here."""
        chosen = self._chosen
        assert chosen is not None
        if chosen.plan.step.finish or self.is_achieved or (self.spec.goal.checks and self._checks_hold()):
            self.conclude(None)
            return False
        self._remember(chosen.record_result(None, is_last=False))
        chosen.begin_next_step()
        return True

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
        if self.phase is Phase.APPROVING and phase is not Phase.RUNNING and self._approver:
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
        context.limit.origin = context.limit.origin or self._origin
        self.trace.decision = number
        briefing = spec.briefing(
            number,
            state=state,
            origin=self._origin,
            cost_so_far=self.trace.totals.cost,
            path_m=self.trace.totals.distance_m,
            steps=tuple(self._results),
            forgotten=tuple(self._forgotten),
            checks=context.verdicts(),
            captures=tuple(context.captures),
            hints=tuple(self._hints),
            turn_radius_m=context.turning_radius.radius_m,
        )
        if spec.planner.is_external:
            self.journal.asking(context)
        self._asking = PlannerRunner(spec.planner, briefing, scrub=spec.endpoint.scrub)
        self._enter(Phase.DECIDING)

    def _take(self, decision: Decision) -> None:
        """No planner is trusted to have kept to the limits."""
        spec, context = self.spec, self.context
        self.decisions += 1
        checks = parse_checks(decision.require) if spec.may_set_checks(self.decisions) else ()
        if checks and not spec.goal.checks:
            context.checklist = Checklist(checks, "planner")
            context.watch()
        decision = replace(
            decision, then=decision.then[: spec.catalogue.max_steps - 1], require=tuple(map(str, checks))
        )
        self._chosen = ChosenPlan(decision, self.decisions, spec=spec, context=context, journal=self.journal)
        drives = any(step.drives for step in self._chosen.plan.steps)
        self._enter(Phase.PROPOSING if self._approver and drives else Phase.RUNNING)

    def _remember(self, result: StepResult) -> None:
        if len(self._results) == self._results.maxlen:
            oldest = self._results[0]
            self._forgotten.append(oldest.title if oldest.ok else f"{oldest.title} (failed)")
        self._results.append(result)

    def _checks_hold(self) -> bool:
        return all(verdict.ok for verdict in self.context.verdicts())

    def _ending_by_the_checks(self) -> Ending | None:
        """The operator's checks are judged between decisions, on readings from after the last motion."""
        return Ending("success") if self._checks_hold() else self._ending_by_the_budget()

    def _ending_after(self, step: Step, *, ok: bool) -> Ending | None:
        goal = self.spec.goal
        if self.is_achieved:
            return Ending("success")
        if ok and step.finish:
            done = "success" if goal.checks else goal.done
            return Ending("gave_up" if step.finish.gives_up else done, answer=step.finish.answer)
        return None if goal.checks else self._ending_by_the_budget()

    def _ending_by_the_budget(self) -> Ending | None:
        goal, most = self.spec.goal, self.spec.config.agent.max_decisions
        if self.decisions < most:
            return None
        if goal.is_done_without_finish(self.context):
            return Ending(goal.done)
        text = f"The budget of {most} decisions is spent (agent.max_decisions)."
        return Ending("failed", Reason("budget_spent", text))
