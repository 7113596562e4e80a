import { h, hint } from "./dom.js";
import { words } from "./language.js";
import { action } from "./loading.js";
import { download } from "./server.js";

const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const REACH_PIXELS = 24;
const narrow = matchMedia("(max-width: 40rem)");

export const chartSize = () => (narrow.matches ? "narrow" : "wide");

/** Only for a change that lasts. Printing makes one that does not. */
export function onChartSizeChange(redraw) {
  let size = chartSize();
  narrow.onchange = () =>
    setTimeout(() => {
      if (size === chartSize()) return;
      size = chartSize();
      redraw();
    }, 500);
}

/** `files` says where it can be downloaded, and `onSelect` gets the keys of a mark. */
export function chart(svg, { name, path, query, body }, onSelect) {
  // The server draws it and escapes all text in it. The page's policy lets no script in it run.
  const picture = document.adoptNode(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
  const isSelectable = onSelect && makeSelectable(picture, onSelect);
  const save = ([format, label]) =>
    action(label, () => download(`${name}.${format}`, path, { query: { ...query, format }, body }), { class: "small", "aria-label": `${words.saveChart} ${label}` });
  const downloads = h("div", { class: "row" }, h("span", { class: "hint" }, words.saveChart), Object.entries(words.chartFormats).map(save));
  return h("div", { class: "stack" }, h("figure", { class: "chart" }, picture), isSelectable && hint(words.chartHint), downloads);
}

/** The chart is one stop for the Tab key, and the arrow keys go from mark to mark. */
function makeSelectable(picture, onSelect) {
  const marks = [...picture.querySelectorAll("[data-keys]")];
  const moveTo = (mark) => {
    for (const other of marks) other.tabIndex = other === mark ? 0 : -1;
    mark.focus();
  };
  const choose = (mark) => {
    moveTo(mark);
    onSelect(JSON.parse(mark.dataset.keys), mark.getAttribute("aria-label"));
  };
  marks.forEach((mark, at) => {
    mark.classList.add("selectable");
    mark.setAttribute("role", "button");
    mark.tabIndex = at ? -1 : 0;
  });
  picture.addEventListener("click", (event) => {
    const mark = event.target.closest("[data-keys]") ?? nearest(marks, event);
    if (mark) choose(mark);
  });
  picture.addEventListener("keydown", (event) => {
    const at = marks.indexOf(event.target);
    const next = marks[at + STEPS[event.key]];
    if (at < 0 || !(next || ["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    if (next) moveTo(next);
    else choose(event.target);
  });
  return marks.length > 0;
}

/** A finger seldom hits a point. */
function nearest(marks, { clientX: x, clientY: y }) {
  const distances = marks.map((mark) => {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
  });
  return marks[distances.indexOf(distances.reduce((least, own) => Math.min(least, own), REACH_PIXELS))];
}
