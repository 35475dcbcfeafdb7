// Builds elements. Text only ever becomes text nodes, so nothing in a Trace can be markup.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const percent = (share) => `${100 * share}%`;
const grouped = (count) => count.toLocaleString("en");

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function icon(name) {
  return svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#i-${name}` }));
}

// Calls `act` only when its arguments differ from the last call's.
function onChange(act) {
  let last = null;
  return (...values) => {
    if (last && values.every((value, index) => value === last[index])) return;
    last = values;
    act(...values);
  };
}

// A view whose drawing depends on its size and on the whole run. `layOut(width, height, rem)` returns what shows a tick.
function sizedView(element, run, layOut) {
  let [show, shown, version] = [null, 0, null];
  const refit = () => {
    const { clientWidth, clientHeight } = element.parentElement;
    show = layOut(clientWidth, clientHeight, parseFloat(getComputedStyle(document.documentElement).fontSize));
    version = run.version;
    show(shown);
  };
  const view = (tick) => {
    shown = tick;
    if (version === run.version) show(tick);
    else refit();
  };
  new ResizeObserver(refit).observe(element.parentElement);
  return Object.assign(view, { refit });
}

// The round values from `low` to `high`, at most about `most` of them.
function roundValues(low, high, most) {
  const rough = (high - low) / Math.max(1, most);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const count = clamp(Math.floor(high / step) - first + 1, 0, 100) || 0;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

// The first of the items with each key, so that a long run draws no more than fits.
function thinned(items, keyOf) {
  const seen = new Set();
  return items.filter((item) => {
    const key = keyOf(item);
    return !seen.has(key) && seen.add(key);
  });
}

// On the live page nothing may come between the operator and Stop.
function openSheet(title, ...content) {
  byId("sheet-title").textContent = title;
  byId("sheet-body").replaceChildren(...content.filter(Boolean));
  byId("sheet")[byId("stop") ? "show" : "showModal"]();
}
