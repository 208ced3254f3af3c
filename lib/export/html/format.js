// Puts values, shares and places into the words that `gpucct report` uses.

const UNITS = {
  bytes: { step: 1024, names: ["B", "KiB", "MiB", "GiB", "TiB", "PiB"] },
  ns: { step: 1000, names: ["ns", "µs", "ms", "s"] },
};
const MAX_LABEL = 300;

const formatCount = new Intl.NumberFormat("en-US").format;

/** @type {(value: number, unit: string) => string} */
function formatValue(value, unit) {
  if (unit === "count") return formatCount(value);
  const { step, names } = UNITS[unit];
  let size = Math.abs(value);
  let index = 0;
  for (; size >= 999.5 && index + 1 < names.length; index++) size /= step;
  const decimals = index === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${value < 0 ? "-" : ""}${size.toFixed(decimals)} ${names[index]}`;
}

/** Empty for no part. @type {(part: number, whole: number) => string} */
function formatPart(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return !(percent > 0) ? "" : percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** Empty where a share means nothing. @type {(value: number, metric: About) => string} */
const formatShare = (value, metric) => (metric.combine === "sum" ? formatPart(value, metric.total) : "");

/** A rounded value, with the exact one at hand. @type {(value: number, unit: string) => HTMLElement} */
function valueElement(value, unit) {
  if (!value) return make("data", { value: 0 });
  const title = unit === "count" ? undefined : `${formatCount(value)} ${unit}`;
  return make("data", { value, title }, formatValue(value, unit));
}

/** @type {(count: number, one: string, many: string) => string} */
const counted = (count, one, many) => `${formatCount(count)} ${count === 1 ? one : many}`;

/** Laying out a name of a megabyte in every row would stall the page. @type {(text: string) => string} */
const label = (text) => (text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL)}…` : text);

/** @type {(path: string) => string} */
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

