// Joins the views to the player, and the buttons and keys to what they do.

const run = new Run(JSON.parse(byId("run").textContent));
const player = new Player(run);
const seek = (tick) => player.seek(tick);
const showKeys = () => openSheet("Keys and links", byId("keys").content.cloneNode(true));

player.views = [timelineView, treeView, decisionView, captureView, mapView, scoreView, storyView].map(
  (view) => view(run, seek),
);

const BUTTONS = {
  play: () => player.toggle(),
  back: () => seek(player.tick - 1),
  on: () => seek(player.tick + 1),
  earlier: () => player.jump(-1),
  later: () => player.jump(1),
  help: showKeys,
};
for (const [id, act] of Object.entries(BUTTONS)) byId(id).addEventListener("click", act);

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
  const pressesControl = event.key === " " && event.target.matches("button, select");
  const isShortcut =
    event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
  if (!act || pressesControl || isShortcut || byId("sheet").open) return;
  event.preventDefault();
  act(event.shiftKey);
});

addEventListener("click", (event) => {
  // A button that the mouse pressed gives up the focus, so that Space goes on meaning play.
  if (event.detail) event.target.closest("nav button, .node")?.blur();
  if (event.target === byId("sheet")) byId("sheet").close();
  // While it plays the address lags, and a link to what the address still says raises no `hashchange`.
  const link = event.target.closest("a");
  if (link?.hash === location.hash) player.follow(link.hash);
});
addEventListener("hashchange", () => player.follow(location.hash));
if (!player.follow(location.hash)) seek(run.openingTick);
