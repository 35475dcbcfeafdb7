// Which tick is shown: seeking, playing, and keeping the address in step.

const ADDRESS_DELAY_MS = 350; // Browsers limit how often the address may change.

class Player {
  constructor(run) {
    this.run = run;
    this.tick = 0;
    this.views = [];
    this.frame = null;
    this.addressTimer = null;
    this.redraw = null;
    this.isFollowing = false;
  }

  // Takes what is new of a running mission. It follows the latest tick, unless the reader has gone back.
  add(addition) {
    this.run.add(addition);
    this.redraw ??= requestAnimationFrame(() => {
      this.redraw = null;
      this.show(this.isFollowing ? this.run.lastTick : this.tick);
    });
  }

  // Goes to a tick, and stops playing.
  seek(tick) {
    this.pause();
    this.show(tick);
  }

  show(tick) {
    this.tick = clamp(Math.round(tick), 0, this.run.lastTick);
    this.isFollowing = this.tick === this.run.lastTick;
    for (const view of this.views) view(this.tick);
    this.addressTimer ??= setTimeout(() => this.writeAddress(), ADDRESS_DELAY_MS);
  }

  writeAddress() {
    clearTimeout(this.addressTimer);
    this.addressTimer = null;
    history.replaceState(null, "", addressOf(recorded.isLive ? "live" : this.tick));
  }

  // Goes to the nearest mark in a direction, 1 or -1, and wraps round. With a `kind`, others are passed over.
  jump(direction, kind) {
    const marks = this.run.marks.filter((mark) => !kind || mark.kind === kind);
    if (direction < 0) marks.reverse();
    const mark = marks.find(({ tick }) => (tick - this.tick) * direction > 0) ?? marks[0];
    if (mark) this.seek(mark.tick);
  }

  // Goes where a link's fragment points, and returns whether it named a tick or a decision.
  follow(fragment) {
    const [, name, digits] = /^#(tick|decision)=(\d+)(?:&|$)/.exec(fragment) ?? [];
    const decision =
      name === "decision" && this.run.decisions.find(({ number }) => number === Number(digits));
    if (decision)
      this.seek(Math.min((decision.choice?.tick ?? decision.tick) + 1, this.run.resultOf(decision)?.tick ?? Infinity));
    else if (name === "tick") this.seek(Number(digits));
    return Boolean(decision) || name === "tick";
  }

  toggle() {
    if (this.frame !== null) return this.pause();
    const { lastTick, openingTick } = this.run;
    const seconds = this.run.secondsAt(lastTick);
    const ticksPerSecond = seconds > 0 ? lastTick / seconds : 10;
    let position = [openingTick, lastTick].includes(this.tick) ? 0 : this.tick;
    let before = null;
    const advance = (now) => {
      position += ((now - (before ?? now)) / 1000) * ticksPerSecond * byId("speed").value;
      before = now;
      this.frame = requestAnimationFrame(advance);
      if (Math.floor(position) !== this.tick) this.show(Math.floor(position));
      if (position >= this.run.lastTick) this.pause();
    };
    this.frame = requestAnimationFrame(advance);
    byId("play").replaceChildren(icon("pause"));
  }

  pause() {
    if (this.frame === null) return;
    cancelAnimationFrame(this.frame);
    this.frame = null;
    byId("play").replaceChildren(icon("play"));
  }
}
