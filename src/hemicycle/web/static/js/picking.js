// Files that the user chooses or drops, each as a pair of its path and the file.
import { button, h } from "./dom.js";

let onDrop = null;

export function picker(id, label, onFiles, { isFolder = false, className } = {}) {
  const input = h("input", { id, type: "file", multiple: true, webkitdirectory: isFolder, hidden: true });
  input.onchange = () => {
    const files = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
    input.value = ""; // Or choosing the same file again would be no change.
    if (files.length) onFiles(files);
  };
  return [input, button(label, () => input.click(), { id: `${id}-button`, class: className })];
}

/** Anywhere on the page, for as long as it is shown. */
export function acceptDrops(onFiles, signal) {
  onDrop = onFiles;
  signal.addEventListener("abort", () => (onDrop = null));
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject))]];
  const reader = entry.createReader();
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const entries = [];
  for (let some = await next(); some.length; some = await next()) entries.push(...some);
  return (await Promise.all(entries.map(filesIn))).flat();
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = onDrop ? "copy" : "none";
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", async (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
  });
  const files = (await Promise.all(found)).flat();
  if (files.length) onDrop?.(files);
});
