// The address holds all that decides what is shown, so a reload or a bookmark shows it again.

export function currentRoute() {
  const [path, query] = location.hash.slice(2).split("?");
  const [id, page] = path.split("/");
  return { id: /^[0-9a-f]+$/.test(id) ? id : null, page, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(id, page = "", query = {}) {
  const given = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined)));
  return `#/${id}/${page}${given && `?${given}`}`;
}

export const refresh = () => dispatchEvent(new HashChangeEvent("hashchange"));

export function go(target) {
  if (location.hash === target) refresh();
  else location.hash = target;
}
