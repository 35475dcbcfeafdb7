// The track: a band for each decision, the marks above them, and the playhead.

// A decision's band. A plan has one for each step, which lasts until the next begins.
function stretchesOf({ number, tick, choice, steps, result }, end) {
  if (steps.length < 2) return [{ tick, end, number: `${number}`, title: choice?.title, verdict: result?.verdict }];
  return steps.map((step, index) => ({
    tick: index ? step.tick : tick,
    end: steps[index + 1]?.tick ?? end,
    number: step.number ? `${number}.${step.number}` : `${number}`,
    title: step.name,
    verdict: step.result?.verdict,
  }));
}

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

  const spans = run.decisions.flatMap((decision, index) =>
    stretchesOf(decision, run.decisions[index + 1]?.tick ?? run.lastTick),
  );

  function band({ tick, end, number, title, verdict }, width) {
    const span = share(end - tick);
    const label = [html("b", {}, number), span * width > 56 && title];
    const element = html("div", { class: verdict ?? "" }, ...(span * width > 20 ? label : []));
    Object.assign(element.style, { left: percent(share(tick)), width: percent(span) });
    return element;
  }

  return sizedView(byId("marks"), (width, _, rem) => {
    const slot = ({ tick }, size) => Math.round((share(tick) * width) / size);
    const marks = thinned(run.marks, (mark) => `${mark.kind} ${slot(mark, 0.8 * rem)}`);
    // Of the decisions that begin at one place, only the last can reach beyond it.
    const bands = thinned(spans.toReversed(), (each) => slot(each, 3)).reverse();
    const covering = marks.filter(({ kind }) => !["capture", "decision", "fork"].includes(kind));
    const isCovered = ({ tick }) => covering.some((other) => share(Math.abs(other.tick - tick)) * width < 0.8 * rem);
    const buttons = marks.map(markButton);
    marks.forEach((mark, index) => buttons[index].classList.toggle("beside", mark.kind === "capture" && isCovered(mark)));
    byId("marks").replaceChildren(...buttons);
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
