import { button, fill, h, hint, openDialog } from "./dom.js";
import { counted, formats, words } from "./language.js";
import { action, problem, region } from "./loading.js";
import { pastedText } from "./pasted.js";
import { acceptDrops, picker } from "./picking.js";
import { go, link } from "./routes.js";
import { ask } from "./server.js";
import { upload } from "./uploads.js";

export function homePage(options, signal) {
  const pasted = pastedText(options, signal);
  return [
    h("div", { class: "tight" }, h("h1", { tabIndex: -1 }, words.title), h("p", { class: "lead" }, words.lead)),
    h("div", { class: "pair" }, newAnalysis(signal), pasted.form),
    pasted.result,
    storedAnalyses(options, signal),
  ];
}

/** That of the file, or of the folder. */
export function nameFor(files) {
  const [first, ...others] = new Set(files.map(([path]) => path.split("/")[0]));
  return others.length ? words.andOthers(first, formats.count(others.length)) : first;
}

function newAnalysis(signal) {
  const trouble = h("div");
  async function begin(files) {
    try {
      const { id } = await ask("analyses", { body: { name: nameFor(files) } });
      upload(id, files);
      go(link(id, "setup"));
    } catch (error) {
      fill(trouble, problem(error.message));
    }
  }
  acceptDrops(begin, signal);
  const pickers = [picker("file", words.chooseFiles, begin, { className: "main" }), picker("folder", words.chooseFolder, begin, { isFolder: true })];
  const drop = h("div", { class: "drop" }, h("p", null, words.drop), h("div", { class: "row" }, pickers), hint(words.formats));
  return h("section", { class: "card filling" }, h("h2", null, words.filesHeading), drop, trouble);
}

function storedAnalyses(options, signal) {
  const list = region(signal, { id: "analyses" });
  const heading = h("h2", { tabIndex: -1 }, words.stored);
  const load = () =>
    list.show(async (signal) => {
      const entries = await ask("analyses", { signal });
      const afterDeletion = () => load().then(() => heading.focus());
      return entries.length ? h("ul", { class: "list" }, entries.map((own) => entry(own, afterDeletion))) : h("p", null, words.noneStored);
    });
  load();
  return h("section", { class: "card" }, h("div", { class: "tight" }, heading, hint(words.storedIn(options.folder))), list.node);
}

function entry({ id, analysis, problem: reason }, onDeleted) {
  const name = analysis?.name ?? id;
  const title = analysis ? h("a", { href: link(id) }, name) : name;
  const about = analysis ? `${formats.moment(analysis.created)} · ${stateOf(analysis)}` : reason;
  const remove = button(words.delete, () => confirmDeletion(id, name, onDeleted), { class: "small", "aria-label": `${words.delete}: ${name}` });
  return h("li", { class: "row spread entry" }, h("div", null, h("p", null, title), hint(about)), remove);
}

function stateOf({ outcome, job }) {
  if (outcome) return `${counted(outcome.n_texts, words.texts)} · ${words.model} ${outcome.model}`;
  return words.states[job?.state ?? "new"];
}

export function confirmDeletion(id, name, onDeleted) {
  const remove = async () => {
    await ask(`analyses/${id}`, { method: "DELETE" });
    dialog.close();
    onDeleted();
  };
  const choices = h("div", { class: "row" }, button(words.keep, () => dialog.close()), action(words.deleteForGood, remove, { class: "danger" }));
  const dialog = openDialog(words.delete, "", h("h2", null, words.deleteQuestion(name)), h("p", null, words.deleteNote), choices);
}
