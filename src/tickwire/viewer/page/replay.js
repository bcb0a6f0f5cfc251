// The page as an export shows it: frames come from the file itself.
import { mount } from "./app.js";
import { button, h } from "./dom.js";

const FRAMES_PER_SECOND = 20;
const MOST_ROWS = 200;

export async function start(style, element, packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const run = await new Response(stream).json();
  let latest = {};
  const frames = run.frames.map((changes) => {
    const scenes = Object.entries(changes.scenes).map(([level, it]) => [
      level,
      { ...latest.scenes?.[level], ...it },
    ]);
    return (latest = { ...latest, ...changes, scenes: Object.fromEntries(scenes) });
  });
  let position = 0; // in frames; between two of them only the clock and the packets move
  let isPlaying = false;

  const slider = h("input", {
    type: "range",
    class: "timeline",
    "aria-label": "Time",
    min: 0,
    max: frames.length - 1,
    step: "any",
    value: 0,
  });
  const play = button("Play", () => setPlaying(!isPlaying), { class: "primary" });
  const speed = h(
    "select",
    { "aria-label": "Speed" },
    [0.1, 0.25, 1, 4].map((value) => h("option", { value, selected: value === 1 }, `${value}×`)),
  );
  const stepBy = (frames) => () => seek(Math.round(position) + frames);
  const steps = [
    button("‹", stepBy(-1), { "aria-label": "Back" }),
    button("›", stepBy(1), { "aria-label": "Forward" }),
  ];
  const controls = () => h("span", { class: "controls wide" }, play, steps, slider, speed);
  const app = mount(
    element,
    style,
    ({ command }) => command === "look" && queueMicrotask(() => seek(position)),
    controls,
  );
  slider.addEventListener("input", () => seek(+slider.value));
  document.title = `${frames[0].title} · tickwire`;

  function seek(wanted) {
    slider.value = position = Math.max(0, Math.min(frames.length - 1, wanted));
    const frame = frames[Math.floor(position)];
    const time = frame.time + (position % 1) * (frames[Math.ceil(position)].time - frame.time);
    const level = app.look.level in frame.scenes ? app.look.level : "";
    const series = app.look.series ?? run.charts.slice(0, 3).map((chart) => chart.name);
    const fields = { ...frame, ...frame.scenes[level], time };
    app.update({
      ...Object.fromEntries(
        Object.entries(fields).filter(([name, value]) => app.state[name] !== value),
      ),
      charts: run.charts.filter((chart) => series.includes(chart.name)),
      arrows: run.arrows.filter((arrow) => arrow.due <= time).slice(-MOST_ROWS),
      trace: run.trace
        .filter((line) => line.time <= time)
        .slice(-MOST_ROWS)
        .map((line) => line.row),
    });
  }

  function setPlaying(wanted) {
    if (wanted && position === frames.length - 1) seek(0);
    [isPlaying, play.textContent] = [wanted, wanted ? "Pause" : "Play"];
    lastPaint = performance.now();
    app.repaint();
  }

  let lastPaint;
  app.on(null, () => {
    if (!isPlaying) return;
    const seconds = Math.min(0.1, (performance.now() - lastPaint) / 1000);
    lastPaint = performance.now();
    seek(position + seconds * speed.value * Math.min(FRAMES_PER_SECOND, frames.length / 15));
    if (position === frames.length - 1) setPlaying(false);
  });
  app.update({ seriesNames: run.charts.map((chart) => chart.name) });
}
