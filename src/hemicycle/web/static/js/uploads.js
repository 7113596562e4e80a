// Files are copied to the server as soon as they are chosen. That goes on while other pages are shown.
import { address, failure, headers } from "./server.js";

const AT_ONCE = 4;
const MOST_CHECKED = 200;

const uploads = new Map();

export const uploadOf = (id) => uploads.get(id);
export const isUploading = (id) => uploads.get(id)?.isRunning;

/** A browser refuses to read a file that was saved or moved after it was chosen. */
const isReadable = (file) => file.slice(0, 1).arrayBuffer().then(() => true, () => false);

export async function changedSinceUpload(id) {
  const files = uploads.get(id)?.copied.splice(0).slice(0, MOST_CHECKED) ?? [];
  const readable = await Promise.all(files.map(([, file]) => isReadable(file)));
  return files.filter((_, at) => !readable[at]).map(([name]) => name);
}

/** Not with fetch, which tells no progress. */
function put(id, name, file, signal, onSent) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    const abort = () => request.abort();
    request.open("PUT", address("files", { analysis: id, name }));
    for (const header of Object.entries(headers())) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded }) => onSent(loaded);
    request.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (request.status === 204) resolve();
      else reject(failure(request.status, request.response));
    };
    signal.addEventListener("abort", abort);
    request.send(file);
  });
}

/** Two files of one name, as from a search, must not replace each other. */
function withDistinctNames(files) {
  const seen = new Map();
  return files.map(([name, file]) => {
    const count = (seen.get(name.toLowerCase()) ?? 0) + 1;
    seen.set(name.toLowerCase(), count);
    return [count > 1 ? `${count}/${name}` : name, file];
  });
}

export function upload(id, files) {
  const cancel = new AbortController();
  const waiting = withDistinctNames(files).values();
  const state = {
    isRunning: true,
    total: files.length,
    bytes: files.reduce((sum, [, file]) => sum + file.size, 0),
    sentBytes: 0,
    copied: [],
    nCopied: 0,
    failed: [],
    cancel: () => cancel.abort(),
  };

  async function sendWaiting() {
    for (const [name, file] of waiting) {
      if (cancel.signal.aborted) return;
      let before = 0;
      const onSent = (sent) => {
        state.sentBytes += sent - before;
        before = sent;
      };
      try {
        await put(id, name, file, cancel.signal, onSent);
        state.copied.push([name, file]);
        state.nCopied += 1;
      } catch (error) {
        if (!cancel.signal.aborted) state.failed.push({ file: name, reason: (await isReadable(file)) ? error.message : null });
      }
    }
  }

  state.done = Promise.all(Array.from({ length: AT_ONCE }, sendWaiting)).then(() => (state.isRunning = false));
  uploads.set(id, state);
}

addEventListener("beforeunload", (event) => {
  if ([...uploads.keys()].some(isUploading)) event.preventDefault();
});
