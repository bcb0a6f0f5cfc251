// Maps the model's coordinates to the canvas's pixels.
import { clamp } from "./format.js";

export class Camera {
  scale = 1;
  x = 0;
  y = 0;

  toScreen(xy) {
    const points = new Float64Array(xy.length);
    for (let i = 0; i < xy.length; i += 2) {
      points[i] = xy[i] * this.scale + this.x;
      points[i + 1] = xy[i + 1] * this.scale + this.y;
    }
    return points;
  }

  toModel(x, y) {
    return { x: (x - this.x) / this.scale, y: (y - this.y) / this.scale };
  }

  zoom(factor, x, y) {
    const scale = clamp(this.scale * factor, 1e-7, 1e5);
    this.x = x - ((x - this.x) * scale) / this.scale;
    this.y = y - ((y - this.y) * scale) / this.scale;
    this.scale = scale;
  }

  fit(xy, width, height, margin, largestScale) {
    let [left, top, right, bottom] = xy.length ? [xy[0], xy[1], xy[0], xy[1]] : [0, 0, 0, 0];
    for (let i = 0; i < xy.length; i += 2) {
      [left, right] = [Math.min(left, xy[i]), Math.max(right, xy[i])];
      [top, bottom] = [Math.min(top, xy[i + 1]), Math.max(bottom, xy[i + 1])];
    }
    const room = (size) => Math.max(size - 2 * margin, size / 2, 1);
    this.scale = Math.min(
      room(width) / (right - left),
      room(height) / (bottom - top),
      largestScale,
    );
    this.x = width / 2 - (this.scale * (left + right)) / 2;
    this.y = height / 2 - (this.scale * (top + bottom)) / 2;
  }
}
