// The score of each capture over rover time, against the threshold.

// A disc if the capture passes, and a ring if it does not.
function scoreDot(capture, cx, cy, rem) {
  const attributes = { class: `dot${capture.passes ? " passes" : ""}`, cx, cy, r: 0.3 * rem };
  return svg("circle", attributes, svg("title", {}, `${text("tick.at", capture)}: ${capture.text}`));
}

function scoreView(run, seek) {
  byId("score-note").textContent = run.worldAt(0).threshold === null ? text("threshold.lost") : "";
  return sizedView(byId("score"), run, (width, height, rem) => {
    const [left, right, top, bottom] = [2 * rem, width - 0.8 * rem, 0.5 * rem, height - 1.5 * rem];
    const duration = Math.max(run.secondsAt(run.lastTick), 0.1);
    const xOf = (seconds) => left + ((right - left) * seconds) / duration;
    const x = (tick) => xOf(run.secondsAt(tick));
    const y = (score) => bottom - (bottom - top) * score;
    const rule = (score, name) => svg("path", { class: name, d: `M${left} ${y(score)}H${right}` });

    const axes = [0, 0.5, 1].flatMap((score) => [
      rule(score, "grid"),
      svg("text", { x: left - 0.5 * rem, y: y(score) + 0.28 * rem, "text-anchor": "end" }, `${score}`),
    ]);
    for (const seconds of roundValues(0, duration, width / (4.5 * rem))) {
      const anchor = xOf(seconds) > right - rem ? "end" : "middle";
      axes.push(
        svg(
          "text",
          { x: xOf(seconds), y: height - 0.2 * rem, "text-anchor": anchor },
          `${grouped(seconds)} s`,
        ),
      );
    }
    run.phases.forEach(({ tick, threshold }, index) => {
      const until = run.phases[index + 1]?.tick ?? run.lastTick;
      const d = `M${x(tick)} ${y(threshold)}H${index + 1 < run.phases.length ? x(until) : right}`;
      if (threshold !== null) axes.push(svg("path", { class: "threshold", d }));
    });
    const label = svg("text", { id: "threshold", x: left + 0.4 * rem });

    const shots = thinned(
      run.captures,
      ({ tick, score, passes }) => `${Math.round(x(tick) / 5)} ${Math.round(y(score) / 5)} ${passes}`,
    );
    const steps = shots.map(
      ({ tick, score }, index) => `${index ? `H${x(tick)}V` : `M${x(tick)} `}${y(score)}`,
    );
    const sweeps = shots.flatMap(({ tick, sweep }) => sweep.map((score) => `M${x(tick) - 3} ${y(score)}h6`));
    const dots = shots.map((shot) => scoreDot(shot, x(shot.tick), y(shot.score), rem));
    dots.forEach((dot, index) => dot.addEventListener("pointerdown", () => seek(shots[index].tick)));
    const cursor = svg("path", { class: "cursor", d: `M0 ${top}V${bottom}` });
    byId("score").replaceChildren(
      cursor,
      ...axes,
      label,
      svg("path", { class: "steps", d: steps.join("") }),
      svg("path", { class: "steps", d: sweeps.join("") }),
      ...dots,
    );
    return (tick) => {
      const { threshold } = run.worldAt(tick);
      label.textContent = threshold === null ? "" : text("threshold", { value: threshold });
      label.setAttribute("y", y(threshold) + (threshold > 0.85 ? 1 : -0.3) * rem);
      cursor.setAttribute("transform", `translate(${x(tick)})`);
      dots.forEach((dot, index) => dot.classList.toggle("ahead", shots[index].tick > tick));
    };
  });
}
