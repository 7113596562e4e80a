// Menus that several pages have.
import { field, select } from "./dom.js";
import { language, words } from "./language.js";

export function modelMenu({ models, default_model }, value, onchange) {
  const automatic = default_model ? [] : [["", words.models.automatic]];
  const items = [...automatic, ...models.map((name) => [name, words.models[name] ?? name])];
  return field(words.model, select("model", items, value ?? default_model ?? "", (name) => onchange(name || null)));
}

export const dimensionLabel = (options, name) => options.dimensions[name][language].label;

/** A date is no group, and its entry says where to find it instead. */
export function groupChoices(columns, none = words.noGroups) {
  const listed = columns.filter(({ kind }) => kind !== "text");
  return [["", none], ...listed.map(({ name, kind }) => (kind === "date" ? [name, words.seeTrend(name), true] : [name, columnLabel(name)]))];
}

/** hemicycle itself names the columns of documents, such as "file". */
export const columnLabel = (name) => (Object.hasOwn(words.ownColumns, name) ? words.ownColumns[name] : name);
