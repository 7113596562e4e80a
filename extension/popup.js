// It runs only on a click.
import { readPage } from "./page.js";
import { addToSite, forgetSites } from "./sites.js";

const USUAL_PORT = "8000";
const $ = (id) => document.getElementById(id);
const say = (name, ...values) => chrome.i18n.getMessage(name, values);
const language = say("language");
const signed = (value) => value.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "exceptZero" });
const serve = () => `hemicycle serve${$("port").value === USUAL_PORT ? "" : ` --port ${$("port").value}`}`;

/** What the popup shows in place of a result. */
class Problem extends Error {
  constructor(name, more = {}) {
    super(name);
    this.view = { verdict: say(name), meaning: say(`${name}_help`), canRetry: true, ...more };
  }
}

function show({ verdict, meaning = "", command = "", mean = "", position = null, isUncertain = false, isWaiting = false, canRetry = false, needsSettings = false }) {
  for (const [id, text] of Object.entries({ verdict, meaning, command, mean })) $(id).textContent = text;
  $("command").hidden = !command;
  $("waiting").hidden = !isWaiting;
  $("retry").hidden = !canRetry;
  $("scale").hidden = position === null;
  $("needle").style.left = `${50 + 50 * position}%`;
  $("needle").classList.toggle("uncertain", isUncertain);
  $("settings").open ||= needsSettings;
}

async function openPage(tab) {
  const results = await chrome.scripting.executeScript({ target: { tabId: tab.id }, func: readPage }).catch(() => []);
  if (!results[0]?.result) throw new Problem("no_page", { canRetry: false });
  return results[0].result;
}

async function score(html) {
  if (!$("port").checkValidity() || !$("token").checkValidity()) throw new Problem("bad_settings", { needsSettings: true });
  const noServer = (error) => Promise.reject(error.name === "TimeoutError" ? new Problem("too_slow") : new Problem("no_server", { command: serve() }));
  const response = await fetch(`http://127.0.0.1:${Number($("port").value)}/api/page`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "Accept-Language": language, Authorization: `Bearer ${$("token").value}` },
    body: JSON.stringify({ html }),
    redirect: "error",
    signal: AbortSignal.timeout(120_000),
  }).catch(noServer);
  if (response.status === 401) throw new Problem("bad_token", { needsSettings: true });
  if (response.status === 403) throw new Problem("unpaired", { command: `${serve()} --extension ${location.origin}` });
  if (response.status === 413) throw new Problem("too_large", { canRetry: false });
  if (response.status >= 500) throw new Problem("failed");
  const reply = await response.json().catch(noServer);
  if (response.status === 400) throw new Problem("no_article", { meaning: reply.detail, canRetry: false });
  // Another program may listen on this port.
  if (!response.ok || reply?.position === undefined) throw new Problem("no_server", { command: serve() });
  return reply;
}

function inWords({ position, status, language: found }) {
  if (position === null) return { verdict: say(status), meaning: say(`${status}_help`) };
  if (status === "uncertain") return { verdict: say(status), meaning: say("uncertain_help", signed(position)), position, isUncertain: true };
  const meaning = `${say(found ? "scale_multilingual" : "scale_german", signed(position))} ${say("estimate")}`;
  return { verdict: say(position < 0 ? "leans_left" : "leans_right"), meaning, position };
}

function meanInWords(site, positions) {
  if (positions.length < 2) return "";
  const mean = positions.reduce((sum, own) => sum + own) / positions.length;
  return say("mean", site, signed(mean), positions.length.toLocaleString(language));
}

async function place() {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  const page = await openPage(tab);
  const result = await score(page.html);
  return { ...inWords(result), mean: meanInWords(page.site, await addToSite(page, result, tab.incognito)) };
}

let latest;
async function start() {
  show({ verdict: say("waiting"), isWaiting: true });
  const own = (latest = place().catch((error) => (error.view ?? new Problem("failed").view)));
  const view = await own;
  if (own === latest) show(view);
}

document.documentElement.lang = language;
for (const element of document.querySelectorAll("[data-message]")) element.textContent = say(element.dataset.message);
for (const [id, usual] of [["port", USUAL_PORT], ["token", ""]]) {
  $(id).value = localStorage.getItem(id) ?? usual;
  $(id).onchange = () => {
    localStorage.setItem(id, $(id).value);
    start();
  };
}
$("retry").onclick = start;
$("forget").onclick = () => {
  forgetSites();
  $("mean").textContent = say("forgotten");
};
start();
