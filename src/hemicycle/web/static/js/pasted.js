// One text that the user pastes. It is kept while the page is open, and never on the server.
import { button, field, h } from "./dom.js";
import { chartSize } from "./chart.js";
import { explanation } from "./explanation.js";
import { words } from "./language.js";
import { region } from "./loading.js";
import { modelMenu } from "./menus.js";
import { ask } from "./server.js";

const state = { text: "", model: null, min_political: undefined, isPlaced: false };

export function pastedText(options, outer) {
  const result = region(outer, { id: "explanation" });

  async function place(changes, takesFocus = true) {
    Object.assign(state, changes, { isPlaced: true });
    const isShown = await result.show((signal) => explained(options, signal, waysOn));
    if (isShown && takesFocus) result.node.querySelector("h2")?.focus();
  }

  function waysOn({ status }) {
    if (status === "not_political") return button(words.placeAnyway, () => place({ min_political: 0 }), { class: "main" });
    const useMultilingual = () => place({ model: (form.querySelector("#model").value = "multilingual") });
    return status === "other_language" && state.model !== "multilingual" && button(words.useMultilingual, useMultilingual, { class: "main" });
  }

  const oninput = () => {
    Object.assign(state, { text: text.value, min_political: undefined, isPlaced: false });
    result.clear();
  };
  const text = h("textarea", { id: "text", rows: 6, required: true, spellcheck: false, value: state.text, oninput });
  const model = modelMenu(options, state.model, (name) => (state.isPlaced ? place({ model: name }, false) : (state.model = name)));
  model.style.flexGrow = 1;
  const onsubmit = (event) => {
    event.preventDefault();
    place({});
  };
  const controls = h("div", { class: "row bottom" }, model, h("button", { id: "place", class: "main" }, words.place));
  const form = h("form", { class: "card", onsubmit }, h("h2", null, words.textHeading), field(words.paste, text), controls);
  if (state.isPlaced) place({}, false);
  return { form, result: result.node };
}

/** A German text keeps the position and the half circle of the German model. */
async function explained(options, signal, waysOn) {
  const model = state.model ?? options.default_model;
  const asked = { text: state.text, model, min_political: state.min_political, size: chartSize() };
  const request = { ...asked, dimensions: options.multilingual_models.includes(model) ? "all" : null };
  const [own, all] = await Promise.all([ask("explain", { body: request, signal }), !model && ask("explain", { body: { ...asked, dimensions: "all" }, signal })]);
  const [found, body] = all && (own.result.status === "other_language" || own.model === all.model) ? [all, { ...asked, dimensions: "all" }] : [own, request];
  const parts = explanation(found, options, { further: all || found, waysOn: waysOn(found.result), files: { name: words.textFileName, path: "explain/chart", body } });
  return h("section", { class: "card" }, h("h2", { tabIndex: -1 }, words.resultHeading), parts);
}
