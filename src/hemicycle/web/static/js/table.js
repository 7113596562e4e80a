import { button, h, hint } from "./dom.js";
import { formats, words } from "./language.js";
import { region } from "./loading.js";

export const scrolling = (label, table) => h("div", { class: "table", role: "region", "aria-label": label, tabIndex: 0 }, table);

/** A long list, a page at a time. `load` gives the page at an offset, and `draw` its content. */
export function paged(id, first, load, draw, outer) {
  const area = region(outer, { id });

  async function turn(offset, name) {
    if (!(await area.show(async (signal) => content(await load(offset, signal))))) return;
    const [pressed, other] = [name, name === "next" ? "previous" : "next"].map((own) => document.getElementById(`${id}-${own}`));
    (pressed?.disabled ? other : pressed)?.focus({ preventScroll: true });
    area.node.scrollIntoView({ block: "nearest" });
  }

  function content(page) {
    const { offset, size, total } = page;
    const end = Math.min(offset + size, total);
    const step = (name, to, disabled) => button(words[name], () => turn(to, name), { id: `${id}-${name}`, class: "small", disabled });
    const place = hint(words.range(...[offset + 1, end, total].map(formats.count)));
    const steps = h("div", { class: "row" }, step("previous", offset - size, !offset), step("next", end, end === total));
    return [total > size && h("div", { class: "row spread" }, place, steps), draw(page)];
  }

  area.node.append(...content(first).filter(Boolean));
  return area.node;
}

/** Each row's first cell leads to its texts, as its mark in the chart does. */
export function resultTable({ columns, rows }, onSelect) {
  const classOf = ({ format }) => (["count", "signed", "share"].includes(format) ? "number" : null);
  const cellsOf = ({ cells, keys }) => {
    const texts = cells.map((cell, at) => (cell === null ? (classOf(columns[at]) ? "–" : words.noValue) : formats[columns[at].format](cell)));
    const label = texts.slice(0, columns.findIndex(classOf)).join(", ") || words.allTexts;
    const first = h("th", { scope: "row" }, button(texts[0], () => onSelect(keys, label), { class: "link" }));
    return [first, texts.slice(1).map((text, at) => h("td", { class: classOf(columns[at + 1]) }, text))];
  };
  const header = columns.map((column) => h("th", { scope: "col", class: classOf(column) }, column.label));
  const body = rows.map((row) => h("tr", null, cellsOf(row)));
  return scrolling(words.numbers, h("table", null, h("thead", null, h("tr", null, header)), h("tbody", null, body)));
}
