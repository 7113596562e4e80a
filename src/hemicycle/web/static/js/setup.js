// From the upload to the start of the run: the files, a preview, and what each column is for.
import { button, field, fill, h, hint, redraw, select } from "./dom.js";
import { confirmDeletion, nameFor } from "./home.js";
import { isRunning, jobCard, jobEnding, progressCard } from "./jobs.js";
import { counted, formats, words } from "./language.js";
import { action, problem, region } from "./loading.js";
import { columnLabel, groupChoices, modelMenu } from "./menus.js";
import { acceptDrops, picker } from "./picking.js";
import { fileProblems, previewTable } from "./preview.js";
import { go, link, refresh } from "./routes.js";
import { ask } from "./server.js";
import { changedSinceUpload, isUploading, upload, uploadOf } from "./uploads.js";

const ENCODINGS = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "cp850", "mac-roman"];
const FILES_LISTED = 5;

export function setupPage(analysis, options, signal) {
  const { id, name, outcome } = analysis;
  const back = outcome ? h("a", { href: link(id) }, `← ${words.toResults}`) : h("a", { href: "#/" }, `← ${words.allAnalyses}`);
  const remove = button(words.delete, () => confirmDeletion(id, name, () => go("#/")));
  const heading = h("div", { class: "tight" }, h("p", null, back), h("div", { class: "row spread" }, h("h1", { tabIndex: -1 }, name), remove));
  if (isUploading(id)) return [heading, uploadCard(uploadOf(id), signal)];
  if (isRunning(analysis)) return [heading, jobCard(analysis, refresh, signal)];
  return [heading, jobEnding(analysis, "score"), outcome && h("p", { class: "notice" }, words.changesDiscard), settings(analysis, options, signal)];
}

function uploadCard(state, signal) {
  const poll = () => state.isRunning && { text: words.copied(formats.count(state.nCopied), formats.count(state.total)), share: state.sentBytes / (state.bytes || 1) };
  return progressCard(words.copying, words.copyingNote, { poll, cancel: state.cancel, onEnd: refresh }, signal);
}

function settings(analysis, options, signal) {
  const path = `analyses/${analysis.id}`;
  const [files, readingMenus, rest, trouble] = ["stack", "fields", "stack", "stack"].map((name) => h("div", { class: name }));
  const table = region(signal, { id: "preview" });
  const scoring = { ...analysis.scoring };
  let saved = Promise.resolve();

  /** One after the other, so that the last choice is the one that is kept. */
  function save(part, body) {
    saved = saved.then(() => ask(`${path}/${part}`, { method: "PUT", body })).catch((error) => fill(trouble, problem(error.message)));
  }

  function drawTable() {
    return analysis.preview.problem ? problem(analysis.preview.problem) : previewTable(analysis);
  }

  function draw() {
    redraw(files, fileList(analysis, signal));
    redraw(readingMenus, analysis.preview?.n_files > 0 && readingFields(analysis, read));
    fill(rest, analysis.preview && !analysis.preview.problem && [roleCard(), runCard()]);
  }

  function read(changes) {
    analysis.reading = { ...analysis.reading, ...changes };
    fill(rest);
    table.show(async (signal) => {
      await saved;
      analysis = await ask(`${path}/preview`, { body: analysis.reading, signal });
      draw();
      return drawTable();
    }, words.readingFiles);
  }

  function roleCard() {
    const onchange = (role) => (value) => {
      analysis.roles[role] = value || null;
      save("roles", { ...analysis.roles });
      fill(table.node, drawTable());
    };
    const { columns } = analysis.outcome ?? analysis.preview;
    const others = [["", words.none], ...columns.filter(({ kind }) => kind !== "text").map(({ name }) => [name, columnLabel(name)])];
    const orders = ["", "dmy", "mdy"].map((order) => [order, words.dateOrders[order]]);
    const menus = { group: groupChoices(columns), date: others, author: others, date_order: orders };
    const fields = Object.entries(menus).map(([role, items]) => field(words.roles[role], select(role, items, analysis.roles[role] ?? "", onchange(role)), words.roleHints[role]));
    return h("section", { class: "card" }, h("h2", null, words.columnsHeading), h("div", { class: "fields" }, fields));
  }

  function runCard() {
    const set = (name, convert = (value) => value) => (value) => (scoring[name] = convert(value));
    const label = (id) => {
      const onchange = ({ target }) => {
        analysis[id] = target.value.trim() || (id === "name" ? analysis.name : null);
        save("labels", { name: analysis.name, credit: analysis.credit });
      };
      return field(words.labels[id], h("input", { id, value: analysis[id] ?? "", maxLength: 300, onchange }));
    };
    const threshold = [[String(options.min_political), words.leaveOut], ["0", words.placeThemToo]];
    const fields = [
      modelMenu(options, scoring.model, set("model")),
      field(words.quotes, select("quotes", Object.entries(words.quoteChoices), scoring.quotes, set("quotes"))),
      field(words.notPolitical, select("political", threshold, String(scoring.min_political), set("min_political", Number))),
    ];
    const labels = h("div", { class: "fields" }, label("name"), label("credit"));
    const start = action(analysis.outcome ? words.runAgain : words.run, run, { id: "start", class: "main" });
    return h("section", { class: "card" }, h("h2", null, words.runHeading), h("div", { class: "fields" }, fields), hint(words.modelHint), labels, trouble, h("div", { class: "row" }, start));
  }

  async function run() {
    const changed = await changedSinceUpload(analysis.id);
    if (changed.length) return fill(trouble, h("p", { class: "notice", role: "alert" }, words.changedSince(changed.slice(0, FILES_LISTED).join(", "))));
    await saved;
    await ask(`${path}/scoring`, { body: scoring });
    go(link(analysis.id));
  }

  draw();
  if (analysis.preview) fill(table.node, drawTable());
  else read({});
  return [h("section", { class: "card" }, files, readingMenus, table.node), rest];
}

function fileList(analysis, signal) {
  const { id, preview } = analysis;
  const trouble = h("div");
  function add(files) {
    upload(id, files);
    go(link(id, "setup"));
  }
  async function replace(files) {
    try {
      await ask(`analyses/${id}/files`, { method: "DELETE" });
      if (preview?.files[0]?.split("/")[0] === analysis.name) await ask(`analyses/${id}/labels`, { method: "PUT", body: { name: nameFor(files), credit: analysis.credit } });
      add(files);
    } catch (error) {
      fill(trouble, problem(error.message));
    }
  }
  acceptDrops(add, signal);
  const pickers = [picker("file", words.replaceFiles, replace, { className: "small" }), picker("more", words.addFiles, add, { className: "small" })];
  const names = preview?.files.slice(0, FILES_LISTED).join(", ");
  const more = preview?.n_files - FILES_LISTED;
  const sizes = preview && [counted(preview.n_files, words.files), preview.n_rows !== null && counted(preview.n_rows, words.texts)].filter(Boolean);
  const state = uploadOf(id);
  const failed = state?.failed.map(({ file, reason }) => ({ file, reason: reason ?? words.changedWhileCopying }));
  return [
    h("div", { class: "row spread" }, h("h2", null, words.previewHeading), h("div", { class: "row" }, pickers)),
    preview && h("div", { id: "file-status" }, h("p", null, sizes.join(", ")), hint(more > 0 ? words.andOthers(names, formats.count(more)) : names)),
    trouble,
    state?.nCopied < state?.total && fileProblems(words.copied(formats.count(state.nCopied), formats.count(state.total)), failed),
    preview?.unreadable.length > 0 && fileProblems(words.unreadableFiles, preview.unreadable),
    preview?.passed_over.length > 0 && hint(words.passedOver(preview.passed_over.join(", "))),
  ];
}

function readingFields({ preview, reading }, read) {
  const menu = (name, items, hint, reset) => {
    const onchange = (value) => read({ ...reset, [name]: value || null });
    return field(words.reading[name], select(name, items, reading[name] ?? "", onchange), hint);
  };
  const automatic = ["", words.automatic];
  const found = !reading.text_column && preview.columns.find(({ kind }) => kind === "text")?.name;
  const names = new Set([...preview.columns.map(({ name }) => name), reading.text_column].filter((name) => name && name !== found && (name !== "file" || preview.n_files === 1)));
  const sheets = [...(reading.sheet ? [] : [automatic]), ...preview.sheets.map((name) => [name])];
  return [
    preview.sheets.length > 1 && menu("sheet", sheets, words.oneSheet, { text_column: null }),
    menu("text_column", [found ? ["", columnLabel(found)] : automatic, ...[...names].map((name) => [name, columnLabel(name)])]),
    menu("encoding", [automatic, ...ENCODINGS.map((name) => [name, `${words.encodings[name]} (${name})`])], words.encodingHint),
  ];
}
