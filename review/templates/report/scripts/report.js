// Joins the views to the player, and the buttons and keys to what they do.

const run = new Run(recorded.run);
const player = new Player(run);
const seek = (tick) => player.seek(tick);
const showKeys = () => openSheet(text("keys"), Object.assign(byId("keys").cloneNode(true), { hidden: false, id: "" }));

// Where the browser allows no copying, the link is shown instead.
async function copyLink() {
  player.pause();
  player.writeAddress();
  try {
    await navigator.clipboard.writeText(location.href);
  } catch {
    openSheet(text("copy"), html("pre", { class: "address" }, location.href));
    return;
  }
  const say = (symbol, key) => byId("copy").replaceChildren(icon(symbol), html("span", {}, text(key)));
  say("tick", "copied");
  setTimeout(() => say("link", "copy.short"), 2000);
}

// A page leaves out the panels that it does not need.
const VIEWS = { marks: timelineView, tree: treeView, decision: decisionView, capture: captureView, map: mapView, score: scoreView, story: storyView };
player.views = Object.entries(VIEWS).flatMap(([id, view]) => (byId(id) ? [view(run, seek)] : []));

const BUTTONS = {
  play: () => player.toggle(),
  back: () => seek(player.tick - 1),
  on: () => seek(player.tick + 1),
  earlier: () => player.jump(-1),
  later: () => player.jump(1),
  help: showKeys,
  copy: copyLink,
  language: () => switchLanguage(recorded.isLive ? "live" : player.tick),
};
for (const [id, act] of Object.entries(BUTTONS)) byId(id)?.addEventListener("click", act);

const KEYS = {
  " ": BUTTONS.play,
  "[": BUTTONS.earlier,
  "]": BUTTONS.later,
  "?": showKeys,
  arrowleft: (shift) => seek(player.tick - (shift ? 10 : 1)),
  arrowright: (shift) => seek(player.tick + (shift ? 10 : 1)),
  home: () => seek(0),
  end: () => seek(run.lastTick),
  d: (shift) => player.jump(shift ? -1 : 1, "decision"),
  c: (shift) => player.jump(shift ? -1 : 1, "capture"),
  r: (shift) => player.jump(shift ? -1 : 1, "refusal"),
  e: (shift) => player.jump(shift ? -1 : 1, "error"),
  p: () => showExchange(run, latest(run.decisions, player.tick)),
  t: toggleTheme,
};
addEventListener("keydown", (event) => {
  const act = KEYS[event.key.toLowerCase()];
  const pressesControl = event.key === " " && event.target.matches("button, summary");
  const isTyping = event.target.matches("textarea, input:not([type=range])");
  const isShortcut =
    event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
  if (!act || pressesControl || isTyping || isShortcut || byId("sheet").open) return;
  event.preventDefault();
  act(event.shiftKey);
});

function isOutside({ clientX, clientY }, element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return clientX < left || clientX > right || clientY < top || clientY > bottom;
}

// A link within the page never changes the address itself, so that always names the tick.
function followLink(link) {
  if (link.dataset.mark) player.jump(1, link.dataset.mark);
  else if (!player.follow(link.hash)) byId(link.hash.slice(1))?.scrollIntoView();
  else if (link.closest(".appendix")) scrollTo({ top: 0 });
  player.writeAddress();
}

addEventListener("click", (event) => {
  // A button that the mouse pressed gives up the focus, so that Space goes on meaning play.
  if (event.detail) event.target.closest(".stage button")?.blur();
  if (event.target === byId("sheet") && isOutside(event, byId("sheet"))) byId("sheet").close();
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  followLink(link);
});
addEventListener("hashchange", () => (wantedLanguage() === language ? player.follow(location.hash) : location.reload()));
if (!player.follow(location.hash)) seek(run.openingTick);
