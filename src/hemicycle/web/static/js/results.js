// An analysis that has been scored: its counts, its downloads, and the view that is chosen.
import { button, h, hint } from "./dom.js";
import { counted, formats, words } from "./language.js";
import { action } from "./loading.js";
import { fileProblems } from "./preview.js";
import { link, refresh } from "./routes.js";
import { ask, download } from "./server.js";
import { openTexts, textList } from "./texts.js";
import { viewArea } from "./views.js";

const PAGES = ["groups", "trend", "compare", "plane", "topics", "scale", "texts"];

export function resultsPage(analysis, asked, query, options, signal) {
  const { id, name, outcome, roles } = analysis;
  const page = PAGES.includes(asked) ? asked : roles.group ? "groups" : "texts";
  const context = { analysis, options, scoreAgain };

  async function scoreAgain(changes) {
    await ask(`analyses/${id}/scoring`, { body: { ...analysis.scoring, ...changes } });
    refresh();
  }

  const tabs = PAGES.map((own) => h("a", { id: `tab-${own}`, "aria-current": own === page ? "page" : null }, words.pages[own]));
  function remember(chosen) {
    history.replaceState(null, "", link(id, page, chosen));
    PAGES.forEach((own, at) => (tabs[at].href = link(id, own, own === page ? chosen : { by: chosen.by, dimension: chosen.dimension })));
  }
  remember(query);

  const save = (format) => action(words.allResults[format], () => download(`${words.resultsFileName(name)}.${format}`, `analyses/${id}/results`, { query: { format } }));
  const actions = h("div", { class: "row actions" }, h("a", { class: "button", href: link(id, "setup") }, words.settings), save("xlsx"), save("csv"));
  return [
    h("div", { class: "tight" }, h("p", null, h("a", { href: "#/" }, `← ${words.allAnalyses}`)), h("div", { class: "row spread" }, h("h1", { tabIndex: -1 }, name), actions)),
    counts(context, signal),
    outcome.unreadable.length > 0 && fileProblems(words.unreadableFiles, outcome.unreadable),
    h("nav", { class: "tabs", "aria-label": words.views }, tabs),
    page === "texts"
      ? h("section", { class: "card" }, h("h2", null, words.allTexts), textList(context, {}, "texts", signal))
      : viewArea(context, page, query, remember, signal),
  ];
}

/** Texts with a position are those that the tables count. Each other kind can be looked at. */
function counts(context, signal) {
  const { analysis, scoreAgain } = context;
  const { n_texts, n_scored, statuses, model, passed_over } = analysis.outcome;
  const kind = (status) => {
    const label = `${formats.count(statuses[status])} ${words.statuses[status]}`;
    return button(label, () => openTexts(context, label, { status }, signal), { class: "link" });
  };
  const without = Object.keys(statuses).filter((status) => !["ok", "uncertain"].includes(status));
  const summary = h(
    "p",
    { id: "counts" },
    h("strong", null, words.withValue(counted(n_texts, words.texts), formats.count(n_scored))),
    statuses.uncertain > 0 && [`, ${words.amongThem} `, kind("uncertain"), ` (${words.uncertainCount})`],
    ". ",
    without.length > 0 && [`${words.withoutPosition}: `, without.map((status, at) => [at > 0 && ", ", kind(status)]), ". "],
    `${words.model}: ${model}.`,
    analysis.reading.sheet && analysis.preview?.sheets.length > 1 && ` ${words.onlySheet(analysis.reading.sheet)}`,
  );
  const waysOn = [
    statuses.not_political > 0 && action(words.placeThemAnyway, () => scoreAgain({ min_political: 0 }), { class: "small" }),
    statuses.other_language > 0 && model !== "multilingual" && action(words.useMultilingual, () => scoreAgain({ model: "multilingual" }), { class: "small" }),
  ];
  return h("div", { class: "tight" }, summary, passed_over.length > 0 && hint(words.passedOver(passed_over.join(", "))), h("div", { class: "row" }, waysOn));
}
