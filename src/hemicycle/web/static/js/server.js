import { field, h, openDialog } from "./dom.js";
import { language, words } from "./language.js";

export function headers() {
  const token = sessionStorage.getItem("token");
  return { "Accept-Language": language, ...(token && { Authorization: `Bearer ${token}` }) };
}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  return `api/${path}?${new URLSearchParams(given)}`;
}

export function failure(status, reply) {
  if (status === 401) askForToken();
  const known = { 0: words.unreachable, 401: words.tokenNeeded, 422: words.refused }[status];
  return new Error(known ?? reply?.detail ?? words.serverFailed);
}

async function send(path, { query, body, method = body ? "POST" : "GET", signal } = {}) {
  const request = { method, signal, headers: { ...headers(), "Content-Type": "application/json" }, body: body && JSON.stringify(body) };
  const response = await fetch(address(path, query), request).catch(() => {
    signal?.throwIfAborted();
    throw failure(0);
  });
  if (response.status === 413 && path === "explain") throw new Error(words.tooLarge);
  if (!response.ok) throw failure(response.status, await response.json().catch(() => null));
  return response;
}

export async function ask(path, options) {
  const response = await send(path, options);
  return response.status === 204 ? null : response.json();
}

/** A plain link could not bring the token, nor show what went wrong. */
export async function download(name, path, options) {
  const href = URL.createObjectURL(await (await send(path, options)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function askForToken() {
  if (document.getElementById("token")) return;
  const input = h("input", { id: "token", type: "password", autocomplete: "off", required: true, pattern: "[ -~]+" });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", input.value);
    location.reload();
  };
  const form = h("form", { class: "stack", onsubmit }, field(words.token, input, words.tokenNeeded), h("button", { class: "main" }, words.proceed));
  openDialog(words.token, "", form);
}
