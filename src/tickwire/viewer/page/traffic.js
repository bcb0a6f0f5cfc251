// Draws what is under way: packets, messages and radio transmissions.
import { clamp, shorten } from "./format.js";
import { tintOf } from "./glyphs.js";

const FLASH_TIME = 450; // ms
const LANE = 8; // how far beside its link a packet travels
const FEW_FLIGHTS = 4;

export const isFlashing = (flash) => performance.now() - flash.since < FLASH_TIME;

export function drawTransmissions(picture) {
  const { pen, state } = picture;
  for (const { node, start, end, label, family } of state.air) {
    if (state.time > end) continue;
    const color = tintOf(family);
    const reach = state.ranges[node] * picture.camera.scale || 4 * picture.radius;
    const progress = clamp((state.time - start) / (end - start || 1), 0, 1);
    Object.assign(pen, { fillStyle: color, strokeStyle: color, lineWidth: 1.5, globalAlpha: 0.1 });
    picture.circle(...picture.at(node), reach);
    pen.fill();
    for (const wave of [0, 1, 2]) {
      const part = ((progress + wave) / 3) % 1;
      pen.globalAlpha = 0.7 * (1 - part) + 0.1;
      picture.circle(...picture.at(node), reach * part);
      pen.stroke();
    }
    pen.globalAlpha = 1;
    const [x, y] = picture.at(node);
    if (picture.isDetailed)
      picture.text(shorten(label, 28), x, y - picture.radius - 12, color, 11, 600);
  }
}

export function drawFlight(picture, flight, isSelected) {
  const { pen, state, isDetailed } = picture;
  const { start, sent, due } = flight;
  if (state.time > due) return;
  const track = picture.track(flight.a, flight.b);
  const share = (since, span) => clamp((state.time - since) / span, 0, 1) * track.length;
  const color = tintOf(flight.family);
  const lane = isDetailed ? LANE : 2;
  if (isDetailed && sent > start) {
    // The stretch of the wire that its bits cover.
    const [tail, head] =
      due > sent ? [share(sent, due - sent), share(start, due - sent)] : [0, track.length];
    picture.faded(0.22, () =>
      picture.line(...track.point(tail, lane), ...track.point(head, lane), color, 4),
    );
  }
  // It keeps clear of the nodes, so that messages that have only just left do not hide them.
  const margin = isDetailed ? Math.min(9, track.length / 2) : 0;
  const progress = due > start ? clamp((state.time - start) / (due - start), 0, 1) : 0.5;
  const along = margin + progress * (track.length - 2 * margin);
  const [x, y] = track.point(along, lane);
  picture.marks.push({ x, y, flight });
  pen.fillStyle = color;
  if (!isDetailed) return pen.fillRect(x - 1.5, y - 1.5, 3, 3);
  pen.save();
  pen.translate(x, y);
  pen.rotate(track.angle);
  pen.beginPath();
  for (const corner of [
    [-7, -4.5],
    [3, -4.5],
    [8, 0],
    [3, 4.5],
    [-7, 4.5],
  ])
    pen.lineTo(...corner);
  pen.closePath();
  Object.assign(pen, {
    strokeStyle: isSelected ? picture.theme.text : picture.theme.canvas,
    lineWidth: 3,
  });
  pen.stroke();
  pen.fill();
  pen.restore();
  const [labelX, labelY] = track.point(along, lane + 14);
  const text = shorten(flight.label, 24);
  const label = { x: labelX, y: labelY, half: 4 * text.length };
  const isApart = (it) =>
    Math.abs(it.x - label.x) > it.half + label.half || Math.abs(it.y - label.y) > 14;
  const hasRoom = () =>
    Math.min(along, track.length - along) > 30 && picture.labelled.every(isApart);
  const isQuiet = state.flights.length <= FEW_FLIGHTS && !state.air.length;
  if (isSelected || (isQuiet && hasRoom())) {
    picture.labelled.push(label);
    picture.text(text, label.x, label.y, color, 11, 600);
  }
}

// What is too quick to see gets a moment of real time: a drop, a delivery between two frames.
export function drawFlash(picture, { a, b, family, since }) {
  const age = (performance.now() - since) / FLASH_TIME;
  if (age >= 1) return;
  if (b == null) {
    const [x, y] = picture.at(a);
    picture.faded(1 - age, () =>
      picture.cross(x + picture.radius, y - picture.radius - 10 - 18 * age, 4, picture.theme.bad),
    );
  } else {
    const track = picture.track(a, b);
    picture.circle(...track.point(age * track.length), 5);
    picture.pen.fillStyle = tintOf(family);
    picture.pen.fill();
  }
}
