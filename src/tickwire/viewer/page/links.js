// Draws links, with their labels and queues.
import { cell, count } from "./format.js";

const MOST_LABELS = 24;
const LABEL_OFFSET = 24; // clear of the packets

export function drawRadioLinks(picture) {
  const { pen, points, width, height, theme } = picture;
  const { radio, oneWay } = picture.state;
  Object.assign(pen, {
    strokeStyle: theme.edge,
    lineWidth: picture.isDetailed ? 1.5 : 1 / devicePixelRatio,
    lineCap: "butt",
  });
  // Below a few pixels the nodes hide their links.
  const shortest = 2 * picture.radius + 1;
  pen.beginPath();
  for (let i = 0; i < radio.length; i += 2) {
    const [a, b] = [2 * radio[i], 2 * radio[i + 1]];
    const [x0, y0] = [points[a], points[a + 1]];
    const [x1, y1] = picture.nearestImage(points[b], points[b + 1], x0, y0);
    const isOutside =
      Math.max(x0, x1) < 0 ||
      Math.max(y0, y1) < 0 ||
      Math.min(x0, x1) > width ||
      Math.min(y0, y1) > height;
    if (isOutside || Math.abs(x1 - x0) + Math.abs(y1 - y0) < shortest) continue;
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
  }
  pen.stroke();
  pen.lineCap = "round";
  for (let i = 0; i < oneWay.length; i += 2) {
    const track = picture.track(oneWay[i], oneWay[i + 1]);
    picture.line(
      ...track.point(0),
      ...track.point(track.length),
      theme.edge,
      1,
      picture.isDetailed ? [4, 4] : [],
    );
    if (picture.isDetailed) drawArrowhead(picture, track, theme.edge);
  }
}

export function drawLink(picture, link, traffic, isSelected) {
  const { theme, isDetailed } = picture;
  const track = picture.track(link.a, link.b, link.directed ? picture.radius + 3 : 0);
  const ends = [...track.point(0), ...track.point(track.length)];
  const load = Math.max(0, ...(traffic ?? []).map((way) => way.load));
  const busy =
    load > 0.9 ? theme.bad : load > 0.6 ? theme.warn : load > 0.02 ? theme.good : theme.edge;
  const color = link.cut ? theme.bad : (link.color ?? busy);
  const width = (isDetailed ? 2 : 1) * (link.width ?? 1 + 1.2 * load);
  if (isSelected) picture.faded(0.25, () => picture.line(...ends, theme.accent, width + 8));
  picture.line(...ends, color, link.cut ? 1.5 : width, link.cut ? [2, 6] : []);
  if (picture.state.wraps && !link.directed) {
    const back = picture.track(link.b, link.a, 0);
    if (!link.cut) picture.line(...back.point(0), ...back.point(back.length), color, width);
  }
  if (link.cut) picture.cross(...track.point(track.length / 2), 6, theme.bad);
  if (!isDetailed) return;
  if (link.directed) drawArrowhead(picture, track, color);
  if (picture.state.links.length > MOST_LABELS) return;
  const [facts, busyness] = [
    link.label.map(cell),
    load >= 0.005 ? [`${Math.round(100 * load)}%`] : [],
  ];
  const room = picture.track(link.a, link.b).length;
  picture.pen.font = `11px ${theme.font}`;
  const choices = [[...facts, ...busyness], [...facts.slice(0, 1), ...busyness], busyness].map(
    (words) => words.join(" · "),
  );
  writeAlongside(
    picture,
    track,
    choices.find((text) => picture.pen.measureText(text).width < room) ?? "",
  );
}

function writeAlongside(picture, track, text) {
  const { pen } = picture;
  pen.save();
  pen.translate(...track.point(track.length / 2));
  pen.rotate(Math.abs(track.angle) > Math.PI / 2 ? track.angle + Math.PI : track.angle);
  picture.text(text, 0, -LABEL_OFFSET, picture.theme.faint, 11);
  pen.restore();
}

export function drawQueues(picture, { a, b }, ways) {
  ways.forEach(
    (way, isBack) =>
      way.queued && drawQueue(picture, isBack ? picture.track(b, a) : picture.track(a, b), way),
  );
}

function drawQueue(picture, track, { queued, capacity }) {
  const { pen, theme } = picture;
  const [length, fill] = [Math.min(52, track.length / 2), Math.min(1, queued / (capacity || 100))];
  pen.save();
  pen.translate(...track.point(2, -6));
  pen.rotate(track.angle);
  Object.assign(pen, { fillStyle: theme.surface, strokeStyle: theme.faint, lineWidth: 1 });
  pen.beginPath();
  pen.roundRect(0, -8, length, 16, 3);
  pen.fill();
  pen.stroke();
  pen.fillStyle = fill > 0.9 ? theme.bad : theme.warn;
  const filled = Math.max(2, (length - 4) * fill);
  picture.faded(0.55, () => pen.fillRect(length - 2 - filled, -6, filled, 12));
  if (Math.abs(track.angle) > Math.PI / 2) pen.transform(-1, 0, 0, -1, length, 0);
  const text = capacity && capacity < 1000 ? `${queued}/${capacity}` : count(queued);
  Object.assign(pen, { font: `600 10px ${theme.font}`, fillStyle: theme.text });
  pen.fillText(text, length / 2, 0.5, length);
  pen.restore();
}

function drawArrowhead(picture, track, color) {
  const { pen } = picture;
  pen.beginPath();
  for (const [back, across] of [
    [-1, 0],
    [9, 4.5],
    [9, -4.5],
  ])
    pen.lineTo(...track.point(track.length - back, across));
  pen.fillStyle = color;
  pen.fill();
}
