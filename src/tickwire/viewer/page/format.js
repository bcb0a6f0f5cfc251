const PREFIXES = [
  [1e9, "G"],
  [1e6, "M"],
  [1e3, "k"],
  [1, ""],
  [1e-3, "m"],
  [1e-6, "µ"],
  [1e-9, "n"],
];

export function scaled(value, unit, digits = 3) {
  const round = (number) => Number(number.toPrecision(digits));
  if (!unit || !value || (unit === "s" && value >= 1)) return `${round(value)} ${unit}`.trim();
  const [size, prefix] = PREFIXES.find(([size]) => Math.abs(value) >= size) ?? PREFIXES.at(-1);
  return `${round(value / size)} ${prefix}${unit}`;
}

// A cell of a table is text, or a number with its unit.
export const cell = (it) => (!Array.isArray(it) ? it : it[0] == null ? "–" : scaled(...it, 4));

export const count = (number) => number.toLocaleString("en");

export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

export const shorten = (text, length) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

// About `wanted` round numbers from `low` to `high`.
export function ticks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}
