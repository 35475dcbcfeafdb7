// The decision that a tick belongs to: why it was made, what it cost and how it ended.

const VERDICTS = {
  ok: ["good", "tick"],
  ran: ["INVALID", "rest"],
  refused: ["warn", "refusal"],
  failed: ["bad", "cross"],
};

const MOST_STEPS = 3;
const MOST_LINES = 20;

function entry(key, ...content) {
  return content.some(Boolean) && html("div", {}, html("h3", {}, text(key)), html("p", {}, ...content));
}

function chipsEntry(key, chips) {
  const element = entry(key, ...chips);
  if (element) element.lastChild.className = "chips";
  return element;
}

function beliefEntry({ belief, shifts }) {
  const word = (name) => (recorded.texts[`belief.${name}`] ? text(`belief.${name}`) : name);
  const shift = ([aspect, from, to]) =>
    html("span", { class: "badge" }, `${word(aspect)}: ${word(from)} → `, html("b", {}, word(to)));
  const kept = belief && belief !== "none" && !shifts.some(([aspect]) => aspect === "cause");
  const still = kept && html("span", { class: "badge" }, text("belief.kept", { cause: word(belief) }));
  return chipsEntry("label.belief", [still, ...shifts.map(shift)]);
}

// What ran and was charged for, and beside it what was proposed, if that differs.
function choiceEntry({ choice, cost }) {
  if (!choice) return null;
  const { proposed, plan } = choice;
  const title = plan ? text("label.plan") : choice.title;
  const price = proposed.cost !== null && text("cost", proposed);
  const other =
    !plan && title !== proposed.title
      ? text("proposed", { title: [proposed.title, price].filter(Boolean).join(text("comma")) })
      : price && cost !== proposed.cost && text("proposed.cost", proposed);
  return html(
    "p",
    {},
    html("code", { id: "choice" }, title),
    html("span", { id: "cost", class: "badge" }, text("cost", { cost })),
    other && html("small", { id: "proposed" }, other),
  );
}

const roundText = ({ round }) => round.length > 0 && text("plan.round", { round: round.join(".") });

// The plan's text. The line of the step that the tick has reached shows its round, and how it stands.
function planEntry({ choice }, step, tick) {
  if (!choice?.plan) return null;
  const isEdited = choice.plan !== choice.proposed.plan;
  const lines = choice.plan.trimEnd().split("\n").map((code, index) => {
    const line = html("li", {}, html("i", {}, `${index + 1}`), html("code", {}, code));
    if (step?.line !== index + 1) return line;
    const [tone, symbol] = step.result?.tick <= tick ? VERDICTS[step.result.verdict] : ["RUNNING", "play"];
    return filled(line, { class: tone, "aria-current": "step" }, [html("span", {}, roundText(step), icon(symbol))]);
  });
  const from = clamp((step?.line ?? 0) - MOST_LINES / 2, 0, Math.max(0, lines.length - MOST_LINES));
  const more = (count) => count > 0 && html("li", {}, html("small", {}, text("plan.more", { count })));
  const shown = [more(from), ...lines.slice(from, from + MOST_LINES), more(lines.length - from - MOST_LINES)];
  const proposed = isEdited && html("details", { id: "proposed" }, html("summary", {}, text("plan.edited")), html("pre", {}, choice.proposed.plan));
  return html("div", {}, html("ol", { id: "plan" }, ...shown), proposed);
}

// One run of the twin, in words. The reason of a failure is as the Trace has it.
function foreseenText(foreseen) {
  const { ok, complete, state, line, reason, cost } = foreseen;
  const values = { distance: foreseen.distance_m.toFixed(1), seconds: Math.round(foreseen.duration_s), cost, reason };
  const pose = { x: state.x.toFixed(1), y: state.y.toFixed(1), heading: headingOf(state) };
  const place = [line && text("plan.line", { line }), foreseen.round && roundText(foreseen)].filter(Boolean).join(text("comma"));
  const end = ok ? (complete ? "foreseen.ends" : "foreseen.stops") : place ? "foreseen.fails_at" : "foreseen.fails";
  return `${text("foreseen.totals", values)} ${text(end, { ...values, ...pose, place })}`;
}

function rehearsalText(rehearsal) {
  const [bright, dark] = [rehearsal, rehearsal.dark ?? rehearsal].map(foreseenText);
  return dark === bright ? bright : `${text("foreseen.bright")} ${bright}\n${text("foreseen.dark")} ${dark}`;
}

function rehearsalEntry({ rehearsals }, tick) {
  const rehearsal = latest(rehearsals, tick) ?? rehearsals[0];
  if (!rehearsal) return null;
  const [look, key] = rehearsal.refused ? [VERDICTS.refused, "foreseen.refused"] : [["twin", "twin"], "foreseen"];
  return Object.assign(callout(look, key, { text: rehearsalText(rehearsal), tick: rehearsal.tick }, tick), { id: "prediction" });
}

// A long plan shows only the steps round the present one.
function stepsShown({ steps }, step) {
  const from = clamp(steps.indexOf(step) - 1, 0, Math.max(0, steps.length - MOST_STEPS));
  return [steps.slice(from, from + MOST_STEPS), from > 0 ? steps[from].tick : 0, steps[from + MOST_STEPS]?.tick ?? Infinity];
}

function resultEntry(step, tick) {
  const { line, name, result } = step;
  const place = line && [text("plan.line", step), roundText(step), name !== "plan" && name].filter(Boolean).join(text("comma"));
  const words = [place, result.text].filter(Boolean).join(": ");
  return callout(VERDICTS[result.verdict], `verdict.${result.verdict}`, { ...result, text: words }, tick);
}

function commandsEntry(commands, tick) {
  const link = ({ tick: at, name }) =>
    html("a", { class: `badge${at > tick ? " ahead" : ""}`, href: addressOf(at) }, name);
  return chipsEntry("commands", commands.map(link));
}

function callout([tone, symbol], key, { text: words, tick: at }, tick) {
  const head = html("h3", { class: tone }, icon(symbol), text(key), tickLink(at, at > tick ? "tick.later" : "tick.at"));
  return html("div", { class: `callout ${tone}${at > tick ? " ahead" : ""}` }, head, html("p", {}, words));
}

function drawDecision(run, decision, tick) {
  const { choice, observation, thought, hypothesis, requests } = decision;
  const result = run.resultOf(decision);
  const said = (words, attributes) => words && html("span", { lang: goalLanguage, ...attributes }, words);
  const button = requests.length > 0 && html("button", { id: "exchange", type: "button" }, text("exchange"));
  if (button) button.addEventListener("click", () => showExchange(run, decision));
  const look = ({ label }) => (label === "error" ? ["bad", "error"] : ["warn", label === "sanitized" ? "decision" : "operator"]);
  const notes = decision.notes.map((note) => callout(look(note), `label.${note.label}`, note, tick));
  const step = latest(decision.steps, tick);
  const [steps, from, until] = stepsShown(decision, step);
  const isRefused = decision.rehearsals.at(-1)?.refused; // The rehearsal says why.
  const endings = steps.filter((each) => each.result && !isRefused).map((each) => resultEntry(each, tick));
  if (result && !isRefused && steps.at(-1).result === result) endings.at(-1).id = "result";
  const commands = decision.commands.filter((each) => from <= each.tick && each.tick <= until);
  return html(
    "div",
    {},
    choiceEntry(decision),
    entry("label.hypothesis", said(hypothesis, { id: "hypothesis" })),
    planEntry(decision, step, tick),
    rehearsalEntry(decision, tick),
    entry("label.observation", said(observation)),
    entry("label.thought", said(thought)),
    chipsEntry("label.own check", (choice?.checks ?? []).map((check) => html("code", { class: "badge" }, check))),
    ...endings,
    ...notes,
    beliefEntry(decision),
    commandsEntry(commands, tick),
    !result && !run.isOpen && html("p", { class: "caption" }, text(choice ? "decision.no_result" : "decision.no_choice")),
    button && html("p", { class: "caption" }, button, html("span", { id: "usage" }, usageText(requests))),
  );
}

// How the decision stands at a tick: the key of its text.
function phaseOf(run, decision, tick) {
  const [{ choice, ended }, result] = [decision, run.resultOf(decision)];
  if (result && tick >= result.tick) return `verdict.${result.verdict}`;
  if (ended !== null && tick >= ended) return "phase.ended";
  if (run.isCutOff && tick === run.lastTick) return "phase.cut_off";
  return choice && tick >= choice.tick ? "phase.running" : "phase.waiting";
}

function decisionView(run) {
  let shown = 0;
  const draw = onChange((decision, phase, total) => {
    const open = run.isOpen ? "decision.asked" : "decision.open";
    const title = decision ? (decision.choice ? "decision.of" : open) : "decision";
    byId("decision-title").textContent = text(title, { number: decision?.number, total });
    byId("decision-note").textContent = phase ? text(phase) : "";
    byId("decision").replaceChildren(
      decision ? drawDecision(run, decision, shown) : html("p", { class: "empty" }, text("decision.none")),
    );
  });
  return (tick) => {
    shown = tick;
    const decision = latest(run.decisions, tick);
    const [step, ...reached] = ["steps", "notes", "commands", "rehearsals"].map((name) => decision && latest(decision[name], tick));
    const total = run.decisions.findLast(({ choice }) => choice)?.number ?? 0;
    draw(decision, decision && phaseOf(run, decision, tick), total, decision?.version, step, step?.result?.tick <= tick, ...reached);
  };
}
