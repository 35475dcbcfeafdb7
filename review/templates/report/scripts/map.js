// The ground from above, with +X to the right: the light, the path, and the rover with its heading and mast.

const MOST_PATH_POINTS = 3000;
const degrees = (radians) => (radians * 180) / Math.PI;

// The places that the rover passed, evenly spaced. A stale reading is no place.
function pathOf(run) {
  const ticks = [...new Set([run.state.x, run.state.y, run.state.stale].flatMap(([each]) => each))].sort(
    (a, b) => a - b,
  );
  const places = ticks
    .filter((tick) => !valueAt(run.state.stale, tick))
    .map((tick) => ({ tick, x: valueAt(run.state.x, tick), y: valueAt(run.state.y, tick) }));
  let length = 0;
  places.forEach((place, index) => {
    const before = places[index - 1] ?? place;
    place.along = length += Math.hypot(place.x - before.x, place.y - before.y);
  });
  return thinned(places, (place) => Math.ceil((place.along / length) * MOST_PATH_POINTS));
}

// The corners of a guard's zone that are near enough to belong in the picture.
function nearCorners(corners, place) {
  return corners.map(([x, y]) => ({ x, y })).filter(({ x, y }) => Math.hypot(x - place.x, y - place.y) < 25);
}

function drawZones(zones, frame, rem) {
  return zones.flatMap(({ name, keepOut, corners }) => {
    const pixels = corners.map(([x, y]) => [frame.x(x), frame.y(y)]);
    const xs = pixels.map(([x]) => x);
    const at = { x: (Math.min(...xs) + Math.max(...xs)) / 2, y: Math.min(...pixels.map(([, y]) => y)) - 0.3 * rem };
    return [
      svg("polygon", { class: keepOut ? "keep-out" : "keep-in", points: pixels.join(" ") }),
      svg("text", { class: "zone-label", ...at, "text-anchor": "middle" }, name),
    ];
  });
}

function partsText({ mast, arm, signals }) {
  const hasPose = arm === "open" || arm === "stowed";
  const values = Object.entries(signals ?? {}).map(([name, value]) => `${name} ${value?.toPrecision(3) ?? "?"}`);
  return [mast !== "none" && text(`mast.${mast}`), hasPose && text(`arm.${arm}`), ...values].filter(Boolean).join(", ");
}

// Metres to pixels, at one scale for both axes. It takes in the path, and the nearest edge of the bright zone.
function mapFrame(run, path, width, height, rem) {
  const driven = path.length ? path : [{ x: 0, y: 0 }];
  const lights = run.phases.map(({ light }) => light).filter(Boolean);
  const patches = lights.flatMap(({ patches }) => patches.flatMap(({ outline }) => outline ?? []));
  const near = nearCorners([...run.zones.flatMap(({ corners }) => corners), ...patches], driven.at(-1));
  const places = [...driven, ...near, ...run.parentPath.map(([x, y]) => ({ x, y }))];
  const [xs, ys] = [places.map(({ x }) => x), places.map(({ y }) => y)];
  for (const { zone } of lights.filter((light) => light.zone)) {
    const nearest = clamp(xs[0], zone[0] ?? -Infinity, zone[1] ?? Infinity);
    xs.push(nearest + 2 * Math.sign(nearest - xs[0]));
  }
  const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const margin = 4 * rem;
  const scale = Math.max(
    1e-9,
    Math.min((width - margin) / Math.max(6, right - left), (height - margin) / Math.max(2, top - bottom)),
  );
  const [midX, midY] = [(left + right) / 2, (bottom + top) / 2];
  return {
    x: (metres) => width / 2 + (metres - midX) * scale,
    y: (metres) => height / 2 - (metres - midY) * scale,
    scale,
    xRange: [midX - width / 2 / scale, midX + width / 2 / scale],
    yRange: [midY - height / 2 / scale, midY + height / 2 / scale],
  };
}

function drawPatches(patches, frame) {
  return patches.flatMap((patch, index) => {
    const outer = patch.radius_m + patch.fade_m;
    const disc = (radius, more) => svg("circle", { cx: frame.x(patch.x_m), cy: frame.y(patch.y_m), r: radius * frame.scale, ...more });
    const stops = [
      svg("stop", { offset: patch.radius_m / outer, "stop-opacity": 0.45 * patch.peak }),
      svg("stop", { offset: 1, "stop-opacity": 0 }),
    ];
    return [
      svg("radialGradient", { id: `patch${index}` }, ...stops),
      disc(outer, { fill: `url(#patch${index})` }),
      ...(patch.bright_m ? [disc(patch.bright_m, { class: "patch" })] : []),
    ];
  });
}

function drawLight(light, frame, width, height, rem) {
  const label = (words, x, anchor) =>
    svg("text", { class: "zone-label", x, y: 1.2 * rem, "text-anchor": anchor }, words);
  if (!light) return [label(text("light.lost"), width - rem / 2, "end")];
  const [first, last] = [light.corners[0][0], light.corners.at(-1)[0]];
  const stops = light.corners.map(([x, score]) =>
    svg("stop", { offset: (x - first) / (last - first), "stop-opacity": 0.45 * score }),
  );
  const glow = [
    svg(
      "linearGradient",
      { id: "glow", gradientUnits: "userSpaceOnUse", x1: frame.x(first), x2: frame.x(last), y1: 0, y2: 0 },
      ...stops,
    ),
    svg("rect", { width, height, fill: "url(#glow)" }),
    ...drawPatches(light.patches, frame),
  ];
  const hasPatch = light.patches.some((patch) => patch.bright_m);
  if (!light.zone) return [...glow, label(hasPatch ? "" : text("light.none"), width - rem / 2, "end")];
  const [from, to] = [light.zone[0] ?? -Infinity, light.zone[1] ?? Infinity].map((x) =>
    clamp(frame.x(x), -2, width + 2),
  );
  const name = text(light.bearing_deg === null ? "light.zone" : "light.facing", { degrees: Math.round(light.bearing_deg) });
  const half = (language === "ja" ? 0.42 : 0.24) * rem * name.length;
  return [
    ...glow,
    svg("rect", { id: "zone", x: from, y: -2, width: to - from, height: height + 4 }),
    label(name, clamp((from + to) / 2, half, width - half), "middle"),
  ];
}

function drawGrid(frame, width, height, rem) {
  const across = roundValues(...frame.xRange, width / (3 * rem)).flatMap((metres) => {
    const x = frame.x(metres);
    const label =
      x > rem &&
      x < width - 1.5 * rem &&
      svg("text", { x, y: height - 0.35 * rem, "text-anchor": "middle" }, `${metres} m`);
    return [svg("path", { class: "grid", d: `M${x} 0V${height - 1.3 * rem}` }), label];
  });
  const along = roundValues(...frame.yRange, height / (3 * rem)).flatMap((metres) => {
    const y = frame.y(metres);
    const label =
      y > rem && y < height - 1.3 * rem && svg("text", { x: 0.3 * rem, y: y - 0.2 * rem }, `${metres}`);
    return [svg("path", { class: "grid", d: `M0 ${y}H${width}` }), label];
  });
  return [...across, ...along].filter(Boolean);
}

function drawRover() {
  const wheels = [-9, -2, 5].flatMap((x) =>
    [-9.5, 6.5].map((y) => svg("rect", { x, y, width: 5, height: 3, rx: 1 })),
  );
  const mast = svg(
    "g",
    { class: "mast" },
    svg("path", { d: "M0 0L31 -14A34 34 0 0 1 31 14Z" }),
    svg("circle", { r: 3.2 }),
  );
  return [svg("g", { id: "rover" }, ...wheels, svg("path", { d: "M-10 -6H8L15 0L8 6H-10Z" }), mast), mast];
}

function poseText(state) {
  if (!state) return text("pose.none");
  if (state.stale) return text("pose.stale");
  const heading = Math.round(degrees(Math.atan2(Math.sin(state.yaw), Math.cos(state.yaw))));
  return text("pose", { x: state.x.toFixed(2), y: state.y.toFixed(2), heading, speed: state.speed.toFixed(2) });
}

function mapView(run) {
  const path = pathOf(run);
  return sizedView(byId("map"), (width, height, rem) => {
    const frame = mapFrame(run, path, width, height, rem);
    const pixel = (x, y) => `${frame.x(x).toFixed(1)},${frame.y(y).toFixed(1)}`;
    const points = path.map(({ x, y }) => pixel(x, y));
    const placed = run.captures.filter(({ place }) => place);
    const shots = thinned(
      placed,
      ({ place: [x, y], passes }) => `${Math.round(frame.x(x) / 8)} ${Math.round(frame.y(y) / 8)} ${passes}`,
    );
    const dots = shots.map((shot) => scoreDot(shot, frame.x(shot.place[0]), frame.y(shot.place[1]), rem));
    const travelled = svg("polyline", { class: "travelled" });
    const [rover, mast] = drawRover();
    const size = clamp(frame.scale / 8, rem / 36, rem / 12); // About 3 m long, within what is easy to see.
    const lit = svg("g");
    const relight = onChange((light) => lit.replaceChildren(...drawLight(light, frame, width, height, rem)));
    byId("map").replaceChildren(
      lit,
      ...drawGrid(frame, width, height, rem),
      ...drawZones(run.zones, frame, rem),
      svg("polyline", { class: "parent", points: run.parentPath.map(([x, y]) => pixel(x, y)).join(" ") }),
      svg("polyline", { class: "route", points: points.join(" ") }),
      travelled,
      ...dots,
      rover,
    );
    const travel = onChange((count) => travelled.setAttribute("points", points.slice(0, count).join(" ")));
    return (tick) => {
      const state = run.stateAt(tick);
      const passed = lastUpTo(path, tick, (place) => place.tick);
      const place = state?.stale ? path[passed] : state;
      relight(run.worldAt(tick).light);
      travel(passed + 1);
      dots.forEach((dot, index) => dot.classList.toggle("ahead", shots[index].tick > tick));
      byId("pose").textContent = poseText(state);
      byId("mast").textContent = state ? partsText(state) : "";
      rover.setAttribute("class", place ? `${state.mast}${state.stale ? " stale" : ""}` : "unseen");
      if (!place) return;
      rover.setAttribute(
        "transform",
        `translate(${pixel(place.x, place.y)}) rotate(${-degrees(state.yaw)}) scale(${size})`,
      );
      mast.setAttribute("transform", `rotate(${-degrees(run.worldAt(tick).mastYaw + state.pan)})`);
    };
  });
}
