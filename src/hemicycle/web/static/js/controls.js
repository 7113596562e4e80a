// The menus of each view. `names` are those of the groups.
import { field, select } from "./dom.js";
import { words } from "./language.js";
import { dimensionLabel, groupChoices } from "./menus.js";

export function controlsOf(kind, { analysis, options }, chosen, names, change) {
  const { columns, dimensions } = analysis.outcome;
  const menu = (name, label, items, usual = items[0][0]) =>
    field(label, select(name, items, chosen[name] ?? usual, (value) => change({ [name]: value || undefined })));
  const groups = (first) => [["", first], ...names.map((name) => [name])];
  const periods = (...own) => own.map((name) => [name, words.periods[name]]);
  const labelled = dimensions.map((name) => [name, dimensionLabel(options, name)]);

  const onGroup = (by) => change({ by, reference: undefined, left: undefined, right: undefined });
  const by = (none) => field(words.roles.group, select("by", groupChoices(columns, none), chosen.by, onGroup));
  const dimension = dimensions.length > 1 && menu("dimension", words.dimension, labelled);
  const onCompared = (every) => change({ every: every || undefined, reference: undefined });

  return {
    groups: () => [by(), dimension],
    trend: () => [by(), menu("every", words.period, periods("day", "week", "month", "year"), "month"), dimension],
    compare: () => [
      by(),
      field(words.compared, select("every", [["", words.theGroups], ...periods("year", "month")], chosen.every ?? "", onCompared)),
      !chosen.every && menu("reference", words.reference, groups(words.largestGroup)),
      dimension,
    ],
    plane: () => dimensions.length > 1 && [by(), menu("x", words.across, labelled, dimensions[1]), menu("y", words.upwards, labelled, dimensions[2])],
    topics: () => [by(words.eachFile)],
    scale: () => [
      by(words.eachText),
      menu("method", words.method, Object.entries(words.scalingMethods).filter(([name]) => chosen.by || name !== "wordscores" || name === chosen.method)),
      chosen.by && [menu("left", words.leftAnchor, groups(words.none)), menu("right", words.rightAnchor, groups(words.none))],
    ],
  }[kind]();
}
