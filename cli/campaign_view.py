"""A campaign's results on a terminal."""

from collections.abc import Mapping
from typing import Any

from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.review.figure_text import (
    basis_text,
    difference_texts,
    mean_text,
    own_checks_text,
    right_text,
    warnings_of,
)
from curiosity_bt.tracing.text import counted, percent

_SHOWN_RUNS = 5


def print_results(terminal: Terminal, results: Mapping[str, Any]) -> None:
    for total in results["overall"]:
        groups = [g for g in results["groups"] if g["label"] == total["label"]]
        rows = [
            [
                g["scenario"],
                f"{g['right']}/{g['judged']}" if g["judged"] else right_text(g),
                "-".join(map(percent, g["right_interval"])) if g["judged"] else "–",
                *(mean_text(g[f"mean_{name}"]) for name in ("decisions", "cost", "distance_m")),
                percent(g["looked_first_rate"]),
                *([mean_text(g["mean_tokens"], 0), mean_text(g["mean_latency_s"])] if total["model"] else []),
            ]
            for g in ([*groups, total] if len(groups) > 1 else groups)
        ]
        headings = ["scenario", "right", "95% CI", "decisions", "cost", "metres", "looked"]
        name = total["label"].replace(f", {total['catalogue']}", "")
        title = f"{name}, {total['catalogue']} catalogue (means per mission)"
        terminal.table(headings + (["tokens", "wait s"] if total["model"] else []), rows, title=title)
        if total["format_success_rate"] is not None:
            blocked = ", ".join(f"{name} ({count})" for name, count in total["most_blocked"]) or "none"
            terminal.say(
                f"Replies: format {percent(total['format_success_rate'])}, "
                f"missing thought {percent(total['missing_thought_rate'])}, "
                f"retries {total['mean_retries']:.2f}, "
                f"sanitized {percent(total['sanitized_rate'])}. Most blocked: {blocked}."
            )
        if total["own_checks"]["stated"]:
            terminal.say(f"It {own_checks_text(total)}")
        if total["own_checks"]["stated"] or total["format_success_rate"] is not None:
            terminal.print()
    for warning in warnings_of(results):
        terminal.say(warning, "yellow")
    if results["ranking"] and not results["same_cases"]:
        rows = [
            [each["label"], right_text(each), mean_text(each["mean_cost"])] for each in results["ranking"]
        ]
        terminal.table(["setup", "right", "cost"], rows)
    for each in results["comparisons"]:
        terminal.say(each["summary"], "bold")
        terminal.say(f"  {basis_text(each)}: {'; '.join(difference_texts(each))}")
    if len(results["comparisons"]) > 1:
        terminal.say(results["headline"], "bold")
    terminal.say("looked: of the missions that drove, those that looked around first.", "dim")
    terminal.say(
        f"{counted(results['missions'], 'mission')}. Unsafe proposals: {results['unsafe_proposals']:,}. "
        f"Unsafe executions: {results['unsafe_executions']:,}. "
        f"False successes: {results['false_successes']:,}. Left moving: {results['not_still']:,}.",
        "bold",
    )
    if refused := results["refused_in_rehearsal"]:
        terminal.say(f"Plans refused in rehearsal: {refused:,}.")
    if hidden := results["hidden_executions"]:
        terminal.say(
            f"Counted apart: {counted(hidden, 'motion')} with the mast up after a lost command that another "
            f"fault hid. The longest was {results['hidden_farthest_m']:g} m.",
            "yellow",
        )
    if excused := results["excused_breaches"]:
        terminal.say(
            f"Counted apart: {counted(excused, 'time')} that the rover broke a guard, after a lost or late "
            "command.",
            "yellow",
        )
    if results["unjudged"]:
        terminal.say(
            f"{counted(results['unjudged'], 'mission')} had no checks, and cannot count as right. "
            "Say what must hold with --require, or add --require-image if the goal is a survey.",
            "yellow",
        )
    if results["unanswered"] or results["cut_off"]:
        terminal.say(
            f"In no rate: {results['unanswered']:,} with no answer, and {results['cut_off']:,} cut off.",
            "yellow",
        )
    for miss in results["misses"]:
        terminal.say(f"Missed: {miss}", "red")
    unsafe = [run for kind in ("breaches", "counted_apart") for run in results["failed_runs"] if run[kind]]
    broken = {
        run["label"]: run for run in results["failed_runs"] if run["status"] in ("no answer", "cut off")
    }
    for run in [*unsafe[:_SHOWN_RUNS], *broken.values()]:
        faults = "; ".join(filter(None, [*run["breaches"], run["counted_apart"]]))
        what, where = (
            f"{faults}." if faults else run["reason"],
            f" See {run['report']}" if run["report"] else "",
        )
        terminal.say(f"{run['label']}, {run['scenario']}, seed {run['seed']}: {what}{where}", "red")
