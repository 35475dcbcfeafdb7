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

function partsText({ mast, arm }) {
  const hasPose = arm === "open" || arm === "stowed";
  return [mast !== "none" && `mast ${mast}`, hasPose && `arm ${arm}`].filter(Boolean).join(", ");
}

// Metres to pixels, at one scale for both axes. It takes in the path, and the nearest edge of the bright zone.
function mapFrame(path, zone, guarded, width, height, rem) {
  const driven = path.length ? path : [{ x: 0, y: 0 }];
  const places = [...driven, ...guarded.flatMap(({ corners }) => nearCorners(corners, driven.at(-1)))];
  const [xs, ys] = [places.map(({ x }) => x), places.map(({ y }) => y)];
  if (zone) {
    const nearest = clamp(xs[0], zone[0] ?? -Infinity, zone[1] ?? Infinity);
    xs.push(nearest + 2 * Math.sign(nearest - xs[0]));
  }
  const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const margin = 6 * rem;
  const scale = Math.max(
    1e-9,
    Math.min((width - margin) / Math.max(6, right - left), (height - margin) / Math.max(2, top - bottom)),
  );
  const [midX, midY] = [(left + right) / 2, (bottom + top) / 2];
  return {
    x: (metres) => width / 2 + (metres - midX) * scale,
    y: (metres) => height / 2 - (metres - midY) * scale,
    xRange: [midX - width / 2 / scale, midX + width / 2 / scale],
    yRange: [midY - height / 2 / scale, midY + height / 2 / scale],
  };
}

function drawLight(light, frame, width, height, rem) {
  const label = (text, x, anchor) =>
    svg("text", { class: "zone-label", x, y: 1.2 * rem, "text-anchor": anchor }, text);
  if (!light) return [label("the light was not recorded", width - rem / 2, "end")];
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
  ];
  if (!light.zone) return [...glow, label("no bright zone", width - rem / 2, "end")];
  const [from, to] = [light.zone[0] ?? -Infinity, light.zone[1] ?? Infinity].map((x) =>
    clamp(frame.x(x), -2, width + 2),
  );
  const text =
    light.bearing_deg === null ? "bright zone" : `bright zone, facing ${Math.round(light.bearing_deg)}°`;
  const half = 0.22 * rem * text.length;
  return [
    ...glow,
    svg("rect", { id: "zone", x: from, y: -2, width: to - from, height: height + 4 }),
    label(text, clamp((from + to) / 2, half, width - half), "middle"),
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
  if (!state) return "No state was recorded.";
  if (state.stale) return "The state is stale.";
  const heading = Math.round(degrees(Math.atan2(Math.sin(state.yaw), Math.cos(state.yaw))));
  return `X ${state.x.toFixed(2)} m · Y ${state.y.toFixed(2)} m · heading ${heading}° · ${state.speed.toFixed(2)} m/s`;
}

function mapView(run) {
  const path = pathOf(run);
  return sizedView(byId("map"), (width, height, rem) => {
    const frame = mapFrame(path, run.light?.zone, run.zones, width, height, rem);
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
    byId("map").replaceChildren(
      ...drawLight(run.light, frame, width, height, rem),
      ...drawGrid(frame, width, height, rem),
      ...drawZones(run.zones, frame, rem),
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
      travel(passed + 1);
      dots.forEach((dot, index) => dot.classList.toggle("ahead", shots[index].tick > tick));
      byId("pose").textContent = poseText(state);
      byId("mast").textContent = state ? partsText(state) : "";
      rover.setAttribute("class", place ? `${state.mast}${state.stale ? " stale" : ""}` : "unseen");
      if (!place) return;
      rover.setAttribute(
        "transform",
        `translate(${pixel(place.x, place.y)}) rotate(${-degrees(state.yaw)}) scale(${rem / 12})`,
      );
      mast.setAttribute("transform", `rotate(${-degrees(run.mastYaw + state.pan)})`);
    };
  });
}
