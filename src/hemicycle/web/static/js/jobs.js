import { fill, h, hint } from "./dom.js";
import { formats, words } from "./language.js";
import { action, problem } from "./loading.js";
import { ask } from "./server.js";

const POLL_MILLISECONDS = 300;

export const isRunning = (analysis) => analysis.job?.state === "running";
const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));

/** `poll` gives a text and the share that is done, or nothing once the work is over. */
export function progressCard(title, note, { poll, cancel, onEnd }, signal) {
  const bar = h("progress", { "aria-label": title });
  const step = h("p", { class: "hint" });
  const trouble = h("div");

  async function follow() {
    while (!signal.aborted) {
      try {
        const now = await poll();
        if (signal.aborted) return;
        if (!now) return onEnd();
        fill(trouble);
        if (now.share === null) bar.removeAttribute("value");
        else bar.value = now.share;
        step.textContent = [now.text, now.share !== null && formats.share(now.share)].filter(Boolean).join(" · ");
      } catch (error) {
        if (trouble.textContent !== error.message) fill(trouble, problem(error.message));
      }
      await pause();
    }
  }

  follow();
  const heading = h("div", { class: "row spread" }, h("h2", null, h("span", { role: "status" }, title)), action(words.cancel, cancel, { id: "cancel" }));
  return h("section", { class: "card" }, heading, bar, step, trouble, hint(note));
}

export function jobCard({ id, job }, onEnd, signal) {
  async function poll() {
    const analysis = await ask(`analyses/${id}`, { signal });
    return isRunning(analysis) && { text: analysis.job.step ?? words.starting, share: analysis.job.share };
  }
  const cancel = () => ask(`analyses/${id}/job`, { method: "DELETE" });
  return progressCard(words.tasks[job.task], words.jobNote, { poll, cancel, onEnd }, signal);
}

/** Why the latest job of this kind gave no result. */
export function jobEnding({ job }, task) {
  if (job?.task !== task || ["running", "done"].includes(job.state)) return null;
  return job.state === "failed" ? problem(job.problem) : h("p", { class: "notice", role: "status" }, words.endings[job.state]);
}
