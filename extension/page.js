// Runs in the open page, so it can use nothing else of this file.
export function readPage() {
  const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  for (const node of copy.querySelectorAll("script, style, svg, img, source, iframe, input, textarea")) node.remove();
  const canonical = URL.parse(document.querySelector("link[rel=canonical]")?.href);
  // Some sites name their front page as every article's canonical address.
  const address = canonical && (canonical.pathname !== "/" || canonical.search) ? canonical.href : location.href;
  return { html: copy.outerHTML, site: location.hostname.replace(/^www\./, ""), address };
}
