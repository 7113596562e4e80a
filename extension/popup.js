// It runs only on a click, and keeps each article's position under a hash of its address.
const WORDS = {
  en: {
    left: "left", right: "right", settings: "Settings", forget: "Forget all sites",
    mean: (site, mean, count) => `${site}: mean ${mean} over ${count} ${count === 1 ? "article" : "articles"} that you checked`,
    noPage: "This page cannot be read.",
    noServer: "Start the server: hemicycle serve",
    uncertain: "uncertain", not_political: "Not political", other_language: "The model does not read this language", empty: "No article found",
  },
  de: {
    left: "links", right: "rechts", settings: "Einstellungen", forget: "Alle Seiten vergessen",
    mean: (site, mean, count) => `${site}: im Mittel ${mean} bei ${count} geprüften ${count === 1 ? "Artikel" : "Artikeln"}`,
    noPage: "Diese Seite ist nicht lesbar.",
    noServer: "Starten Sie den Server: hemicycle serve",
    uncertain: "unsicher", not_political: "Nicht politisch", other_language: "Das Modell liest diese Sprache nicht", empty: "Kein Artikel gefunden",
  },
};
const language = navigator.language.startsWith("de") ? "de" : "en";
const words = WORDS[language];
const $ = (id) => document.getElementById(id);
const signed = (value) => value.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "exceptZero" });
const failing = (message) => () => Promise.reject(new Error(message));

// Runs in the page.
function readPage() {
  const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  for (const node of copy.querySelectorAll("script, style, svg, img, source, iframe, input, textarea")) node.remove();
  const address = document.querySelector("link[rel=canonical]")?.href ?? location.href.split("#")[0];
  return { html: copy.outerHTML, site: location.hostname.replace(/^www\./, ""), address };
}

async function hashed(text) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return new BigUint64Array(digest)[0].toString(36);
}

async function place() {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  const [{ result: page }] = await chrome.scripting.executeScript({ target: { tabId: tab.id }, func: readPage }).catch(failing(words.noPage));
  if (!page) throw new Error(words.noPage);
  const response = await fetch(`http://127.0.0.1:${Number($("port").value)}/api/page`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${$("token").value}` },
    body: JSON.stringify({ html: page.html }),
    redirect: "error",
  }).catch(failing(words.noServer));
  const { position, status, detail, language: found } = await response.json().catch(failing(words.noServer));
  if (!response.ok) throw new Error(detail);

  // Only the multilingual model names the language. Its scale is another, so it has its own mean.
  const key = `site ${page.site}${found ? " multilingual" : ""}`;
  const seen = JSON.parse(localStorage.getItem(key) ?? "{}");
  if (position !== null) {
    seen[await hashed(page.address)] = position;
    if (!tab.incognito) localStorage.setItem(key, JSON.stringify(seen));
    Object.assign($("needle"), { hidden: false }).style.left = `${50 + 50 * position}%`;
  }
  const positions = Object.values(seen);
  const mean = positions.reduce((sum, own) => sum + own, 0) / positions.length;
  $("mean").textContent = positions.length ? words.mean(page.site, signed(mean), positions.length) : "";
  const caveat = status === "ok" ? "" : ` (${words[status]})`;
  $("position").textContent = position === null ? words[status] : `Position ${signed(position)}${caveat}`;
}

const start = () => place().catch((error) => ($("position").textContent = error.message));

document.documentElement.lang = language;
for (const id of ["left", "right", "settings", "forget"]) $(id).textContent = words[id];
for (const [id, usual] of [["port", "8000"], ["token", ""]]) {
  $(id).value = localStorage.getItem(id) ?? usual;
  $(id).onchange = () => {
    localStorage.setItem(id, $(id).value);
    start();
  };
}
$("forget").onclick = () => {
  for (const key of Object.keys(localStorage)) if (key.startsWith("site ")) localStorage.removeItem(key);
  $("mean").textContent = "";
};
start();
