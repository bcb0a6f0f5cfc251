// How each kind of node looks: a colour, and a line drawing on a square of 24.

const glyph = (color, outline, isRound = false) => ({
  color,
  outline: new Path2D(outline),
  isRound,
});

export const GLYPHS = {
  host: glyph("#3b74d9", "M4 5h16v11H4zM9 20h6M12 16v4"),
  server: glyph("#3b74d9", "M5 4h14v7H5zM5 13h14v7H5zM8 7.5h1M8 16.5h1"),
  router: glyph(
    "#0f9488",
    "M12 3v6M9.5 5.5 12 3l2.5 2.5M12 21v-6M9.5 18.5 12 21l2.5-2.5M3 12h6M6.5 9.5 9 12l-2.5 2.5M21 12h-6M17.5 9.5 15 12l2.5 2.5",
    true,
  ),
  switch: glyph("#6366d9", "M4 8h15M16 5l3 3-3 3M20 16H5M8 13l-3 3 3 3"),
  station: glyph(
    "#3b74d9",
    "M12 18.5v.1M8.5 14.5a5 5 0 0 1 7 0M5.7 11.5a9 9 0 0 1 12.6 0M3 8.5a13 13 0 0 1 18 0",
    true,
  ),
  access_point: glyph(
    "#6366d9",
    "M12 11v9M9 20h6M8.5 12.5a5 5 0 0 1 0-7M15.5 5.5a5 5 0 0 1 0 7M5.5 15a9 9 0 0 1 0-12M18.5 3a9 9 0 0 1 0 12",
  ),
  application: glyph("#d9730d", "M4 5h16v14H4zM4 9h16M9 12l2 2-2 2M13 16h3"),
  interface: glyph("#64748b", "M4 7h16v8h-4v3H8v-3H4zM9 7v3M12 7v3M15 7v3"),
  queue: glyph("#64748b", "M3 7h17v10H3M16 7v10M12 7v10M8 7v10"),
  source: glyph("#0f9488", "M10 12h11M17 8l4 4-4 4M13 7.5a6 6 0 1 0 0 9"),
  sink: glyph("#64748b", "M3 12h11M10 8l4 4-4 4M14 5h6v14h-6"),
  component: glyph(
    "#3b74d9",
    "M7 7h10v10H7zM10 7V4M14 7V4M10 17v3M14 17v3M7 10H4M7 14H4M17 10h3M17 14h3",
  ),
  composite: glyph("#8b5cd6", "M4 4h7v7H4zM13 13h7v7h-7zM11 7.5h5.5V13M7.5 11v5.5H13"),
};

export const PALETTE = [
  "#f08c00",
  "#9c5de0",
  "#12a5c4",
  "#e64980",
  "#40a944",
  "#4c6ef5",
  "#b5892b",
];

// Families of packets take the colours in turn, so that the first few all differ.
const families = new Map();

export function tintOf(family) {
  if (families.size > 10_000) families.clear();
  if (!families.has(family)) families.set(family, PALETTE[families.size % PALETTE.length]);
  return families.get(family);
}
