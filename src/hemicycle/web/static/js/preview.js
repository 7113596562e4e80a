import { h } from "./dom.js";
import { words } from "./language.js";
import { columnLabel } from "./menus.js";
import { scrolling } from "./table.js";

const PROBLEMS_LISTED = 50;

export function previewTable({ preview, roles }) {
  const rolesOf = ({ name, kind }) => (kind === "text" ? ["text"] : ["group", "date", "author"].filter((role) => roles[role] === name));
  const classes = preview.columns.map((column) => `${column.kind}${rolesOf(column).length ? " chosen" : ""}`);
  const header = preview.columns.map((column, at) =>
    h("th", { scope: "col", class: classes[at] }, rolesOf(column).map((role) => h("span", { class: "tag" }, words.roleTags[role])), columnLabel(column.name)),
  );
  const rows = preview.rows.map((cells) => h("tr", null, cells.map((cell, at) => h("td", { class: classes[at] }, cell))));
  return scrolling(words.firstRows, h("table", { class: "preview" }, h("thead", null, h("tr", null, header)), h("tbody", null, rows)));
}

export function fileProblems(heading, problems) {
  const items = problems.slice(0, PROBLEMS_LISTED).map(({ file, reason }) => h("li", null, h("strong", null, `${file}: `), reason));
  return h("div", { class: "notice", role: "alert" }, h("p", null, heading), h("ul", null, items));
}
