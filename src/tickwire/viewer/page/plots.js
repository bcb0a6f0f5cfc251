// The charts of series, and the sequence chart.
import { surface } from "./dom.js";
import { scaled, shorten, ticks } from "./format.js";
import { PALETTE, tintOf } from "./glyphs.js";

function line(pen, color, width, ...points) {
  Object.assign(pen, { strokeStyle: color, lineWidth: width });
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
}

// Each point stands for a span of time: [its start, the least, the most and the last value in it].
export function drawChart(canvas, { points, span, unit }, index, now, theme) {
  const { pen, width, height } = surface(canvas);
  const shown = points.filter(([time]) => time <= now);
  const [left, right, top, bottom] = [58, width - 16, 8, height - 20];
  const low = Math.min(0, ...shown.map((point) => point[1]));
  const high = Math.max(0, ...shown.map((point) => point[2])) * 1.05 || (low ? 0 : 1);
  const end = now || 1;
  const x = (time) => left + ((right - left) * time) / end;
  const y = (value) => bottom - ((bottom - top) * (value - low)) / (high - low);
  Object.assign(pen, {
    font: `11px ${theme.font}`,
    fillStyle: theme.faint,
    textAlign: "right",
    textBaseline: "middle",
    lineJoin: "round",
  });
  for (const value of ticks(low, high, 4)) {
    line(pen, theme.line, 1, [left, y(value)], [right, y(value)]);
    pen.fillText(scaled(value, unit), left - 6, y(value));
  }
  pen.textAlign = "center";
  for (const time of ticks(0, end, 5)) pen.fillText(scaled(time, "s"), x(time), bottom + 12);

  const color = index ? PALETTE[(index - 1) % PALETTE.length] : theme.accent;
  Object.assign(pen, { fillStyle: color, globalAlpha: 0.3 });
  for (const [time, least, most] of shown)
    pen.fillRect(x(time), y(most), Math.max(1, x(span) - left), y(least) - y(most));
  pen.globalAlpha = 1;
  if (unit === "s") {
    // Times such as delays are separate samples, and a line would hide that none came.
    for (const [time, , , last] of shown) pen.fillRect(x(time) - 1, y(last) - 1, 2.5, 2.5);
    return;
  }
  const steps = shown.flatMap(([time, , , last], i) => [
    [x(time), y(last)],
    [x(shown[i + 1]?.[0] ?? end), y(last)],
  ]);
  line(pen, color, 1.5, ...steps);
}

// Time runs down, by one row for each instant at which something was sent or arrived.
export function drawSequence(canvas, { followed, arrows }, theme) {
  const { pen, width, height } = surface(canvas);
  const [left, top, rowHeight] = [78, 50, 19];
  const lane = (width - left) / followed.length;
  const x = (path) => left + lane * (followed.indexOf(path) + 0.5);
  Object.assign(pen, {
    font: `600 12px ${theme.font}`,
    fillStyle: theme.text,
    textAlign: "center",
    textBaseline: "middle",
  });
  const tiers = followed.some((path) => pen.measureText(path).width > lane - 6) ? 2 : 1;
  followed.forEach((path, i) => {
    const [room, y] = [Math.min(tiers * lane - 6, 2 * (width - x(path))), 10 + 15 * (i % tiers)];
    pen.fillText(shorten(path, Math.max(4, room / 5)), x(path), y, room);
    line(pen, theme.edge, 1, [x(path), y + 9], [x(path), height]);
  });
  const instants = [...new Set(arrows.flatMap((arrow) => [arrow.start, arrow.due]))].sort(
    (a, b) => a - b,
  );
  const rows = instants.slice(-Math.max(1, Math.floor((height - top) / rowHeight)));
  const decimals =
    [0, 3, 6].find(
      (digits) =>
        new Set(rows.map((time) => time.toFixed(digits))).size === rows.length &&
        (digits || rows.every(Number.isInteger)),
    ) ?? 6;
  const pitch = Math.min(2.5 * rowHeight, (height - top) / rows.length);
  const y = (time) => top + pitch * rows.indexOf(time);
  Object.assign(pen, { font: `11px ${theme.font}`, fillStyle: theme.faint, textAlign: "right" });
  for (const time of rows) pen.fillText(`${time.toFixed(decimals)} s`, left - 4, y(time));

  pen.textAlign = "center";
  for (const { a, b, start, due, label, family } of arrows.filter(
    (arrow) => arrow.start >= rows[0],
  )) {
    const color = tintOf(family);
    const [dx, dy] = [x(b) - x(a), y(due) - y(start)];
    const length = Math.hypot(dx, dy);
    pen.save();
    pen.translate(x(a), y(start));
    pen.rotate(Math.atan2(dy, dx));
    line(pen, color, 1.5, [0, 0], [length, 0]);
    line(pen, color, 1.5, [length - 7, -3.5], [length, 0], [length - 7, 3.5]);
    pen.translate(length / 2, 0);
    if (dx < 0) pen.rotate(Math.PI);
    pen.fillStyle = theme.text;
    pen.fillText(shorten(label, Math.max(3, length / 6.5)), 0, -7);
    pen.restore();
  }
}
