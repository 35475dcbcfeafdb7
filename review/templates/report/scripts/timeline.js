// The track: a band for each decision, the marks above them, and the playhead.

function timelineView(run, seek) {
  const scrub = byId("scrub");
  const share = (tick) => tick / Math.max(1, run.lastTick);
  scrub.max = run.lastTick;
  scrub.addEventListener("input", () => seek(scrub.valueAsNumber));
  byId("last-tick").textContent = text("tick.of", { last: grouped(run.lastTick) });

  function markButton({ tick, kind, text: words }) {
    const label = `${text(`mark.${kind}`)}, ${text("tick.at", { tick })}: ${words}`;
    const button = html("button", { class: kind, type: "button", tabindex: -1, title: label }, icon(kind));
    button.style.left = percent(share(tick));
    button.addEventListener("click", () => seek(tick));
    return button;
  }

  const spans = run.decisions.map((decision, index) => {
    const end = run.decisions[index + 1]?.tick ?? run.lastTick;
    return { decision, tick: decision.tick, span: share(end - decision.tick) };
  });

  function band({ decision, span }, width) {
    const label = [html("b", {}, `${decision.number}`), span * width > 56 && decision.choice?.title];
    const element = html(
      "div",
      { class: decision.result?.verdict ?? "" },
      ...(span * width > 20 ? label : []),
    );
    Object.assign(element.style, { left: percent(share(decision.tick)), width: percent(span) });
    return element;
  }

  return sizedView(byId("marks"), (width, _, rem) => {
    const slot = ({ tick }, size) => Math.round((share(tick) * width) / size);
    const marks = thinned(run.marks, (mark) => `${mark.kind} ${slot(mark, 0.8 * rem)}`);
    // Of the decisions that begin at one place, only the last can reach beyond it.
    const bands = thinned(spans.toReversed(), (each) => slot(each, 3)).reverse();
    byId("marks").replaceChildren(...marks.map(markButton));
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
