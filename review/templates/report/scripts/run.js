// The recorded run, and what held at any tick of it. Every look-up is a bisection.

// The index of the last item whose key is at most `limit`, or -1.
function lastUpTo(items, limit, keyOf = (item) => item) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keyOf(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const valueAt = ([ticks, values], tick) => values[lastUpTo(ticks, tick)];
const latest = (items, tick) => items[lastUpTo(items, tick, (item) => item.tick)];

const newSeries = () => [[], []];

function extend([ticks, values], tick, value) {
  ticks.push(tick);
  values.push(value);
}

function widen(box, x, y) {
  Object.assign(box, { left: Math.min(box.left, x), right: Math.max(box.right, x) });
  Object.assign(box, { bottom: Math.min(box.bottom, y), top: Math.max(box.top, y) });
}

const PLAIN_LISTS = ["shapes", "looks", "captures", "pictures", "places", "phases", "story"];
const DECISION_LISTS = ["steps", "commands", "notes", "requests", "rehearsals", "shifts"];

// It is made of additions, as `Feed.since` in Python gives them. A finished run has only one.
class Run {
  constructor(addition) {
    this.version = 0;
    this.begin(addition);
  }

  // Drops all that it has. The live page shows one run after another.
  begin(addition) {
    for (const name of [...PLAIN_LISTS, "nodes", "decisions", "rehearsals", "path", "events"]) this[name] = [];
    Object.assign(this, { clock: newSeries(), shape: newSeries(), state: {} });
    this.pathBounds = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
    this.add(addition);
  }

  add({ facts, rows }) {
    Object.assign(this, facts);
    for (const name of PLAIN_LISTS) for (const item of rows[name] ?? []) this[name].push(item);
    for (const [key, flat] of Object.entries(rows).filter(([name]) => name.startsWith("@"))) {
      const name = key.slice(1);
      const series = ["clock", "shape"].includes(name) ? this[name] : (this.state[name] ??= newSeries());
      for (let at = 0; at < flat.length; at += 2) extend(series, flat[at], flat[at + 1]);
    }
    for (let at = 0, flat = rows.nodes ?? []; at < flat.length; at += 3)
      extend((this.nodes[flat[at + 1]] ??= newSeries()), flat[at], flat[at + 2]);
    for (const [name, value] of rows.decisions ?? []) this.addToDecision(name, value);
    for (const [tick, kind, words] of rows.marks ?? []) this.events.push({ tick, kind, text: words });
    const moves = ["@x", "@y", "@stale"].flatMap((name) => rows[name]?.filter((_, at) => at % 2 === 0) ?? []);
    for (const tick of [...new Set(moves)].sort((a, b) => a - b)) this.addToPath(tick);
    this.version += 1;
  }

  addToDecision(name, value) {
    const decision = this.decisions.at(-1);
    if (name === "new")
      this.decisions.push({ ...value, ended: null, ...Object.fromEntries(DECISION_LISTS.map((each) => [each, []])) });
    else if (name === "set") Object.assign(decision, value);
    else if (name === "result") decision.steps.at(-1).result = value;
    else decision[name].push(value);
    if (name === "rehearsals") this.rehearsals.push({ ...value, decision });
    this.decisions.at(-1).version = this.version;
  }

  // A stale reading is no place, and a jump of the pose begins a new line.
  addToPath(tick) {
    const [x, y, stale, jumps] = ["x", "y", "stale", "jumps"].map((name) => valueAt(this.state[name], tick));
    if (stale) return;
    this.path.push({ tick, x, y, jumps, isFirst: this.path.at(-1)?.jumps !== jumps });
    widen(this.pathBounds, x, y);
  }

  // How a decision ended. A plan has not ended with a step, unless the mission went on or closed after it.
  resultOf(decision) {
    const isOver = !decision.choice?.plan || decision.ended !== null || decision !== this.decisions.at(-1);
    return isOver || (this.isTwin && !this.isOpen) ? decision.steps.at(-1)?.result : undefined;
  }

  // What the timeline points out, in order.
  get marks() {
    const made = this.decisions.filter(({ choice }) => choice);
    const forks = this.decisions.filter(({ number }) => number === this.forkAt);
    return [
      ...made.map(({ number, choice }) => ({ tick: choice.tick, kind: "decision", text: `#${number} ${choice.title}` })),
      ...this.events,
      ...forks.map(({ number, tick }) => ({ tick, kind: "fork", text: `#${number}` })),
    ].sort((a, b) => a.tick - b.tick);
  }

  // Rover seconds since the start. A tick that changed nothing has no line, and lies between two that do.
  secondsAt(tick) {
    const [ticks, times] = this.clock;
    const index = Math.max(0, lastUpTo(ticks, tick));
    const gap = ticks[index + 1] - ticks[index];
    const more = gap ? ((times[index + 1] - times[index]) * (tick - ticks[index])) / gap : 0;
    return times[index] - times[0] + more;
  }

  stateAt(tick) {
    const fields = Object.entries(this.state).map(([name, series]) => [name, valueAt(series, tick)]);
    return fields[0]?.[1] === undefined ? null : Object.fromEntries(fields);
  }

  // The nodes in pre-order, each as its name, its type, its parent's index and whether it only watches.
  shapeAt(tick) {
    return this.shapes[valueAt(this.shape, tick)];
  }

  // The node's status and feedback message.
  lookAt(index, tick) {
    return this.looks[valueAt(this.nodes[index], tick)];
  }

  // The threshold, the light and the camera's mounting. A fork may change them.
  worldAt(tick) {
    return latest(this.phases, tick) ?? this.phases[0];
  }

  // A run that ended by itself opens at its last result. Any other opens at its end, which shows how it was left.
  get openingTick() {
    return (this.endedWell ? this.decisions.at(-1)?.steps.at(-1)?.result?.tick : null) ?? this.lastTick;
  }
}
