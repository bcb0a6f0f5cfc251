// One frame on the canvas: where things are, and the strokes that all parts of it use.
import { GLYPHS } from "./glyphs.js";
import { drawArea, drawObstacle, drawRanges } from "./ground.js";
import { drawLink, drawQueues, drawRadioLinks } from "./links.js";
import { drawNodes } from "./nodes.js";
import { drawFlash, drawFlight, drawTransmissions } from "./traffic.js";

export class Picture {
  // `points` are the nodes' places on the canvas, as x and y in turn.
  constructor({ pen, width, height }, state, theme, camera, radius) {
    Object.assign(this, { pen, width, height, state, theme, camera, radius });
    this.points = camera.toScreen(state.xy);
    this.isDetailed = radius >= 9;
    this.marks = []; // where packets were drawn
    this.labelled = []; // and where their labels were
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
    Object.assign(pen, {
      lineCap: "round",
      lineJoin: "round",
      textAlign: "center",
      textBaseline: "middle",
    });
    if (state.area) drawArea(this);
    drawRanges(this, state.paths.indexOf(selected), showsRanges);
    state.obstacles.forEach((obstacle) => drawObstacle(this, obstacle));
    drawRadioLinks(this);
    drawTransmissions(this);
    state.links.forEach((link, i) => drawLink(this, link, state.traffic[i], link.id === selected));
    if (rubberBand)
      this.line(
        ...this.at(rubberBand.node),
        rubberBand.x,
        rubberBand.y,
        this.theme.accent,
        2,
        [5, 5],
      );
    for (const flight of state.flights)
      drawFlight(this, flight, flight.id != null && flight.id === packet);
    drawNodes(this, state.paths.indexOf(selected));
    if (this.isDetailed) state.links.forEach((link, i) => drawQueues(this, link, state.traffic[i]));
    for (const flash of flashes) drawFlash(this, flash);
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
      const { length, along, across } = this.track(link.a, link.b, 0).locate(x, y);
      return along > 0 && along < length ? Math.abs(across) : Infinity;
    };
    return nearest(this.state.links, distance, 7);
  }

  // The straight way from the rim of one node to the rim of another.
  track(from, to, clearance = this.radius + 3) {
    const [x0, y0] = this.at(from);
    const [x1, y1] = this.nearestImage(...this.at(to), x0, y0);
    const distance = Math.hypot(x1 - x0, y1 - y0) || 1;
    const [dx, dy] = [(x1 - x0) / distance, (y1 - y0) / distance];
    const corner = this.state.kinds[to] in GLYPHS ? Math.max(0.8, Math.abs(dx), Math.abs(dy)) : 1;
    const gap = clearance / corner;
    const length = Math.max(distance - 2 * gap, 0);
    return {
      length,
      angle: Math.atan2(dy, dx),
      point: (along, across = 0) => [
        x0 + dx * (gap + along) - dy * across,
        y0 + dy * (gap + along) + dx * across,
      ],
      locate: (x, y) => ({
        length,
        along: (x - x0) * dx + (y - y0) * dy,
        across: (y - y0) * dx - (x - x0) * dy,
      }),
    };
  }

  // On a torus the short way to a point may lead over the edge.
  nearestImage(x, y, fromX, fromY) {
    if (!this.state.wraps) return [x, y];
    const [width, height] = this.state.area.slice(2).map((size) => size * this.camera.scale);
    return [
      x - width * Math.round((x - fromX) / width),
      y - height * Math.round((y - fromY) / height),
    ];
  }

  cross(x, y, size, color) {
    for (const [stroke, width] of [
      [this.theme.canvas, 6],
      [color, 2.5],
    ]) {
      this.line(x - size, y - size, x + size, y + size, stroke, width);
      this.line(x - size, y + size, x + size, y - size, stroke, width);
    }
  }

  line(x0, y0, x1, y1, color, width, dashes = []) {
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

  circle(x, y, radius) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
  }

  text(text, x, y, color, size, weight = 400) {
    const { pen, theme } = this;
    Object.assign(pen, {
      font: `${weight} ${size}px ${theme.font}`,
      strokeStyle: theme.canvas,
      lineWidth: 3,
      fillStyle: color,
    });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }

  faded(alpha, draw) {
    this.pen.globalAlpha = alpha;
    draw();
    this.pen.globalAlpha = 1;
  }
}

function nearest(things, distanceTo, within) {
  let found;
  for (const thing of things) {
    const distance = distanceTo(thing);
    if (distance < within) [found, within] = [thing, distance];
  }
  return found;
}
