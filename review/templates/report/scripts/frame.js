// The map's frame: metres to pixels and back, the reader's zoom, and labels that stay inside it.

const MOST_ZOOM = 200;
const NEAR_M = 25;

// The box round the paths, the places and zones near them, and the nearest edge of the bright zone.
function boundsOf(run) {
  const box = { ...(run.path.length ? run.pathBounds : { left: 0, right: 0, bottom: 0, top: 0 }) };
  const take = ([x, y]) => widen(box, x, y);
  const foreseen = run.rehearsals.flatMap((each) => [...each.path, ...(each.dark?.path ?? [])]);
  [...run.parentPath.filter(Boolean), ...foreseen].forEach(take);
  const gap = ([x, y]) => Math.hypot(x - clamp(x, box.left, box.right), y - clamp(y, box.bottom, box.top));
  const lights = run.phases.map(({ light }) => light).filter(Boolean);
  const patches = lights.flatMap((light) => light.patches.flatMap(({ outline }) => outline ?? []));
  const around = [...run.zones.flatMap(({ corners }) => corners), ...patches, ...run.places.map(({ x, y }) => [x, y])];
  around.filter((point) => gap(point) < NEAR_M).forEach(take);
  const from = run.path[0]?.x ?? 0;
  for (const { zone } of lights.filter((light) => light.zone)) {
    const nearest = clamp(from, zone[0] ?? -Infinity, zone[1] ?? Infinity);
    widen(box, nearest + 2 * Math.sign(nearest - from), box.top);
  }
  return box;
}

// One scale for both axes. `view` is the reader's own centre and scale, or null to take in everything.
function mapFrame(run, view, width, height, rem) {
  const { left, right, bottom, top } = boundsOf(run);
  const fitting = (pixels, metres, least) => (pixels - 3 * rem) / Math.max(least, metres + 2 * run.footprint);
  const fit = Math.max(1e-9, Math.min(fitting(width, right - left, 6), fitting(height, top - bottom, 2)));
  const { midX, midY, scale } = view ?? { midX: (left + right) / 2, midY: (bottom + top) / 2, scale: fit };
  const world = (x, y) => ({ x: midX + (x - width / 2) / scale, y: midY - (y - height / 2) / scale });
  return {
    x: (metres) => width / 2 + (metres - midX) * scale,
    y: (metres) => height / 2 - (metres - midY) * scale,
    ...{ world, scale, width, height, rem },
    xRange: [world(0, 0).x, world(width, 0).x],
    yRange: [world(0, height).y, world(0, 0).y],
    // The view in which `point` stays where it is, or else lies at the pixel `at`.
    zoomed(factor, point, at = { x: this.x(point.x), y: this.y(point.y) }) {
      const next = clamp(scale * factor, fit / 20, fit * MOST_ZOOM);
      return { scale: next, midX: point.x - (at.x - width / 2) / next, midY: point.y + (at.y - height / 2) / next };
    },
  };
}

// Returns what writes a name by a point: whole inside the frame, and clear of those before it where it can be.
function labeller({ width, height, rem }) {
  const taken = [];
  const widthOf = (letters) => letters.reduce((sum, letter) => sum + (/[ -~]/.test(letter) && !/[MWmw]/.test(letter) ? 0.56 : 0.84) * rem, 0);
  return (name, x, y, kind = "zone-label") => {
    const letters = [...name].slice(0, 200);
    while (letters.length > 1 && widthOf(letters) > width - rem) letters.splice(-2, 2, "…");
    const half = widthOf(letters) / 2;
    const spots = [0, 1.6, -1, 2.6].map((rows) => ({
      x: clamp(x, half + 2, width - half - 2),
      y: clamp(y + rows * rem, rem, height - 1.4 * rem),
    }));
    const isFree = (at) => taken.every((other) => Math.abs(other.x - at.x) >= other.half + half || Math.abs(other.y - at.y) >= 0.95 * rem);
    const spot = spots.find(isFree);
    if (spot) taken.push({ ...spot, half });
    return spot && svg("text", { class: kind, ...spot, "text-anchor": "middle" }, letters.join(""));
  };
}

// The buttons, Ctrl with the wheel, and a drag. A press that does not move is the event `mapclick`, in metres.
function steerMap(map, frameNow, focus, setView) {
  const pixelOf = ({ clientX, clientY }) => {
    const { left, top } = map.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const pointOf = (event) => frameNow().world(...Object.values(pixelOf(event)));
  const zoom = (factor) => setView(frameNow().zoomed(factor, focus(), { x: frameNow().width / 2, y: frameNow().height / 2 }));
  byId("zoom-in").addEventListener("click", () => zoom(2));
  byId("zoom-out").addEventListener("click", () => zoom(0.5));
  byId("zoom-fit").addEventListener("click", () => setView(null));
  map.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    setView(frameNow().zoomed(2 ** clamp(-event.deltaY / 100, -1, 1), pointOf(event)));
  });
  let press = null;
  map.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    press = { ...pixelOf(event), point: pointOf(event), hasMoved: false };
    map.setPointerCapture(event.pointerId);
  });
  map.addEventListener("pointermove", (event) => {
    const at = pixelOf(event);
    if (press && (press.hasMoved ||= Math.hypot(at.x - press.x, at.y - press.y) > 8)) setView(frameNow().zoomed(1, press.point, at));
  });
  map.addEventListener("pointercancel", () => (press = null));
  map.addEventListener("pointerup", () => {
    if (press && !press.hasMoved) map.dispatchEvent(new CustomEvent("mapclick", { detail: press.point }));
    press = null;
  });
}
