// Draws one frame: ranges, links, what is under way, and nodes, in that order.
import { cell, clamp, count, shorten } from "./format.js";
import { GLYPHS, PALETTE, tintOf } from "./glyphs.js";

const TAU = 2 * Math.PI;
const FLASH_TIME = 450; // ms
const LANE = 8; // how far beside its link a packet travels
const MOST_DISCS = 150;
const MOST_LABELS = 24;
const FEW_FLIGHTS = 8;

export class Picture {
  #labelled = [];

  // `points` are the nodes' places on the canvas, as x and y in turn.
  constructor({ pen, width, height }, state, theme, camera, radius) {
    Object.assign(this, { pen, width, height, state, theme, camera, radius });
    this.points = camera.toScreen(state.xy);
    this.isDetailed = radius >= 9;
    this.marks = []; // where packets were drawn
    this.visible = [];
    for (let i = 0; i < state.paths.length; i++) {
      const [x, y] = [this.points[2 * i], this.points[2 * i + 1]];
      if (x > -60 && y > -60 && x < width + 60 && y < height + 60) this.visible.push(i);
    }
  }

  at(node) {
    return [this.points[2 * node], this.points[2 * node + 1]];
  }

  draw({ selected, packet, showsRanges, flashes, rubberBand }) {
    const { state, pen } = this;
    Object.assign(pen, { lineCap: "round", lineJoin: "round", textAlign: "center", textBaseline: "middle" });
    if (state.area) this.#area();
    this.#ranges(state.paths.indexOf(selected), showsRanges);
    state.obstacles.forEach((obstacle) => this.#obstacle(obstacle));
    this.#transmissions();
    this.#radioLinks();
    state.links.forEach((link, i) => this.#link(link, state.traffic[i], link.id === selected));
    if (rubberBand) this.#line(...this.at(rubberBand.node), rubberBand.x, rubberBand.y, this.theme.accent, 2, [5, 5]);
    this.#nodes(state.paths.indexOf(selected));
    for (const flight of state.flights) this.#flight(flight, flight.id != null && flight.id === packet);
    if (this.isDetailed) state.links.forEach((link, i) => this.#queues(link, state.traffic[i]));
    for (const flash of flashes) this.#flash(flash);
  }

  nodeAt(x, y) {
    const distance = (node) => Math.hypot(this.points[2 * node] - x, this.points[2 * node + 1] - y);
    return nearest(this.visible, distance, this.radius + 4);
  }

  packetAt(x, y) {
    return nearest(this.marks, (mark) => Math.hypot(mark.x - x, mark.y - y), 9)?.flight;
  }

  linkAt(x, y) {
    const distance = (link) => {
      const { length, along, across } = this.#track(link.a, link.b, 0).locate(x, y);
      return along > 0 && along < length ? Math.abs(across) : Infinity;
    };
    return nearest(this.state.links, distance, 7);
  }

  // The straight way from the rim of one node to the rim of another.
  #track(from, to, clearance = this.radius + 3) {
    const [x0, y0] = this.at(from);
    const [x1, y1] = this.#nearestImage(...this.at(to), x0, y0);
    const distance = Math.hypot(x1 - x0, y1 - y0) || 1;
    const [dx, dy] = [(x1 - x0) / distance, (y1 - y0) / distance];
    const corner = this.state.kinds[to] in GLYPHS ? Math.max(0.8, Math.abs(dx), Math.abs(dy)) : 1;
    const gap = clearance / corner;
    const length = Math.max(distance - 2 * gap, 0);
    return {
      length,
      angle: Math.atan2(dy, dx),
      point: (along, across = 0) => [x0 + dx * (gap + along) - dy * across, y0 + dy * (gap + along) + dx * across],
      locate: (x, y) => ({ length, along: (x - x0) * dx + (y - y0) * dy, across: (y - y0) * dx - (x - x0) * dy }),
    };
  }

  // On a torus the short way to a point may lead over the edge.
  #nearestImage(x, y, fromX, fromY) {
    if (!this.state.wraps) return [x, y];
    const [width, height] = this.state.area.slice(2).map((size) => size * this.camera.scale);
    return [x - width * Math.round((x - fromX) / width), y - height * Math.round((y - fromY) / height)];
  }

  #area() {
    const [left, top, right, bottom] = this.camera.toScreen(this.state.area);
    Object.assign(this.pen, { strokeStyle: this.theme.line, lineWidth: 1 });
    this.pen.strokeRect(left, top, right - left, bottom - top);
  }

  #obstacle({ xy, radius, isSolid }) {
    const { pen, camera, theme } = this;
    const points = camera.toScreen(xy);
    pen.beginPath();
    if (radius != null) this.#circle(...points, radius * camera.scale);
    else for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
    Object.assign(pen, { fillStyle: theme.faint, strokeStyle: theme.faint, lineWidth: 4 });
    this.#faded(0.5, () => (isSolid || radius != null ? pen.fill() : pen.stroke()));
  }

  #ranges(selected, showsAll) {
    const { pen, state, theme } = this;
    const all = this.visible.length <= MOST_DISCS ? this.visible : [selected];
    for (const [ranges, color, nodes] of [[state.ranges, theme.accent, showsAll ? all : [selected]], [state.sensing, theme.warn, all]]) {
      const strength = clamp(0.3 / nodes.length, 0.012, 0.08);
      for (const node of nodes.filter((node) => ranges[node] > 0)) {
        this.#circle(...this.at(node), ranges[node] * this.camera.scale);
        Object.assign(pen, { fillStyle: color, strokeStyle: color, lineWidth: 1, globalAlpha: strength });
        pen.fill();
        pen.globalAlpha = node === selected ? 0.8 : 0.25;
        pen.stroke();
      }
    }
    pen.globalAlpha = 1;
  }

  #transmissions() {
    const { pen, state } = this;
    for (const { node, start, end, label, family } of state.air) {
      if (state.time > end) continue;
      const color = tintOf(family);
      const reach = state.ranges[node] * this.camera.scale || 4 * this.radius;
      const progress = clamp((state.time - start) / (end - start || 1), 0, 1);
      Object.assign(pen, { fillStyle: color, strokeStyle: color, lineWidth: 1.5, globalAlpha: 0.1 });
      this.#circle(...this.at(node), reach);
      pen.fill();
      for (const wave of [0, 1, 2]) {
        const part = ((progress + wave) / 3) % 1;
        pen.globalAlpha = 0.7 * (1 - part) + 0.1;
        this.#circle(...this.at(node), reach * part);
        pen.stroke();
      }
      pen.globalAlpha = 1;
      const [x, y] = this.at(node);
      if (this.isDetailed) this.#text(shorten(label, 28), x, y - this.radius - 12, color, 11, 600);
    }
  }

  #radioLinks() {
    const { pen, points, width, height, theme } = this;
    const { radio, oneWay } = this.state;
    Object.assign(pen, { strokeStyle: theme.edge, lineWidth: this.isDetailed ? 1.5 : 1 / devicePixelRatio, lineCap: "butt" });
    // Below a few pixels the nodes hide their links.
    const shortest = 2 * this.radius + 1;
    pen.beginPath();
    for (let i = 0; i < radio.length; i += 2) {
      const [a, b] = [2 * radio[i], 2 * radio[i + 1]];
      const [x0, y0] = [points[a], points[a + 1]];
      const [x1, y1] = this.#nearestImage(points[b], points[b + 1], x0, y0);
      const isOutside = Math.max(x0, x1) < 0 || Math.max(y0, y1) < 0 || Math.min(x0, x1) > width || Math.min(y0, y1) > height;
      if (isOutside || Math.abs(x1 - x0) + Math.abs(y1 - y0) < shortest) continue;
      pen.moveTo(x0, y0);
      pen.lineTo(x1, y1);
    }
    pen.stroke();
    pen.lineCap = "round";
    for (let i = 0; i < oneWay.length; i += 2) {
      const track = this.#track(oneWay[i], oneWay[i + 1]);
      this.#line(...track.point(0), ...track.point(track.length), theme.edge, 1, this.isDetailed ? [4, 4] : []);
      if (this.isDetailed) this.#arrowhead(track, theme.edge);
    }
  }

  #link(link, traffic, isSelected) {
    const { theme, isDetailed } = this;
    const track = this.#track(link.a, link.b, link.directed ? this.radius + 3 : 0);
    const ends = [...track.point(0), ...track.point(track.length)];
    const load = Math.max(0, ...(traffic ?? []).map((way) => way.load));
    const busy = load > 0.9 ? theme.bad : load > 0.6 ? theme.warn : load > 0.02 ? theme.good : theme.edge;
    const color = link.cut ? theme.bad : colorOf(link.color) ?? busy;
    const width = (isDetailed ? 2 : 1) * (link.width ?? 1 + 1.2 * load);
    if (isSelected) this.#faded(0.25, () => this.#line(...ends, theme.accent, width + 8));
    this.#line(...ends, color, link.cut ? 1.5 : width, link.cut ? [2, 6] : []);
    if (this.state.wraps && !link.directed) {
      const back = this.#track(link.b, link.a, 0);
      if (!link.cut) this.#line(...back.point(0), ...back.point(back.length), color, width);
    }
    if (link.cut) this.#cross(...track.point(track.length / 2), 6, theme.bad);
    if (!isDetailed) return;
    if (link.directed) this.#arrowhead(track, color);
    if (this.state.links.length > MOST_LABELS) return;
    const [facts, busyness] = [link.label.map(cell), load >= 0.005 ? [`${Math.round(100 * load)}%`] : []];
    const room = this.#track(link.a, link.b).length;
    this.pen.font = `11px ${theme.font}`;
    const choices = [[...facts, ...busyness], [...facts.slice(0, 1), ...busyness], busyness].map((words) => words.join(" · "));
    this.#alongside(track, choices.find((text) => this.pen.measureText(text).width < room) ?? "");
  }

  #alongside(track, text) {
    const { pen } = this;
    pen.save();
    pen.translate(...track.point(track.length / 2));
    pen.rotate(Math.abs(track.angle) > Math.PI / 2 ? track.angle + Math.PI : track.angle);
    this.#text(text, 0, -2 * LANE - 8, this.theme.faint, 11);
    pen.restore();
  }

  #queues({ a, b }, ways) {
    ways.forEach((way, isBack) => way.queued && this.#queue(isBack ? this.#track(b, a) : this.#track(a, b), way));
  }

  #queue(track, { queued, capacity }) {
    const { pen, theme } = this;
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
    this.#faded(0.55, () => pen.fillRect(length - 2 - filled, -6, filled, 12));
    if (Math.abs(track.angle) > Math.PI / 2) pen.transform(-1, 0, 0, -1, length, 0);
    const text = capacity && capacity < 1000 ? `${queued}/${capacity}` : count(queued);
    Object.assign(pen, { font: `600 10px ${theme.font}`, fillStyle: theme.text });
    pen.fillText(text, length / 2, 0.5, length);
    pen.restore();
  }

  #flight(flight, isSelected) {
    const { pen, state, isDetailed } = this;
    const { start, sent, due } = flight;
    if (state.time > due) return;
    const track = this.#track(flight.a, flight.b);
    const share = (since, span) => clamp((state.time - since) / span, 0, 1) * track.length;
    const color = tintOf(flight.family);
    const lane = isDetailed ? LANE : 2;
    if (isDetailed && sent > start) {
      // The stretch of the wire that its bits cover.
      const [tail, head] = due > sent ? [share(sent, due - sent), share(start, due - sent)] : [0, track.length];
      this.#faded(0.22, () => this.#line(...track.point(tail, lane), ...track.point(head, lane), color, 4));
    }
    const [x, y] = track.point(due > start ? share(start, due - start) : track.length / 2, lane);
    this.marks.push({ x, y, flight });
    pen.fillStyle = color;
    if (!isDetailed) return pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    pen.save();
    pen.translate(x, y);
    pen.rotate(track.angle);
    pen.beginPath();
    for (const corner of [[-7, -4.5], [3, -4.5], [8, 0], [3, 4.5], [-7, 4.5]]) pen.lineTo(...corner);
    pen.closePath();
    Object.assign(pen, { strokeStyle: isSelected ? this.theme.text : this.theme.canvas, lineWidth: 3 });
    pen.stroke();
    pen.fill();
    pen.restore();
    const hasRoom = () => this.#labelled.every((other) => Math.abs(other.x - x) > 60 || Math.abs(other.y - y) > 14);
    if (isSelected || (state.flights.length <= FEW_FLIGHTS && !state.air.length && hasRoom())) {
      this.#labelled.push({ x, y });
      this.#text(shorten(flight.label, 24), x, y + 16, color, 11, 600);
    }
  }

  // What is too quick to see gets a moment of real time: a drop, a delivery between two frames.
  #flash({ a, b, family, since }) {
    const age = (performance.now() - since) / FLASH_TIME;
    if (age >= 1) return;
    if (b == null) {
      const [x, y] = this.at(a);
      this.#faded(1 - age, () => this.#cross(x + this.radius, y - this.radius - 10 - 18 * age, 4, this.theme.bad));
    } else {
      const track = this.#track(a, b);
      this.#circle(...track.point(age * track.length), 5);
      this.pen.fillStyle = tintOf(family);
      this.pen.fill();
    }
  }

  #nodes(selected) {
    const { pen, state, theme, radius, points } = this;
    const down = new Set(state.down);
    if (selected >= 0) {
      this.#circle(...this.at(selected), radius * 1.3 + 5);
      pen.fillStyle = theme.accent;
      this.#faded(0.22, () => pen.fill());
    }
    let current;
    for (const node of this.visible) {
      const glyph = GLYPHS[state.kinds[node]];
      const color = down.has(node) ? theme.edge : colorOf(state.colors[node]) ?? glyph?.color ?? theme.accent;
      if (color !== current || radius > 3) {
        pen.fillStyle = theme.accent; // which stays if the model's colour is none that CSS knows
        pen.fillStyle = current = color;
      }
      if (radius > 3) this.#node(node, glyph, down.has(node));
      else pen.fillRect(points[2 * node] - radius, points[2 * node + 1] - radius, 2 * radius, 2 * radius);
    }
    if (this.isDetailed) for (const node of this.visible) this.#captions(node, down.has(node));
  }

  #node(node, glyph, isDown) {
    const { pen, theme } = this;
    const radius = this.radius * (this.state.sizes[node] ?? 1);
    const [x, y] = this.at(node);
    pen.beginPath();
    if (!glyph || glyph.isRound) pen.arc(x, y, radius, 0, TAU);
    else pen.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius / 2.8);
    pen.fill();
    if (!this.isDetailed) return;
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
      pen.fillText(this.state.names[node], x, y + 0.5, 1.7 * radius);
    }
    if (isDown) this.#cross(x + 0.85 * radius, y - 0.85 * radius, 4.5, theme.bad);
  }

  #captions(node, isDown) {
    const { pen, state, theme, radius } = this;
    const [x, y] = this.at(node);
    let line = y + radius + 12;
    const write = (text, ...style) => {
      this.#text(shorten(text, 32), x, line, ...style);
      line += 15;
    };
    if (state.kinds[node] in GLYPHS) write(state.names[node], isDown ? theme.faint : theme.text, radius > 14 ? 13 : 11, 600);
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

  #arrowhead(track, color) {
    const { pen } = this;
    pen.beginPath();
    for (const [back, across] of [[-1, 0], [9, 4.5], [9, -4.5]]) pen.lineTo(...track.point(track.length - back, across));
    pen.fillStyle = color;
    pen.fill();
  }

  #cross(x, y, size, color) {
    for (const [stroke, width] of [[this.theme.canvas, 6], [color, 2.5]]) {
      this.#line(x - size, y - size, x + size, y + size, stroke, width);
      this.#line(x - size, y + size, x + size, y - size, stroke, width);
    }
  }

  #line(x0, y0, x1, y1, color, width, dashes = []) {
    const { pen } = this;
    pen.strokeStyle = color;
    pen.lineWidth = width;
    pen.setLineDash(dashes);
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    pen.stroke();
    pen.setLineDash([]);
  }

  #circle(x, y, radius) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, TAU);
  }

  #text(text, x, y, color, size, weight = 400) {
    const { pen, theme } = this;
    Object.assign(pen, { font: `${weight} ${size}px ${theme.font}`, strokeStyle: theme.canvas, lineWidth: 3, fillStyle: color });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }

  #faded(alpha, draw) {
    this.pen.globalAlpha = alpha;
    draw();
    this.pen.globalAlpha = 1;
  }
}

const colorOf = (color) => (typeof color === "number" ? PALETTE[color % PALETTE.length] : color);

export const isFlashing = (flash) => performance.now() - flash.since < FLASH_TIME;

function nearest(things, distanceTo, within) {
  let found;
  for (const thing of things) {
    const distance = distanceTo(thing);
    if (distance < within) [found, within] = [thing, distance];
  }
  return found;
}

// A canvas gives any opaque colour back as #rrggbb.
function isLight(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 165;
}
