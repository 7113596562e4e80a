// Each site's positions, kept under a hash of the article's address.
const TRACKING = new RegExp(
  "^((utm|wt|at|pk|mtm|mc|hsa|ns|sara)[_.].*|(fb|g|d|ms|y|tt|tw)clid|[gw]braid|gad_source|srsltid|_ga|_gl|_hsenc|_hsmi" +
    "|igshid|mkt_tok|xtor|wtmc|wtrid|icid|cmpid|ocid|smid|gepc|ref|ref_src|referrer)(=|$)",
  "i",
);

function withoutTracking(address) {
  const url = new URL(address);
  url.hash = "";
  url.search = url.search.slice(1).split("&").filter((pair) => !TRACKING.test(pair)).join("&");
  return url.href;
}

async function hashed(text) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return new BigUint64Array(digest)[0].toString(36);
}

/** The positions of the site's articles that were checked, with this one. */
export async function addToSite({ site, address }, { position, language }, isPrivate) {
  // Only the multilingual model names the language. Its scale is another, so it has its own mean.
  const key = `site ${site}${language ? " multilingual" : ""}`;
  const seen = JSON.parse(localStorage.getItem(key) ?? "{}");
  if (position !== null) {
    seen[await hashed(withoutTracking(address))] = position;
    if (!isPrivate) localStorage.setItem(key, JSON.stringify(seen));
  }
  return Object.values(seen);
}

export function forgetSites() {
  for (const key of Object.keys(localStorage)) if (key.startsWith("site ")) localStorage.removeItem(key);
}
