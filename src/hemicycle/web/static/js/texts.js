// The texts behind a point, and one of them in full.
import { chartSize } from "./chart.js";
import { button, field, h, hint, openDialog, select } from "./dom.js";
import { explanation } from "./explanation.js";
import { counted, formats, language, words } from "./language.js";
import { problem, region } from "./loading.js";
import { passage } from "./passages.js";
import { ask } from "./server.js";
import { paged } from "./table.js";

function sidePanel(title, outer, makeContent) {
  const closed = new AbortController();
  const heading = h("div", { class: "row spread entry" }, h("h2", null, title), button(words.close, () => dialog.close(), { class: "small" }));
  const dialog = openDialog(title, "side", heading, makeContent(AbortSignal.any([outer, closed.signal])));
  dialog.addEventListener("close", () => closed.abort());
  dialog.onclick = (event) => event.target === dialog && event.offsetX < 0 && dialog.close();
}

/** `selection` has a `view` with the `keys` of a mark or a row, or else a `status`. */
export function openTexts(context, label, selection, signal) {
  sidePanel(label, signal, (inner) => textList(context, selection, "selected", inner));
}

export function textList(context, selection, id, outer) {
  const list = region(outer);
  const { kind, dimension = "position", x } = selection.view ?? {};
  const name = kind === "plane" ? x : dimension;
  const { label, poles } = context.options.dimensions[name][language];
  const orders = [["ascending", words.firstOf(poles[0])], ["descending", words.firstOf(poles[1])], ["file", words.asInFile]];
  const count = h("p", { role: "status" });

  const show = (order) =>
    list.show(async (signal) => {
      const load = (offset, signal) => ask(`analyses/${context.analysis.id}/texts`, { body: { ...selection, order, offset }, signal });
      const first = await load(0, signal);
      count.textContent = (name === "position" ? words.withValue : words.withValueOnDimension)(counted(first.total, words.texts), formats.count(first.n_scored));
      heading.hidden = first.total === 1;
      if (first.total === 1) return [h("h3", null, titleOf(first.texts[0])), await wholeText(context, first.texts[0], signal)];
      const draw = ({ texts }) => h("ul", { class: "list" }, texts.map((text) => entry(context, text, poles, signal)));
      return paged(id, first, load, draw, signal);
    });

  const choices = kind === "topics" && selection.keys.topic ? [["topic", words.mostOnTopic], ...orders] : orders;
  const sorting = field(words.order, select(`${id}-order`, choices, choices[0][0], show));
  const scale = hint(words.valuesAre(label, ...poles, context.analysis.outcome.model));
  const heading = h("div", { class: "row spread bottom" }, h("div", null, count, scale), sorting);
  show(choices[0][0]);
  return [heading, list.node];
}

const titleOf = ({ title, row }) => title ?? words.textNumber(formats.count(row + 1));
const detailsOf = ({ details, day }) => hint([...details, day && formats.day(day)].filter(Boolean).join(" · "));

function entry(context, text, poles, signal) {
  const open = () =>
    sidePanel(titleOf(text), signal, (inner) => {
      const area = region(inner);
      area.show((own) => wholeText(context, text, own));
      return area.node;
    });
  const status = text.status !== "ok" && [h("span", { class: "tag" }, words.statuses[text.status]), " "];
  const value = h("span", null, status, text.value !== null && h("span", { class: "value" }, formats.signed(text.value)));
  const passages = text.passages.map((own) => h("p", { class: "passages" }, passage(own, poles)));
  return h(
    "li",
    { class: "tight" },
    h("div", { class: "row spread entry text" }, h("h3", null, button(titleOf(text), open, { class: "link" })), value),
    detailsOf(text),
    text.topic_share !== null && hint(words.onTopic(formats.share(text.topic_share))),
    passages.length ? passages : h("p", { class: text.reason ? null : "passages" }, text.reason ?? text.beginning),
  );
}

async function wholeText({ analysis, options }, text, signal) {
  if (text.reason) return problem(text.reason);
  const path = `analyses/${analysis.id}/texts/${text.row}`;
  const found = await ask(path, { query: { size: chartSize() }, signal });
  return [
    detailsOf(text),
    explanation(found, options, { files: { name: titleOf(text), path: `${path}/chart` } }),
    !found.sentences && h("p", { class: "passages" }, text.beginning),
  ];
}
