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

class Run {
  constructor(data) {
    Object.assign(this, data);
    for (const decision of this.decisions) decision.result = decision.steps.at(-1)?.result;
    this.marks = data.marks.map(([tick, kind, words]) => ({ tick, kind, text: words }));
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
    return fields[0][1] === undefined ? null : Object.fromEntries(fields);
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
    return (this.endedWell ? this.decisions.at(-1)?.result?.tick : null) ?? this.lastTick;
  }
}
