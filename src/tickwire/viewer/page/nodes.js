// Draws nodes, with their names and charge.
import { count, shorten } from "./format.js";
import { GLYPHS } from "./glyphs.js";

export function drawNodes(picture, selected) {
  const { pen, state, theme, radius, points } = picture;
  const down = new Set(state.down);
  if (selected >= 0) {
    picture.circle(...picture.at(selected), radius * 1.3 + 5);
    pen.fillStyle = theme.accent;
    picture.faded(0.22, () => pen.fill());
  }
  let current;
  for (const node of picture.visible) {
    const glyph = GLYPHS[state.kinds[node]];
    const color = down.has(node) ? theme.edge : (state.colors[node] ?? glyph?.color ?? theme.accent);
    if (color !== current || radius > 3) {
      pen.fillStyle = theme.accent; // which stays if the model's colour is none that CSS knows
      pen.fillStyle = current = color;
    }
    if (radius > 3) drawNode(picture, node, glyph, down.has(node));
    else
      pen.fillRect(
        points[2 * node] - radius,
        points[2 * node + 1] - radius,
        2 * radius,
        2 * radius,
      );
  }
  if (picture.isDetailed)
    for (const node of picture.visible) drawCaptions(picture, node, down.has(node));
}

function drawNode(picture, node, glyph, isDown) {
  const { pen, theme } = picture;
  const radius = picture.radius * (picture.state.sizes[node] ?? 1);
  const [x, y] = picture.at(node);
  pen.beginPath();
  if (!glyph || glyph.isRound) picture.circle(x, y, radius);
  else pen.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius / 2.8);
  pen.fill();
  if (!picture.isDetailed) return;
  const ink = isLight(pen.fillStyle) ? "#1c2430" : "#fff";
  if (glyph) {
    pen.save();
    pen.translate(x - 0.68 * radius, y - 0.68 * radius);
    pen.scale(radius / 17.6, radius / 17.6);
    Object.assign(pen, { strokeStyle: ink, lineWidth: 1.8 });
    pen.stroke(glyph.outline);
    pen.restore();
  } else {
    Object.assign(pen, { strokeStyle: theme.canvas, lineWidth: 1.5, fillStyle: ink });
    pen.stroke();
    pen.font = `600 ${Math.round(radius * 0.9)}px ${theme.font}`;
    pen.fillText(picture.state.names[node], x, y + 0.5, 1.7 * radius);
  }
  if (isDown) picture.cross(x + 0.85 * radius, y - 0.85 * radius, 4.5, theme.bad);
}

function drawCaptions(picture, node, isDown) {
  const { pen, state, theme, radius } = picture;
  const [x, y] = picture.at(node);
  let line = y + radius + 12;
  const write = (text, ...style) => {
    picture.text(shorten(text, 32), x, line, ...style);
    line += 15;
  };
  if (state.kinds[node] in GLYPHS)
    write(state.names[node], isDown ? theme.faint : theme.text, radius > 14 ? 13 : 11, 600);
  if (state.labels[node]) write(state.labels[node], theme.faint, 12);
  if (state.drops[node]) write(`${count(state.drops[node])} dropped`, theme.bad, 11);
  const charge = state.charges[node];
  if (charge != null) {
    const [left, top] = [x + radius + 5, y - 10];
    Object.assign(pen, { strokeStyle: theme.faint, lineWidth: 1, fillStyle: theme.faint });
    pen.strokeRect(left, top, 10, 20);
    pen.fillRect(left + 3, top - 2.5, 4, 2);
    pen.fillStyle = charge < 0.15 ? theme.bad : charge < 0.4 ? theme.warn : theme.good;
    pen.fillRect(left + 1.5, top + 18.5 - 17 * charge, 7, 17 * charge);
  }
}

// A canvas gives any opaque colour back as #rrggbb.
function isLight(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 165;
}
