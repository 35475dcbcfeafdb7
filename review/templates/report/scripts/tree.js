// The tree as a diagram, with its root on the left and its children in the order in which they are ticked.
// Where that does not fit, it is an indented list.

const STATUS_ICONS = { SUCCESS: "tick", FAILURE: "cross", RUNNING: "play", INVALID: "rest", calm: "calm", stops: "pause", gives_up: "rest" };
const TYPE_SIGNS = { sequence: "→", selector: "?", parallel: "⇉", decorator: "◇" };
const COLUMNS_REM = { first: [8.8, 7.6, 8, 10.5], further: 8.5, last: 12, gap: 1.2, leaf: 7.2 };
const MOST_DRAWN = 40; // A tree of more nodes is always a list.
const MOST_UNFOLDED = 24; // In a longer list, only the way to the running node is open.
const NEIGHBOURS = 3;
const GIVES_UP = /^finish\(outcome=give_up/;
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
    node.givesUp = GIVES_UP.test(node.name) || Boolean(node.parent?.givesUp);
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
function lookOf(node, [status, feedback]) {
  if (node.isSafeStop && status === "SUCCESS") return "stops";
  if ((node.givesUp || GIVES_UP.test(feedback)) && status === "SUCCESS") return "gives_up";
  return node.watches && status === "FAILURE" ? "calm" : status;
}

// A `finish` says "done" even if it gives up.
const messageOf = (feedback) => (GIVES_UP.test(feedback) ? feedback.replace(/: done$/, "") : feedback);

function paintNode(node, [status, said], isActive, fold) {
  const [look, feedback] = [lookOf(node, [status, said]), messageOf(said)];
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

// What the list leaves out, until the reader opens it: a branch that is all clear, and in a large tree,
// the branches off the active path and the far ones of many children. Returns each node's class.
function foldsOf(nodes, looks, path) {
  const isClear = (node) => node && lookOf(node, looks[node.index]) === "calm";
  const folds = nodes.map(() => "");
  for (const node of nodes.filter(({ children }) => children.length)) {
    let shown = node.children;
    if (folds[node.index] === "folded" || (isClear(node) && !isClear(node.parent))) shown = [];
    else if (nodes.length > MOST_UNFOLDED && !isClear(node)) {
      const at = shown.findIndex((child) => path.includes(child));
      const from = clamp(at - NEIGHBOURS, 0, Math.max(0, shown.length - 2 * NEIGHBOURS - 1));
      shown = at < 0 ? [] : shown.slice(from, from + 2 * NEIGHBOURS + 1);
    }
    node.box.dataset.more = node.children.length - shown.length;
    if (shown.length < node.children.length) folds[node.index] ||= node.isOpened ? "folds opened" : "folds";
    if (folds[node.index] === "folds opened") continue;
    for (const child of node.children) if (!shown.includes(child)) folds[child.index] = "folded";
  }
  return folds;
}

function treeView(run) {
  let nodes = [];
  let shown = 0;
  const fit = () => {
    const tree = byId("tree");
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const isNarrow = tree.clientWidth < LEAST_SCALE * rem * tree.style.getPropertyValue("--width");
    tree.classList.toggle("listed", isNarrow || nodes.length > MOST_DRAWN);
  };
  addEventListener("resize", fit);
  const pick = (node) => {
    if (node.box.matches(".listed .folds")) node.isOpened = !node.isOpened;
    show(shown);
    explain(node, run.lookAt(node.index, shown));
  };
  const reshape = onChange((shape) => {
    nodes = shape?.length ? drawTree(shape, pick) : [];
    fit();
    if (!nodes.length)
      byId("tree").replaceChildren(html("p", { class: "empty" }, text("tree.none")));
  });
  const explain = onChange((node, [status, feedback] = []) => {
    const look = node && lookOf(node, [status, feedback]);
    const words = node ? [icon(STATUS_ICONS[look]), html("b", {}, node.name), messageOf(feedback) || text(`status.${look}`)] : [];
    byId("tip").className = look ?? "";
    byId("tip").replaceChildren(...words);
  });
  const show = (tick) => {
    shown = tick;
    reshape(run.shapeAt(tick));
    const looks = nodes.map((node) => run.lookAt(node.index, tick));
    const path = activePath(nodes, looks);
    const folds = foldsOf(nodes, looks, path);
    for (const node of nodes) node.show(looks[node.index], path.includes(node), folds[node.index]);
    explain(path[0], looks[path[0]?.index]);
  };
  return show;
}
