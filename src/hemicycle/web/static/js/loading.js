import { fill, h } from "./dom.js";
import { words } from "./language.js";

export const problem = (message) => h("p", { class: "problem", role: "alert" }, message);

/**
 * A part of the page that shows the latest thing asked of it. What it showed goes at once, and an
 * earlier request is given up, so that neither can stand beside controls that it no longer suits.
 */
export function region(outer, properties) {
  const node = h("div", { class: "stack", ...properties });
  let running = new AbortController();

  function clear() {
    running.abort();
    node.removeAttribute("aria-busy");
    fill(node);
  }

  async function show(make, label = words.working) {
    const height = node.offsetHeight;
    clear();
    running = new AbortController();
    const signal = AbortSignal.any([outer, running.signal]);
    node.setAttribute("aria-busy", "true");
    node.style.minHeight = `${height}px`; // Or the page would jump.
    fill(node, h("p", { class: "working", role: "status" }, label));
    const content = await make(signal).catch((error) => problem(error.message));
    if (signal.aborted) return false;
    node.removeAttribute("aria-busy");
    node.style.minHeight = "";
    fill(node, content);
    return true;
  }

  return { node, show, clear };
}

/** A button that says when its work is under way, and why it failed. */
export function action(label, work, properties) {
  let failed = null;
  const node = h("button", { type: "button", ...properties }, label);
  node.onclick = async () => {
    if (node.getAttribute("aria-disabled")) return;
    failed?.remove();
    node.setAttribute("aria-disabled", "true");
    node.textContent = `${label} …`;
    try {
      await work();
    } catch (error) {
      if (error.name !== "AbortError") node.parentElement?.after((failed = problem(error.message)));
    }
    node.removeAttribute("aria-disabled");
    node.textContent = label;
  };
  return node;
}
