// The decision that a tick belongs to: why it was made, what it cost and how it ended.

const VERDICTS = {
  ok: ["good", "tick"],
  ran: ["INVALID", "rest"],
  refused: ["warn", "refusal"],
  failed: ["bad", "cross"],
};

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
function choiceEntry({ choice }) {
  if (!choice) return null;
  const { title, cost, proposed } = choice;
  const other = title !== proposed.title ? "proposed" : cost !== proposed.cost && "proposed.cost";
  return html(
    "p",
    {},
    html("code", { id: "choice" }, title),
    html("span", { id: "cost", class: "badge" }, text("cost", choice)),
    other && html("small", { id: "proposed" }, text(other, proposed)),
  );
}

function commandsEntry({ commands }, tick) {
  const link = ({ tick: at, name }) =>
    html("a", { class: `badge${at > tick ? " ahead" : ""}`, href: addressOf(at) }, name);
  return chipsEntry("commands", commands.map(link));
}

function callout([tone, symbol], key, { text: words, tick: at }, tick) {
  const head = html("h3", { class: tone }, icon(symbol), text(key), tickLink(at, at > tick ? "tick.later" : "tick.at"));
  return html("div", { class: `callout ${tone}${at > tick ? " ahead" : ""}` }, head, html("p", {}, words));
}

function drawDecision(run, decision, tick) {
  const { choice, result, observation, thought, hypothesis, requests } = decision;
  const said = (words, attributes) => words && html("span", { lang: goalLanguage, ...attributes }, words);
  const button = requests.length > 0 && html("button", { id: "exchange", type: "button" }, text("exchange"));
  if (button) button.addEventListener("click", () => showExchange(run, decision));
  const look = ({ label }) => (label === "error" ? ["bad", "error"] : ["warn", label === "sanitized" ? "decision" : "operator"]);
  const notes = decision.notes.map((note) => callout(look(note), `label.${note.label}`, note, tick));
  const endings = decision.results.map((each) => callout(VERDICTS[each.verdict], `verdict.${each.verdict}`, each, tick));
  if (result) endings.at(-1).id = "result";
  return html(
    "div",
    {},
    choiceEntry(decision),
    entry("label.hypothesis", said(hypothesis, { id: "hypothesis" })),
    entry("label.observation", said(observation)),
    entry("label.thought", said(thought)),
    chipsEntry("label.own check", decision.checks.map((check) => html("code", { class: "badge" }, check))),
    ...endings,
    ...notes,
    beliefEntry(decision),
    commandsEntry(decision, tick),
    !result && html("p", { class: "caption" }, text(choice ? "decision.no_result" : "decision.no_choice")),
    button && html("p", { class: "caption" }, button, html("span", { id: "usage" }, usageText(requests))),
  );
}

// How the decision stands at a tick: the key of its text.
function phaseOf({ choice, result, ended }, tick) {
  if (result && tick >= result.tick) return `verdict.${result.verdict}`;
  if (ended !== null && tick >= ended) return "phase.ended";
  return choice && tick >= choice.tick ? "phase.running" : "phase.waiting";
}

function decisionView(run) {
  let shown = 0;
  const total = run.decisions.filter(({ choice }) => choice).length;
  const draw = onChange((decision, phase) => {
    const title = decision ? (decision.choice ? "decision.of" : "decision.open") : "decision";
    byId("decision-title").textContent = text(title, { number: decision?.number, total });
    byId("decision-note").textContent = phase ? text(phase) : "";
    byId("decision").replaceChildren(
      decision ? drawDecision(run, decision, shown) : html("p", { class: "empty" }, text("decision.none")),
    );
  });
  return (tick) => {
    shown = tick;
    const decision = latest(run.decisions, tick);
    const reached = [decision?.notes, decision?.commands, decision?.results].map(
      (items) => items && latest(items, tick),
    );
    draw(decision, decision && phaseOf(decision, tick), ...reached);
  };
}
