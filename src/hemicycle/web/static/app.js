// Whatever comes from the user or the server is set as text, never as markup.
import { WORDS } from "./words.js";

const MAX_FILE_BYTES = 50e6;
const MARKED_SHARE = 0.4; // Of the strongest sentence's pull.

const $ = (id) => document.getElementById(id);
let language = navigator.language.startsWith("de") ? "de" : "en";
let file = null;
let scored = null;
let dimensions = null; // Those that the server has, with their wording.

const words = () => WORDS[language];
const number = (value, options) => value.toLocaleString(language, options);
const signed = (value) => number(value, { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "exceptZero" });
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function translate() {
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-words]")) node.textContent = words()[node.dataset.words];
}

async function send(path, body) {
  const headers = { "Content-Type": body instanceof File ? "application/octet-stream" : "application/json" };
  if ($("token").value) headers.Authorization = `Bearer ${$("token").value}`;
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body }).catch(() => {
    throw new Error(words().unreachable);
  });
  if (response.ok) return response;
  if (response.status === 401) $("token-row").hidden = false;
  const known = { 401: words().token, 413: words().tooLarge }[response.status];
  throw new Error(known ?? (await response.json()).detail);
}

async function reporting(status, work) {
  status.textContent = words().working;
  try {
    await work();
  } catch (error) {
    status.textContent = error.message;
  }
}

async function hasFurtherDimensions() {
  dimensions ??= await (await send("api/dimensions")).json();
  return Object.keys(dimensions).length > 1;
}

function passages(sentences) {
  const strongest = sentences.reduce((most, { pull }) => Math.max(most, Math.abs(pull)), 0);
  const marked = ({ sentence, pull }) =>
    Math.abs(pull) > MARKED_SHARE * strongest
      ? element("mark", { textContent: sentence, className: pull < 0 ? "left" : "right", title: signed(pull) })
      : sentence;
  return sentences.flatMap((own) => [marked(own), " "]);
}

function draw(track, position, low = null, high = null) {
  const add = (className, style) => Object.assign(track.appendChild(element("span", { className })).style, style);
  if (low !== null) add("range", { left: `${50 + 48 * low}%`, width: `${48 * (high - low)}%` });
  if (position !== null) add("point", { left: `${50 + 48 * position}%` });
  return track;
}

function dimensionBlock(name, value, sentences, lang) {
  const { label, poles } = dimensions[name][language];
  if (!sentences) return element("div", { textContent: `${label}: ${words().silent}` });
  const [below, above] = poles.map((textContent) => element("span", { textContent }));
  const scale = element("span", { className: "poles" });
  scale.append(below, draw(element("span", { className: "track" }), value), above);
  const block = element("details");
  block.appendChild(element("summary")).append(`${label}: ${signed(value)}`, scale);
  block.appendChild(element("p", { lang })).append(...passages(sentences));
  return block;
}

// A German text keeps the position and the half circle of the German model.
async function explain() {
  $("explanation").hidden = $("further").hidden = true;
  const ask = async (asked) => (await send("api/explain", JSON.stringify({ text: $("text").value, language, dimensions: asked }))).json();
  const [own, all] = await Promise.all([ask(null), hasFurtherDimensions().then((has) => has && ask("all"))]);
  showPosition(own.result.status === "other_language" && all ? all : own);
  if (!all.dimensions) return;
  const blocks = Object.keys(dimensions).slice(1);
  $("dimensions").replaceChildren(...blocks.map((name) => dimensionBlock(name, all.result[name], all.dimensions[name], all.result.language)));
  $("further").hidden = false;
}

function showPosition({ result, parties, sentences, svg }) {
  const place = result.position === null ? "–" : signed(result.position);
  const caveat = result.status === "ok" ? "" : ` (${words()[result.status]})`;
  const voice = (name) => `${words()[name]}: ${result[name] === null ? "–" : signed(result[name])}`;
  const voices = result.quoted_share >= 0.1 ? `. ${voice("own_position")}. ${voice("quoted_position")}.` : "";
  $("verdict").textContent = `${words().position}: ${place}${caveat}${voices}`;
  if (!sentences) return;
  $("half-circle").hidden = !svg;
  if (svg) {
    $("half-circle").src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
    $("half-circle").alt = Object.entries(parties)
      .map(([key, name]) => `${name} ${number(result[key], { maximumFractionDigits: 2 })}`)
      .join(", ");
  }
  $("sentences").lang = result.language ?? "de";
  $("sentences").replaceChildren(...passages(sentences));
  $("explanation").hidden = false;
}

const suffix = () => file.name.toLowerCase().match(/(\.(tar|csv|jsonl))?\.\w+$/)?.[0] ?? ".txt";

async function choose(chosen) {
  file = chosen;
  scored = null;
  $("file-form").hidden = $("results").hidden = true;
  if (file.size > MAX_FILE_BYTES) throw new Error(words().tooLarge);
  const found = await (await send(`api/columns?suffix=${suffix()}`, file)).json();
  $("all-row").hidden = !(await hasFurtherDimensions());
  if (file !== chosen) return;
  $("text-column").replaceChildren(...found.columns.map((name) => new Option(name, name)));
  $("text-column").value = found.text_column;
  $("file-status").textContent = `${file.name}: ${number(found.rows)} ${words().rows}`;
  $("file-form").hidden = false;
}

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const [first, ...others] = read.value.split("\n");
    pending += first;
    for (const next of others) {
      yield JSON.parse(pending);
      pending = next;
    }
  }
}

async function scoreFile() {
  const output = $("format").value;
  const query = new URLSearchParams({ suffix: suffix(), text_column: $("text-column").value, output });
  if ($("all").checked) query.set("dimensions", "all");
  scored = null;
  for await (const line of jsonLines(await send(`api/file?${query}`, file))) {
    if (line.detail) throw new Error(line.detail);
    if (line.file) scored = line;
    else Object.assign($("progress"), { max: line.total || 1, value: line.done });
  }
  if (!scored) throw new Error(words().unreachable);
  const text = atob(scored.file);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  URL.revokeObjectURL($("download").href);
  Object.assign($("download"), { href: URL.createObjectURL(new Blob([bytes])), download: `scores.${output}` });
  $("by").replaceChildren(...scored.groups.map(({ column }, at) => new Option(column, at)), new Option("–", -1));
  showGroups();
  $("results").hidden = false;
}

function showGroups() {
  $("file-status").textContent = Object.entries(scored.statuses)
    .map(([status, count]) => `${number(count)} ${words()[status]}`)
    .join(", ");
  const name = scored.dimensions.includes($("dimension").value) ? $("dimension").value : "position";
  $("dimension").replaceChildren(...scored.dimensions.map((own) => new Option(dimensions[own][language].label, own)));
  $("dimension").value = name;
  $("dimension-row").hidden = scored.dimensions.length < 2;
  $("axis").textContent = dimensions[name][language].poles.join(" – ");
  const rows = scored.groups[$("by").value]?.rows ?? scored.overall;
  $("groups").replaceChildren(...(name === "position" ? rows : onDimension(rows, name)).map(groupRow));
}

const onDimension = (rows, name) =>
  rows
    .map((row) => ({ ...row, n_scored: row[`${name}_n`], position: row[name], low: row[`${name}_low`], high: row[`${name}_high`] }))
    .sort((a, b) => (a.position ?? 2) - (b.position ?? 2));

function groupRow({ group = words().all, n, n_scored, position, low, high }) {
  const interval = low === null ? "" : ` (${signed(low)} … ${signed(high)})`;
  const texts = [group ?? words().none, `${number(n_scored)}/${number(n)}`, position === null ? "–" : signed(position) + interval, ""];
  const row = element("tr");
  row.append(...texts.map((textContent) => element("td", { textContent })));
  draw(row.lastChild, position, low, high);
  return row;
}

$("language").onclick = () => {
  language = language === "de" ? "en" : "de";
  translate();
  if (scored) showGroups();
  if ($("verdict").textContent) reporting($("verdict"), explain);
};
$("article-form").onsubmit = (event) => {
  event.preventDefault();
  reporting($("verdict"), explain);
};
$("file").onchange = ({ target }) => target.files[0] && reporting($("file-status"), () => choose(target.files[0]));
$("file-form").onsubmit = async (event) => {
  event.preventDefault();
  $("progress").removeAttribute("value");
  $("results").hidden = $("start").disabled = $("file").disabled = true;
  $("progress").hidden = false;
  await reporting($("file-status"), scoreFile);
  $("progress").hidden = true;
  $("start").disabled = $("file").disabled = false;
  $(scored ? "download" : "start").focus();
};
$("by").onchange = $("dimension").onchange = showGroups;
$("drop").ondragover = (event) => {
  event.preventDefault();
  $("drop").classList.add("over");
};
$("drop").ondragleave = () => $("drop").classList.remove("over");
$("drop").ondrop = (event) => {
  event.preventDefault();
  $("drop").classList.remove("over");
  if ($("file").disabled) return;
  $("file").files = event.dataTransfer.files;
  $("file").dispatchEvent(new Event("change"));
};
translate();
