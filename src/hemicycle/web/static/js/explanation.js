// One text's result: what it means, its chart, and the passages that count.
import { chart } from "./chart.js";
import { h, hint } from "./dom.js";
import { formats, language, words } from "./language.js";
import { markedText } from "./passages.js";

export function explanation(found, options, { further = found, waysOn, files }) {
  const { poles } = options.dimensions.position[language];
  const meaning = h("div", { class: "reading stack" }, h("p", { id: "verdict" }, found.reading), voices(found.result));
  return [
    h("div", { class: found.svg ? "stack beside" : "stack" }, found.svg && chart(found.svg, files), meaning),
    waysOn && h("div", { class: "row" }, waysOn),
    found.sentences && [
      h("div", { class: "tight" }, h("h3", null, words.passages), hint(words.passagesHint(...poles))),
      h("div", { id: "sentences" }, markedText(found.sentences, poles, found.language)),
    ],
    further.sentences && furtherDimensions(further, options, further.model !== found.model),
  ];
}

function voices({ quoted_share, own_position, quoted_position }) {
  const [own, quoted] = [own_position, quoted_position].map((value) => (value === null ? "–" : formats.signed(value)));
  return quoted_share > 0 && h("p", { id: "voices" }, words.voices(formats.share(quoted_share), own, quoted));
}

function furtherDimensions({ result, dimensions, language: lang }, options, isOtherModel) {
  const blocks = Object.keys(options.dimensions).filter((name) => name !== "position" && name in result).map((name) => {
    const { label, poles } = options.dimensions[name][language];
    if (!dimensions[name]) return h("li", { class: "hint" }, `${label}: ${words.silent}`);
    const point = h("span", { class: "point" });
    point.style.left = `${50 + 48 * result[name]}%`;
    const scale = h("span", { class: "poles" }, h("span", null, poles[0]), h("span", { class: "track" }, point), h("span", null, poles[1]));
    const summary = h("summary", null, `${label}: ${formats.signed(result[name])}`, scale);
    return h("li", null, h("details", null, summary, markedText(dimensions[name], poles, lang)));
  });
  const note = [isOtherModel && words.furtherModel, words.furtherHint].filter(Boolean).join(" ");
  return blocks.length > 0 && [h("div", { class: "tight" }, h("h3", null, words.further), hint(note)), h("ul", { class: "list", id: "dimensions" }, blocks)];
}
