// What the live page says in words: the goal and how it stands, the totals, the story and the reports.

const TONE_ICONS = { good: "tick", bad: "cross", warn: "error", twin: "twin", RUNNING: "play" };
const PHASE_TONES = { running: "RUNNING", ending: "warn", paused: "warn", asking: "warn", unknown: "warn" };
const MOST_STORY_LINES = 30;

const phraseText = ({ key, values }) => text(key, values);
const badge = (tone, words, attributes = {}) => html("strong", { class: `badge ${tone}`, ...attributes }, icon(TONE_ICONS[tone.split(" ")[0]]), words);

function checkItem({ check, ok, measured }) {
  const tone = ok === undefined ? "INVALID" : ok ? "good" : "bad";
  return html("li", { class: tone }, icon(TONE_ICONS[tone] ?? "rest"), html("code", {}, check), html("span", {}, measured ?? text("checks.later")));
}

function headingParts({ kind, goal, isOwnPlan, planner, checks, checkedBy, ending, brokenRules, isRefused, dark }, phase) {
  if (kind === "ground") return [html("h1", { id: "goal" }, text("live.ready")), html("p", { class: "ending" }, text("live.ready.about"))];
  const isTwin = kind === "rehearsal";
  const title = isOwnPlan ? text(isTwin ? "live.rehearsal" : "live.plan") : goal;
  const [tone, outcome] = ending ? [ending.tone, phraseText(ending.outcome)] : [PHASE_TONES[phase], text(`now.${phase}`)];
  const account = [isRefused && text("twin.refused"), ...(ending?.account ?? []).map(phraseText), isTwin && text("twin.nothing_moved")];
  return [
    html("h1", { id: "goal", class: title.length > 40 ? "long" : "" }, title),
    html(
      "p",
      { class: "ending" },
      badge(`${tone} solid`, outcome, { id: "outcome" }),
      brokenRules > 0 && badge("bad solid", text("audit.fails", { count: brokenRules })),
      html("span", { id: "account" }, account.filter(Boolean).join(" ")),
      !ending && !isOwnPlan && html("span", { class: "aside" }, `${text("label.planner")}: ${planner}`),
    ),
    dark && html("p", { id: "dark" }, `${text("foreseen.dark")} ${dark}`),
    checks.length > 0 && html("ul", { id: "checks" }, ...checks.map(checkItem), checkedBy === "planner" && html("li", { class: "badge" }, text("checks.planner"))),
    ending?.claim && html("p", { id: "claim" }, `${text(`words.${ending.claimant}`)} `, html("q", {}, ending.claim)),
  ];
}

// Both take JSON text, so that they draw only when it differs.
const drawHeading = onChange((heading, phase) => byId("heading").replaceChildren(...headingParts(JSON.parse(heading), phase).filter(Boolean)));

const drawTotals = onChange((totals) => {
  const figure = ([name, value, unit]) =>
    html("div", {}, html("dt", {}, text(`total.${name}`, { count: Number(value) })), html("dd", {}, value, unit && html("small", {}, ` ${unit}`)));
  byId("totals").replaceChildren(...JSON.parse(totals).map(figure));
});

const drawStory = onChange((story, count) => {
  const line = ([tick, label, tone, words]) =>
    html("a", { class: tone, href: addressOf(tick) }, html("i", {}, `${tick}`), html("b", {}, text(`label.${label}`)), html("span", {}, words.key ? phraseText(words) : words));
  byId("latest").replaceChildren(...story.slice(Math.max(0, count - MOST_STORY_LINES)).reverse().map(line));
});

function listReport({ key, goal, isOwnPlan, outcome, tone, folder }) {
  const link = html("a", { href: `/reports/${key}`, target: "_blank", rel: "noreferrer" }, isOwnPlan ? text("live.plan") : goal);
  byId("past").prepend(html("li", {}, link, html("span", {}, badge(tone, phraseText(outcome)), html("small", {}, folder))));
  byId("no-past").hidden = true;
}
