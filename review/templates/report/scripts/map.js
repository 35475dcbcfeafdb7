// The ground from above, with +X to the right: the paths, and the rover with its footprint, heading and mast.

const MOST_PATH_POINTS = 3000;
const MOST_PREDICTIONS = 20;
const degrees = (radians) => (radians * 180) / Math.PI;
const headingOf = ({ yaw }) => Math.round(degrees(Math.atan2(Math.sin(yaw), Math.cos(yaw))));

function partsText({ mast, arm, parts, signals }) {
  const hasPose = arm === "open" || arm === "stowed";
  const poses = Object.entries(parts ?? {}).map((each) => each.join(" "));
  const values = Object.entries(signals ?? {}).map(([name, value]) => `${name} ${value?.toPrecision(3) ?? "?"}`);
  return [mast !== "none" && text(`mast.${mast}`), hasPose && text(`arm.${arm}`), ...poses, ...values].filter(Boolean).join(", ");
}

// The footprint is to scale. Only the line of its heading and the camera's view have a least size.
function drawRover(radius, rem) {
  const reach = Math.max(1.5 * radius, 1.4 * rem);
  const view = `M0 0L${0.91 * reach} ${-0.41 * reach}A${reach} ${reach} 0 0 1 ${0.91 * reach} ${0.41 * reach}Z`;
  const mast = svg("g", { class: "mast" }, svg("path", { d: view }));
  const body = svg("path", { d: "M.9 0L-.6 .55L-.3 0L-.6 -.55Z", transform: `scale(${radius})` });
  const heading = svg("line", { x2: Math.max(radius, 0.6 * rem) });
  return [svg("g", { id: "rover" }, mast, svg("circle", { id: "footprint", r: radius }), body, heading, svg("circle", { r: 2.5 })), mast];
}

// Pieces of an SVG path. Null, as where the pose jumped, breaks the line.
function strokesOf(points, frame) {
  return points.map((point, index) =>
    point ? `${points[index - 1] ? "L" : "M"}${frame.x(point[0]).toFixed(1)} ${frame.y(point[1]).toFixed(1)}` : "",
  );
}

// The latest rehearsal, and each decision's last one before it that went on to run.
function predictionsUpTo(run, last) {
  const recent = run.rehearsals.slice(Math.max(0, last + 1 - MOST_PREDICTIONS), last + 1);
  return recent.filter((each, index) => !recent[index + 1] || (!each.refused && recent[index + 1].decision !== each.decision));
}

function drawPrediction({ path, dark, refused }, frame) {
  const line = (points, kind) => svg("path", { class: `${kind}${refused ? " refused" : ""}`, d: strokesOf(points, frame).join("") });
  return [dark && line(dark.path, "predicted dark"), line(path, "predicted")];
}

function mapLegend(run, shown) {
  const moves = shown.filter((each) => each.distance_m > 0 || each.dark?.distance_m > 0);
  const kinds = {
    travelled: !run.isTwin && moves.length > 0,
    predicted: run.isTwin || moves.some((each) => !each.refused),
    dark: moves.some((each) => each.dark && `${each.dark.path}` !== `${each.path}`),
    refused: moves.some((each) => each.refused),
    parent: run.parentPath.length > 0,
  };
  const sample = (kind) => svg("svg", {}, svg("path", { class: /dark|refused/.test(kind) ? `predicted ${kind}` : kind, d: "M2 5h20" }));
  return Object.keys(kinds).filter((kind) => kinds[kind]).map((kind) => html("span", {}, sample(kind), text(`map.${kind}`)));
}

function poseText(state) {
  if (!state) return text("pose.none");
  if (state.stale) return text("pose.stale");
  return text("pose", { x: state.x.toFixed(2), y: state.y.toFixed(2), heading: headingOf(state), speed: state.speed.toFixed(2) });
}

function mapView(run) {
  const map = byId("map");
  let [view, frame, place] = [null, null, null];
  const show = sizedView(map, run, (width, height, rem) => {
    frame = mapFrame(run, view, width, height, rem);
    const stride = Math.ceil(run.path.length / MOST_PATH_POINTS);
    const path = run.path.filter((each, index) => index % stride === 0 || each.jumps !== run.path[index + 1]?.jumps || each.isFirst);
    const strokes = path.map(({ x, y, isFirst }) => `${isFirst ? "M" : "L"}${frame.x(x).toFixed(1)} ${frame.y(y).toFixed(1)}`);
    const shots = thinned(
      run.captures.filter((each) => each.place),
      ({ place: [x, y], passes }) => `${Math.round(frame.x(x) / 8)} ${Math.round(frame.y(y) / 8)} ${passes}`,
    );
    const dots = shots.map((shot) => scoreDot(shot, frame.x(shot.place[0]), frame.y(shot.place[1]), rem));
    const travelled = svg("path", { class: run.isTwin ? "predicted" : "travelled" });
    const [rover, mast] = drawRover(run.footprint * frame.scale, rem);
    const [ground, foreseen, names] = [svg("g"), svg("g"), svg("g")];
    map.classList.toggle("zoomed", view !== null);
    map.replaceChildren(
      ground,
      svg("path", { class: "parent", d: strokesOf(run.parentPath, frame).join("") }),
      foreseen,
      svg("path", { class: "route", d: strokes.join("") }),
      travelled,
      rover,
      ...dots,
      names,
    );
    const lay = onChange((light, lastPlace) => {
      const label = labeller(frame);
      const places = new Map(run.places.slice(0, lastPlace + 1).map((each) => [each.name, each]));
      const lit = run.isTwin ? [] : drawLight(light, frame, label);
      const all = [...lit, ...drawGrid(frame), ...drawZones(run.zones, frame, label), ...drawPlaces([...places.values()], frame, label)];
      ground.replaceChildren(...all.filter(Boolean));
      names.replaceChildren(...ground.querySelectorAll(".zone-label, .place-label, .place"));
    });
    const foresee = onChange((last) => {
      const shown = predictionsUpTo(run, last);
      foreseen.replaceChildren(...shown.flatMap((each) => drawPrediction(each, frame)).filter(Boolean));
      byId("map-legend").replaceChildren(...mapLegend(run, shown));
    });
    const travel = onChange((count) => travelled.setAttribute("d", strokes.slice(0, count).join("")));
    return (tick) => {
      const state = run.stateAt(tick);
      const reached = (items) => lastUpTo(items, tick, (each) => each.tick);
      place = state?.stale ? latest(run.path, tick) : state;
      lay(run.worldAt(tick).light, reached(run.places));
      foresee(reached(run.rehearsals));
      travel(reached(path) + 1);
      dots.forEach((dot, index) => dot.classList.toggle("ahead", shots[index].tick > tick));
      byId("pose").textContent = poseText(state);
      byId("mast").textContent = state ? partsText(state) : "";
      rover.setAttribute("class", place ? `${state.mast}${state.stale ? " stale" : ""}` : "unseen");
      if (!place) return;
      rover.setAttribute("transform", `translate(${frame.x(place.x)} ${frame.y(place.y)}) rotate(${-degrees(state.yaw)})`);
      mast.setAttribute("transform", `rotate(${-degrees(run.worldAt(tick).mastYaw + state.pan)})`);
    };
  });
  // The buttons zoom on the rover at first, and then on what the reader has put in the middle.
  const focus = () => (!view && place) || frame.world(frame.width / 2, frame.height / 2);
  steerMap(map, () => frame, focus, (next) => {
    view = next;
    show.refit();
  });
  return show;
}
