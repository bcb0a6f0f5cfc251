// Draws what lies under the links: the area, obstacles and ranges.
import { clamp } from "./format.js";

const MOST_DISCS = 150;

export function drawArea(picture) {
  const [left, top, right, bottom] = picture.camera.toScreen(picture.state.area);
  Object.assign(picture.pen, { strokeStyle: picture.theme.line, lineWidth: 1 });
  picture.pen.strokeRect(left, top, right - left, bottom - top);
}

export function drawObstacle(picture, { xy, radius, isSolid }) {
  const { pen, camera, theme } = picture;
  const points = camera.toScreen(xy);
  pen.beginPath();
  if (radius != null) picture.circle(...points, radius * camera.scale);
  else for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
  Object.assign(pen, { fillStyle: theme.faint, strokeStyle: theme.faint, lineWidth: 4 });
  picture.faded(0.5, () => (isSolid || radius != null ? pen.fill() : pen.stroke()));
}

export function drawRanges(picture, selected, showsAll) {
  const { pen, state, theme } = picture;
  const all = picture.visible.length <= MOST_DISCS ? picture.visible : [selected];
  for (const [ranges, color, nodes] of [
    [state.ranges, theme.accent, showsAll ? all : [selected]],
    [state.sensing, theme.warn, all],
  ]) {
    const strength = clamp(0.3 / nodes.length, 0.012, 0.08);
    for (const node of nodes.filter((node) => ranges[node] > 0)) {
      picture.circle(...picture.at(node), ranges[node] * picture.camera.scale);
      Object.assign(pen, {
        fillStyle: color,
        strokeStyle: color,
        lineWidth: 1,
        globalAlpha: strength,
      });
      pen.fill();
      pen.globalAlpha = node === selected ? 0.8 : 0.25;
      pen.stroke();
    }
  }
  pen.globalAlpha = 1;
}
