// The decision that a tick belongs to: why it was made, what it cost and how it ended.

const VERDICTS = { ok: ["good", "tick"], refused: ["warn", "refusal"], failed: ["bad", "cross"] };

function showExchange(run, decision) {
  if (!decision?.exchange.length) return;
  const stable = run.prompt && [
    html("summary", {}, "System prompt, the same for every decision"),
    html("pre", {}, run.prompt),
  ];
  openSheet(
    `Decision ${decision.number}: prompt and raw reply`,
    stable && html("details", {}, ...stable),
    ...decision.exchange.flatMap(([title, text]) => [html("h3", {}, title), html("pre", {}, text)]),
  );
}

function entry(label, ...content) {
  return (
    content.some(Boolean) && html("div", { class: "entry" }, html("h3", {}, label), html("p", {}, ...content))
  );
}

function chipsEntry(label, chips) {
  const element = entry(label, ...chips);
  if (element) element.lastChild.className = "chips";
  return element;
}

function beliefEntry({ belief, shifts }) {
  const shift = ([aspect, from, to]) =>
    html("span", { class: "badge" }, `${aspect}: ${from} → `, html("b", {}, to));
  const kept = belief && !shifts.some(([aspect]) => aspect === "cause");
  const still = kept && html("span", { class: "badge" }, `cause: still ${belief}`);
  return chipsEntry("Belief change", [still, ...shifts.map(shift)]);
}

function choiceEntry({ choice }) {
  return (
    choice &&
    entry(
      "Choice",
      html("code", { id: "choice" }, choice.title),
      html("span", { class: "badge" }, `cost ${choice.cost}`),
    )
  );
}

function commandsEntry({ commands }, tick) {
  const link = ({ tick: at, name }) =>
    html("a", { class: `badge${at > tick ? " ahead" : ""}`, href: `#tick=${at}`, title: `tick ${at}` }, name);
  return chipsEntry("Commands sent", commands.map(link));
}

function callout(tone, symbol, label, text, tick, isAhead) {
  const head = html("h3", { class: tone }, icon(symbol), label, tickLink(tick));
  return html("div", { class: `callout ${tone}${isAhead ? " ahead" : ""}` }, head, html("p", {}, text));
}

// It scrolls by itself, so that a wordy model cannot push its choice and the result out of sight.
function reasoning(decision) {
  const { observation, thought, hypothesis } = decision;
  const entries = [
    entry("Observation", observation),
    entry("Thought", thought),
    entry("Hypothesis", hypothesis && html("strong", { id: "hypothesis" }, hypothesis)),
    beliefEntry(decision),
  ];
  return entries.some(Boolean) && html("div", { class: "reasoning scroller" }, ...entries);
}

function drawDecision(run, decision, tick) {
  const { choice, result } = decision;
  const button =
    decision.exchange.length > 0 &&
    html("button", { id: "exchange", type: "button" }, "Prompt and raw reply");
  if (button) button.addEventListener("click", () => showExchange(run, decision));
  const notes = decision.notes.map(({ label, text, tick: at }) =>
    callout(
      label === "error" ? "bad" : "warn",
      label === "error" ? "error" : "decision",
      label,
      text,
      at,
      at > tick,
    ),
  );
  const endings = decision.results.map(({ verdict, text, tick: at }) =>
    callout(...VERDICTS[verdict], verdict, text, at, at > tick),
  );
  if (result) endings.at(-1).id = "result";
  return html(
    "div",
    {},
    reasoning(decision),
    chipsEntry(
      "Own checks",
      decision.checks.map((check) => html("code", {}, check)),
    ),
    choiceEntry(decision),
    ...endings,
    ...notes,
    commandsEntry(decision, tick),
    !result && html("p", { class: "caption" }, choice ? "No result was recorded." : "No choice was made."),
    button && html("p", { class: "caption" }, button, choice?.usage),
  );
}

function phaseOf({ choice, result }, tick) {
  if (!choice || tick < choice.tick) return "waiting for the planner";
  return result && tick >= result.tick ? "ended" : "running";
}

function decisionView(run) {
  let shown = 0;
  const draw = onChange((decision, phase) => {
    const total = run.decisions.at(-1)?.number;
    byId("decision-title").textContent = decision ? `Decision ${decision.number} of ${total}` : "Decision";
    byId("decision-note").textContent = phase ?? "";
    byId("decision").replaceChildren(
      decision
        ? drawDecision(run, decision, shown)
        : html("p", { class: "empty" }, "The planner has not been asked."),
    );
  });
  return (tick) => {
    const decision = latest(run.decisions, (shown = tick));
    const reached = [decision?.notes, decision?.commands, decision?.results].map(
      (items) => items && latest(items, tick),
    );
    draw(decision, decision && phaseOf(decision, tick), ...reached);
  };
}
