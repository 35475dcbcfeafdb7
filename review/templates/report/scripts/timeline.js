// The track: a band for each decision, the marks above them, and the playhead.

// A decision's band. A plan has one for each step, which lasts until the next begins.
function stretchesOf({ number, tick, choice, steps }, result, end) {
  if (steps.length < 2) return [{ tick, end, number: `${number}`, title: choice?.title, verdict: result?.verdict }];
  return steps.map((step, index) => ({
    tick: index ? step.tick : tick,
    end: steps[index + 1]?.tick ?? end,
    number: step.number ? `${number}.${step.number}` : `${number}`,
    title: step.name,
    verdict: step.result?.verdict,
  }));
}

// No mark covers another. The rarest kind is placed first, and the others step aside, or give way in a crowd.
function sideBySide(marks, width, size) {
  const hasOwnRow = ({ kind }) => kind === "decision" || kind === "fork";
  const kinds = Object.values(Object.groupBy(marks.filter((mark) => !hasOwnRow(mark)), ({ kind }) => kind));
  const placed = [];
  for (const mark of kinds.sort((a, b) => a.length - b.length).flat()) {
    const near = (left) => placed.filter((other) => Math.abs(other.left - left) < size - 0.01);
    const spots = near(mark.left).some(({ kind }) => kind === mark.kind) ? [] : [0, -0.5, 0.5, -1, 1, -1.5, 1.5, -2, 2];
    const left = spots.map((step) => mark.left + step * size).find((at) => at === clamp(at, 0, width) && !near(at).length);
    if (left !== undefined) placed.push({ ...mark, left });
  }
  return [...marks.filter(hasOwnRow), ...placed];
}

function timelineView(run, seek) {
  const scrub = byId("scrub");
  const share = (tick) => tick / Math.max(1, run.lastTick);
  scrub.addEventListener("input", () => seek(scrub.valueAsNumber));

  function markButton({ tick, kind, text: words, left }) {
    const label = `${text(`mark.${kind}`)}, ${text("tick.at", { tick })}: ${words}`;
    const button = html("button", { class: kind, type: "button", tabindex: -1, title: label }, icon(kind));
    button.style.left = `${left}px`;
    button.addEventListener("pointerdown", () => seek(tick));
    return button;
  }

  function band({ tick, end, number, title, verdict }, width) {
    const span = share(end - tick);
    const label = [html("b", {}, number), span * width > 56 && title];
    const element = html("div", { class: verdict ?? "" }, ...(span * width > 20 ? label : []));
    Object.assign(element.style, { left: percent(share(tick)), width: percent(span) });
    return element;
  }

  return sizedView(byId("marks"), run, (width, _, rem) => {
    scrub.max = run.lastTick;
    byId("last-tick").textContent = text("tick.of", { last: grouped(run.lastTick) });
    const slot = ({ tick }, size) => Math.round((share(tick) * width) / size);
    const marks = thinned(run.marks, (mark) => `${mark.kind} ${slot(mark, 0.8 * rem)}`);
    const spans = run.decisions.flatMap((decision, index) =>
      stretchesOf(decision, run.resultOf(decision), run.decisions[index + 1]?.tick ?? run.lastTick),
    );
    // Of the decisions that begin at one place, only the last can reach beyond it.
    const bands = thinned(spans.toReversed(), (each) => slot(each, 3)).reverse();
    const placed = marks.map((mark) => ({ ...mark, left: share(mark.tick) * width }));
    byId("marks").replaceChildren(...sideBySide(placed, width, 1.3 * rem).map(markButton));
    byId("bands").replaceChildren(...bands.map((each) => band(each, width)));
    return (tick) => {
      const time = `${run.secondsAt(tick).toFixed(1)} s`;
      scrub.value = tick;
      scrub.setAttribute("aria-valuetext", `${text("tick.at", { tick })}, ${time}`);
      byId("playhead").style.translate = `${share(tick) * width}px`;
      byId("tick").textContent = grouped(tick);
      byId("time").textContent = time;
      byId("link").href = addressOf(tick);
    };
  });
}
