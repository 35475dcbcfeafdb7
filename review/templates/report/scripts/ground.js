// What lies on the map's ground: the light, the grid, the zones and the places.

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

function drawLight(light, frame, label) {
  const { width, height } = frame;
  if (!light) return [label(text("light.lost"), width, 0)];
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
  if (!light.zone) return [...glow, !hasPatch && label(text("light.none"), width, 0)];
  const [from, to] = [light.zone[0] ?? -Infinity, light.zone[1] ?? Infinity].map((x) =>
    clamp(frame.x(x), -2, width + 2),
  );
  const name = text(light.bearing_deg === null ? "light.zone" : "light.facing", { degrees: Math.round(light.bearing_deg) });
  return [
    ...glow,
    svg("rect", { id: "zone", x: from, y: -2, width: to - from, height: height + 4 }),
    label(name, (from + to) / 2, 0),
  ];
}

function drawGrid(frame) {
  const { width, height, rem } = frame;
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

// A zone's name stands over the part of it that is in sight.
function drawZones(zones, frame, label) {
  return zones.flatMap(({ name, keepOut, corners }) => {
    const pixels = corners.map(([x, y]) => [frame.x(x), frame.y(y)]);
    const spanOf = (axis, most) => [Math.min, Math.max].map((end) => clamp(end(...pixels.map((each) => each[axis])), 0, most));
    const [[left, right], [top, bottom]] = [spanOf(0, frame.width), spanOf(1, frame.height)];
    return [
      svg("polygon", { class: keepOut ? "keep-out" : "keep-in", points: pixels.join(" ") }, svg("title", {}, name)),
      left < right && top < bottom && label(name, (left + right) / 2, top - 0.3 * frame.rem),
    ];
  });
}

function drawPlaces(places, frame, label) {
  return places.flatMap(({ name, x: xM, y: yM }) => {
    const [x, y] = [frame.x(xM), frame.y(yM)];
    if (x !== clamp(x, 0, frame.width) || y !== clamp(y, 0, frame.height)) return [];
    return [
      svg("path", { class: "place", d: `M${x} ${y}l-4 -9h8z` }, svg("title", {}, `${name}: X ${xM} m, Y ${yM} m`)),
      label(name, x, y - 12, "place-label"),
    ];
  });
}
