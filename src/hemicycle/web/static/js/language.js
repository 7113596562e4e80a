import de from "./words/de.js";
import en from "./words/en.js";

const WORDS = { de, en };

export let language = [localStorage.getItem("language"), ...navigator.languages.map((tag) => tag.slice(0, 2)), "en"].find((code) => code in WORDS);
export let words = WORDS[language];

export function switchLanguage() {
  language = language === "de" ? "en" : "de";
  words = WORDS[language];
  localStorage.setItem("language", language);
}

const format = (value, options) => value.toLocaleString(language, options);
const TWO_DECIMALS = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
const dated = (value, options) => new Date(value).toLocaleString(language === "de" ? "de" : "en-GB", options);

export const formats = {
  text: String,
  count: (value) => format(value),
  signed: (value) => format(value, { ...TWO_DECIMALS, signDisplay: "exceptZero" }),
  share: (value) => format(value, { style: "percent" }),
  day: (value) => dated(value, { dateStyle: "medium", timeZone: "UTC" }),
  week: (value) => formats.day(value),
  month: (value) => dated(value, { month: "short", year: "numeric", timeZone: "UTC" }),
  year: (value) => value.slice(0, 4),
  moment: (value) => dated(value, { dateStyle: "medium", timeStyle: "short" }),
};

/** Such as "1 Text" and "1.200 Texte". */
export const counted = (count, [one, many]) => `${formats.count(count)} ${count === 1 ? one : many}`;
