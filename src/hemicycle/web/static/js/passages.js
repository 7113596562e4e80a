import { button, h } from "./dom.js";
import { formats, words } from "./language.js";

const SENTENCES_AT_ONCE = 150;

export function passage({ sentence, pull, side, is_quoted }, poles) {
  const text = is_quoted ? [h("span", { class: "tag" }, words.quoted), " ", h("span", { class: "quoted" }, sentence)] : sentence;
  if (!side) return text;
  const direction = words.pullsTo(poles[side > 0 ? 1 : 0]);
  return h("mark", { class: side < 0 ? "left" : "right", title: `${direction} (${formats.signed(pull)})` }, text);
}

/** A whole text. A long one shows its marked sentences first, and the rest on request. */
export function markedText(sentences, poles, lang) {
  const paragraph = (own) => h("p", { class: "passages", lang }, own.map((one) => [passage(one, poles), " "]));
  if (sentences.length <= SENTENCES_AT_ONCE) return paragraph(sentences);
  const strongest = sentences.filter(({ side }) => side).sort((a, b) => Math.abs(b.pull) - Math.abs(a.pull)).slice(0, 10);
  let shown = 0;
  const more = button(words.showWholeText, () => {
    row.before(paragraph(sentences.slice(shown, (shown += SENTENCES_AT_ONCE))));
    more.textContent = words.showMore;
    row.hidden = shown >= sentences.length;
  });
  const row = h("div", { class: "row" }, more);
  return h("div", { class: "stack" }, strongest.map((one) => paragraph([one])), row);
}
