// Joins the server's news to the report's panels, and the controls to the server.

const STOP_PATIENCE_MS = 3000;
const showProposal = proposalView(run, player);
let [last, lostBecause, stopTrouble] = [null, "live.lost", ""];

function showState() {
  const { status, heading } = last ?? { status: { phase: "idle" }, heading: { kind: "ground" } };
  const isLive = !lostBecause;
  const isOpen = status.phase === "running" || status.phase === "paused";
  const phase = !isLive ? "unknown" : status.phase === "running" && status.proposal ? "asking" : status.phase;
  document.body.classList.toggle("offline", !isLive);
  document.body.classList.toggle("rehearsed", heading.kind === "rehearsal");
  document.body.classList.toggle("ground", heading.kind === "ground");
  Object.assign(byId("connection"), { className: `badge ${isLive ? "good" : "bad solid"}`, textContent: text(isLive ? "live.on" : "live.off") });
  const alarms = { offline: lostBecause && text(lostBecause), trouble: stopTrouble || status.trouble };
  for (const [id, words] of Object.entries(alarms)) Object.assign(byId(id), { textContent: words, hidden: !words });
  byId("pause").hidden = status.phase !== "running";
  byId("resume").hidden = status.phase !== "paused";
  byId("steer").hidden = !(isOpen && status.takesHints);
  byId("order").hidden = status.phase !== "idle";
  byId("desk").inert = !isLive;
  showProposal(status.proposal);
  drawHeading(JSON.stringify(heading), phase === "idle" ? "ending" : phase);
  document.title = `${phase === "idle" ? text("live.title") : text(`now.${phase}`)} · curiosity_bt`;
}

function takeNews(news, isFirst) {
  if (isFirst) byId("past").replaceChildren();
  news.past.forEach(listReport);
  if (news.isWhole) {
    const staysBehind = news.view === last?.view && !player.isFollowing;
    run.begin(news.addition);
    player.seek(staysBehind ? player.tick : run.lastTick);
  } else player.add(news.addition);
  [last, lostBecause] = [news, null];
  showState();
  drawTotals(JSON.stringify(news.heading.kind === "ground" ? [] : news.totals));
  drawStory(run.story, run.story.length);
}

async function stopRover() {
  const { said } = await send("stop", {}, STOP_PATIENCE_MS);
  stopTrouble = said ? "" : text("unanswered.stop");
  say(said && text(said));
  showState();
}

// While an input method converts a word, Esc only takes that back.
addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && !event.repeat && stopRover(), { capture: true });
byId("stop").addEventListener("click", stopRover);
for (const id of ["pause", "resume"]) byId(id).addEventListener("click", () => order(id));
byId("now").addEventListener("click", () => player.seek(run.lastTick));
byId("map").addEventListener("mapclick", namePlace);
player.views.push(() => (byId("now").hidden = player.isFollowing));
keepDrafts();
missionForm();
hintForm();
listen(takeNews, (why) => {
  lostBecause = why;
  showState();
});
