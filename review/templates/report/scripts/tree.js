// The tree as a diagram, with its root on the left and its children in the order in which they are ticked.
// Where that does not fit, it is an indented list.

const STATUS_ICONS = { SUCCESS: "tick", FAILURE: "cross", RUNNING: "play", INVALID: "rest", calm: "calm", stops: "pause" };
const TYPE_SIGNS = { sequence: "→", selector: "?", parallel: "⇉", decorator: "◇" };
const COLUMNS_REM = { first: [8, 7.2, 8, 10.5], further: 8.5, last: 12, gap: 1.2, leaf: 7.2 };
const ROW_REM = 2.7;
const LEAST_SCALE = 0.84; // Below this, the diagram's text would be too small to read.

// A question has no message and needs less than a row. An only child makes room for its parent's message.
function rowsOf(leaf) {
  return leaf.parent?.children.length === 1 ? 1.7 : leaf.name.endsWith("?") ? 0.75 : 1;
}

// Stacks the leaves, and puts each other node at the middle of its children.
function placeNodes(shape) {
  const nodes = shape.map(([name, type, parent, watches], index) => ({ name, type, parent, watches, index, children: [] }));
  for (const node of nodes) {
    node.parent = nodes[node.parent] ?? null;
    node.depth = node.parent ? node.parent.depth + 1 : 0;
    node.parent?.children.push(node);
    node.isSafeStop = node.depth === 1 ? node.watches : Boolean(node.parent?.isSafeStop);
  }
  let above = 0;
  for (const leaf of nodes.filter((node) => !node.children.length)) {
    leaf.rows = rowsOf(leaf);
    leaf.row = above + leaf.rows / 2;
    above += leaf.rows;
  }
  for (const node of nodes.toReversed().filter((each) => each.children.length)) {
    node.row = (node.children[0].row + node.children.at(-1).row) / 2;
    node.rows = node.children.reduce((sum, child) => sum + child.rows, 0);
  }
  return nodes;
}

// Where each column begins, in rem, and last where the diagram ends. A leaf may reach into the next column.
function columnEdges(nodes) {
  const { first, further, last, gap } = COLUMNS_REM;
  const deepest = Math.max(...nodes.map((node) => node.depth), first.length);
  const edges = [0];
  for (let depth = 0; depth < deepest; depth++) edges.push(edges[depth] + (first[depth] ?? further) + gap);
  return [...edges, edges[deepest] + last + gap];
}

function drawTree(shape, onPick) {
  const nodes = placeNodes(shape);
  const edges = columnEdges(nodes);
  const { gap, leaf } = COLUMNS_REM;
  const [width, rows] = [edges.at(-1) - gap, nodes[0].rows];
  const lines = svg("svg", { class: "edges", viewBox: `0 0 ${width} ${rows}`, preserveAspectRatio: "none" });
  for (const node of nodes) {
    const [left, y] = [edges[node.depth], node.row];
    const reach = node.children.length || node.depth < 2 ? 1 : 2;
    const right = edges[Math.min(node.depth + reach, edges.length - 1)] - gap;
    node.box = html("button", { type: "button", "data-name": node.name });
    node.box.addEventListener("click", () => onPick(node));
    Object.assign(node.box.style, {
      left: percent(left / width),
      top: percent(y / rows),
      [node.children.length ? "width" : "minWidth"]: percent(
        (node.children.length ? right - left : leaf) / width,
      ),
      maxWidth: percent((right - left) / width),
      maxHeight: `calc(${percent(node.rows / rows)} - 3px)`,
    });
    node.box.style.setProperty("--depth", node.depth);
    node.box.style.setProperty("--lines", node.rows >= 3 ? 5 : node.rows > 1 ? 2 : 1);
    if (node.parent) {
      const [from, bend, fromY] = [left - gap, left - gap / 2, node.parent.row];
      node.edge = lines.appendChild(svg("path", { d: `M${from} ${fromY}H${bend}V${y}H${left}` }));
    }
    node.show = onChange((...state) => paintNode(node, ...state));
  }
  const tree = byId("tree");
  tree.style.setProperty("--height", `${ROW_REM * rows}rem`);
  tree.style.setProperty("--width", width);
  tree.replaceChildren(lines, ...nodes.map((node) => node.box));
  return nodes;
}

// Lets a title such as "drive(distance_m=5)" wrap before its parameters.
function breakable(name) {
  return name.split(/(?=\()/).flatMap((part) => [part, html("wbr")]);
}

// A node that only watches fails while there is no danger. That is good news. A success in Safe stop is not.
function lookOf(node, status) {
  if (node.isSafeStop && status === "SUCCESS") return "stops";
  return node.watches && status === "FAILURE" ? "calm" : status;
}

function paintNode(node, [status, feedback], isActive, fold) {
  const look = lookOf(node, status);
  const sign = TYPE_SIGNS[node.type];
  node.box.className = `node ${status} ${look}${isActive ? " active" : ""}${feedback ? " speaks" : ""} ${fold}`;
  node.box.title = `${node.name} (${node.type}): ${text(`status.${look}`)}${feedback && `\n${feedback}`}`;
  node.box.replaceChildren(
    html("b", {}, icon(STATUS_ICONS[look]), html("span", {}, ...breakable(node.name))),
    feedback && html("small", {}, feedback),
    sign ? html("i", { "aria-hidden": "true" }, sign) : "",
  );
  node.edge?.setAttribute("class", isActive ? "active" : "");
  if (isActive) node.edge?.parentNode.append(node.edge);
}

// The way to the node that matters: the deepest that runs, else one that failed with a reason, else the last ticked.
function activePath(nodes, looks) {
  const status = (node) => looks[node.index][0];
  const ticked = nodes.filter((node) => status(node) !== "INVALID");
  const failed = (node) => status(node) === "FAILURE" && !node.children.length && looks[node.index][1];
  const tip =
    ticked.findLast((node) => status(node) === "RUNNING") ?? ticked.findLast(failed) ?? ticked.at(-1);
  const path = [];
  for (let node = tip; node; node = node.parent) path.push(node);
  return path;
}

// In the list, a branch that is all clear takes one line, until the reader opens it.
function foldOf(node, looks) {
  const isClear = (each) => each.children.length > 0 && lookOf(each, looks[each.index][0]) === "calm";
  for (let above = node.parent; above; above = above.parent) if (isClear(above)) return "folded";
  return isClear(node) ? "folds" : "";
}

function treeView(run) {
  let nodes = [];
  let shown = 0;
  const fit = () => {
    const tree = byId("tree");
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    tree.classList.toggle("listed", tree.clientWidth < LEAST_SCALE * rem * tree.style.getPropertyValue("--width"));
  };
  addEventListener("resize", fit);
  const pick = (node) => {
    if (node.box.matches(".listed .folds")) byId("tree").classList.toggle("unfolded");
    explain(node, run.lookAt(node.index, shown));
  };
  const reshape = onChange((shape) => {
    nodes = shape?.length ? drawTree(shape, pick) : [];
    fit();
    if (!nodes.length)
      byId("tree").replaceChildren(html("p", { class: "empty" }, text("tree.none")));
  });
  const explain = onChange((node, [status, feedback] = []) => {
    const look = node && lookOf(node, status);
    const words = node ? [icon(STATUS_ICONS[look]), html("b", {}, node.name), feedback || text(`status.${look}`)] : [];
    byId("tip").className = look ?? "";
    byId("tip").replaceChildren(...words);
  });
  return (tick) => {
    shown = tick;
    reshape(run.shapeAt(tick));
    const looks = nodes.map((node) => run.lookAt(node.index, tick));
    const path = activePath(nodes, looks);
    for (const node of nodes) node.show(looks[node.index], path.includes(node), foldOf(node, looks));
    explain(path[0], looks[path[0]?.index]);
  };
}
