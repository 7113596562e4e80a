// A view of an analysis: its menus, and below them the result that suits the menus.
import { chart, chartSize } from "./chart.js";
import { controlsOf } from "./controls.js";
import { h, hint, redraw } from "./dom.js";
import { isRunning, jobCard, jobEnding } from "./jobs.js";
import { words } from "./language.js";
import { action, problem, region } from "./loading.js";
import { link } from "./routes.js";
import { ask, download } from "./server.js";
import { paged, resultTable } from "./table.js";
import { openTexts } from "./texts.js";

const FINDINGS_SHOWN = 5;

export function viewArea(context, kind, query, remember, outer) {
  const { id, roles, outcome } = context.analysis;
  const path = `analyses/${id}`;
  const controls = h("div", { class: "row bottom" });
  const result = region(outer, { id: "view" });
  const chosen = { by: roles.group ?? "", ...query };
  const toSettings = () => h("a", { class: "button", href: link(id, "setup") }, words.settings);

  function change(changes) {
    Object.assign(chosen, changes);
    remember(chosen);
    result.show(async (signal) => {
      const needsNames = ["compare", "scale"].includes(kind) && chosen.by;
      const names = needsNames ? await ask(`${path}/view/groups`, { query: { by: chosen.by }, signal }).catch(() => []) : [];
      signal.throwIfAborted();
      redraw(controls, controlsOf(kind, context, chosen, names, change));
      return missing() ?? (await shown(settings(), signal).catch((error) => [problem(error.message), h("div", { class: "row" }, toSettings())]));
    });
  }

  function settings() {
    const dimension = outcome.dimensions.includes(chosen.dimension) && !["topics", "scale"].includes(kind) ? chosen.dimension : undefined;
    const axes = kind === "plane" && { x: outcome.dimensions[1], y: outcome.dimensions[2] };
    return { ...axes, ...chosen, kind, dimension, by: chosen.by || undefined };
  }

  /** What the analysis lacks for this view, and how to get it. */
  function missing() {
    const card = (text, wayOn) => h("div", { class: "card" }, h("p", null, text), h("div", { class: "row" }, wayOn));
    if (kind === "plane" && outcome.dimensions.length < 2) {
      return card(words.needsDimensions, action(words.useMultilingual, () => context.scoreAgain({ model: "multilingual" }), { class: "main" }));
    }
    if ((kind === "trend" || chosen.every) && !roles.date) return card(words.needsDates, toSettings());
    if (["compare", "plane"].includes(kind) && !chosen.by && !chosen.every) return card(words.needsGroups);
    return null;
  }

  async function shown(query, signal) {
    const view = await ask(`${path}/view`, { query: { ...query, size: chartSize() }, signal });
    return view ? content(context, query, view, signal) : notYetMade(query, signal);
  }

  async function notYetMade(query, signal) {
    const analysis = await ask(path, { signal });
    if (isRunning(analysis)) return jobCard(analysis, () => change({}), signal);
    const start = () => ask(`${path}/view`, { method: "POST", query }).then(() => change({}));
    const begin = h("div", { class: "row" }, action(words.begin[kind], start, { id: "begin", class: "main" }));
    return h("div", { class: "card" }, h("p", null, words.about[kind]), jobEnding(analysis, kind), begin);
  }

  change({});
  return [h("h2", { class: "unseen" }, words.pages[kind]), controls, result.node];
}

function content(context, query, view, signal) {
  const path = `analyses/${context.analysis.id}/view`;
  const name = `${context.analysis.name.replace(/\.\w+$/, "")} – ${words.pages[query.kind]}`;
  const onSelect = (keys, label) => openTexts(context, label, { view: query, keys }, signal);
  const sections = view.sections.map(({ heading, reading, svg }, number) => {
    const files = { name: number ? `${name} ${number + 1}` : name, path: `${path}/chart`, query: { ...query, number } };
    const meaning = reading && h("div", { class: "reading tight" }, h("h3", null, svg ? words.meaning : heading), h("p", null, reading));
    return h("section", { class: svg ? "card beside" : "card" }, svg && chart(svg, files, onSelect), meaning);
  });
  const methods = h("div", { class: "tight", id: "methods" }, h("p", null, view.methods), view.references.map(hint));
  const load = (offset, signal) => ask(`${path}/table`, { query: { ...query, offset }, signal });
  const save = (format, label) => action(label, () => download(`${name}.${format}`, `${path}/file`, { query: { ...query, format } }), { class: "small", "aria-label": `${words.numbers}: ${label}` });
  const tableHeading = h("div", { class: "row spread" }, h("h3", null, words.numbers), h("div", { class: "row" }, save("xlsx", "Excel"), save("csv", "CSV")));
  return [
    view.notes.map((note) => h("p", { class: "notice" }, note)),
    sections,
    view.sentences.length > 0 && findings(view.sentences),
    h("section", { class: "card" }, tableHeading, paged("numbers", view.table, load, (page) => resultTable(page, onSelect), signal)),
    h("section", { class: "card" }, copyable(words.methods, methods), copyable(words.command, h("pre", { id: "command" }, view.command), words.commandHint)),
  ];
}

function findings(sentences) {
  const list = (own) => h("ul", { class: "list" }, own.map((sentence) => h("li", null, sentence)));
  const rest = sentences.slice(FINDINGS_SHOWN);
  const more = rest.length > 0 && h("details", null, h("summary", null, words.showMore), list(rest));
  return h("section", { class: "card" }, copyable(words.findings, h("div", { id: "findings" }, list(sentences.slice(0, FINDINGS_SHOWN)), more)));
}

function copyable(title, node, note) {
  const done = h("span", { class: "hint", role: "status" });
  async function copy() {
    getSelection().selectAllChildren(node); // A page without TLS has no clipboard, but Ctrl-C works.
    await navigator.clipboard?.writeText(node.innerText).then(() => (done.textContent = words.copiedText), () => null);
  }
  const button = action(words.copy, copy, { class: "small", "aria-label": `${words.copy}: ${title}` });
  return h("div", { class: "tight" }, h("div", { class: "row spread" }, h("h3", null, title), h("div", { class: "row" }, done, button)), node, note && hint(note));
}
