import { onChartSizeChange } from "./chart.js";
import { h, redraw } from "./dom.js";
import { homePage } from "./home.js";
import { language, switchLanguage, words } from "./language.js";
import { problem } from "./loading.js";
import { resultsPage } from "./results.js";
import { currentRoute } from "./routes.js";
import { ask } from "./server.js";
import { setupPage } from "./setup.js";
import { isUploading } from "./uploads.js";

const main = document.querySelector("main");
let shown = new AbortController();
let options = null;

async function pageFor({ id, page, query }, signal) {
  options ??= await ask("options", { signal });
  if (!id) return homePage(options, signal);
  const analysis = await ask(`analyses/${id}`, { signal });
  const hasResults = analysis.outcome && page !== "setup" && !isUploading(id);
  return hasResults ? resultsPage(analysis, page, query, options, signal) : setupPage(analysis, options, signal);
}

async function show(event) {
  shown.abort();
  const { signal } = (shown = new AbortController());
  document.documentElement.lang = language;
  Object.assign(document.getElementById("language"), { textContent: words.otherLanguage, lang: words.otherLanguageCode });
  document.getElementById("limits").textContent = words.limits;
  for (const dialog of document.querySelectorAll("dialog.side")) dialog.close();
  main.setAttribute("aria-busy", "true");
  const content = await pageFor(currentRoute(), signal).catch((error) => [
    h("h1", { tabIndex: -1 }, words.cannotShow),
    problem(error.message),
    h("a", { href: "#/" }, words.allAnalyses),
  ]);
  if (signal.aborted) return;
  redraw(main, h("div", { class: "stack" }, content));
  main.removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1").textContent} – hemicycle`;
  if (event && !main.contains(document.activeElement)) main.querySelector("h1").focus();
}

document.getElementById("language").onclick = () => {
  switchLanguage();
  show();
};
addEventListener("hashchange", show);
onChartSizeChange(() => document.querySelector(".chart") && show());
show();
