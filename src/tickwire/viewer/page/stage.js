// The canvas, with the controls that float over it.
import { Camera } from "./camera.js";
import { button, fill, h, options, surface } from "./dom.js";
import { clamp } from "./format.js";
import { Picture } from "./picture.js";
import { followPointer } from "./pointer.js";
import { isFlashing } from "./traffic.js";

const MOST_FLASHES = 200;
const FEW_RANGES = 10; // more than these hide each other
const FOOTER = 30; // pixels

export function stage(app, alerts) {
  const canvas = h("canvas", { tabindex: 0, role: "img", "aria-label": "The model" });
  const view = {
    canvas,
    camera: new Camera(),
    picture: null,
    rubberBand: null,
    isFitted: true,
    showsRanges: false,
  };
  view.nodeClass = h("select", { "aria-label": "Class of new nodes" });
  view.fit = () => {
    view.isFitted = true;
    app.update({ resized: true });
  };
  let [flashes, drops, spacing] = [[], {}, 1];

  app.on(null, (state, changed) => {
    const sheet = surface(canvas);
    const isNewScene = changed.has("level") || changed.has("generation");
    if (isNewScene) [view.isFitted, flashes] = [true, []];
    if (isNewScene || changed.has("paths"))
      [spacing, flashes, drops] = [typicalSpacing(state), [], state.drops];
    if (
      isNewScene ||
      (view.isFitted && (changed.has("resized") || (changed.has("paths") && !state.area)))
    ) {
      const margin = state.paths.length > 200 || state.area ? 45 : 85;
      view.camera.fit(
        [...state.xy, ...(state.area ?? [])],
        sheet.width,
        sheet.height - FOOTER,
        margin,
        260 / spacing,
      );
    }
    const since = performance.now();
    if (changed.has("instants")) flashes.push(...state.instants.map((it) => ({ ...it, since })));
    for (const node in state.drops)
      if (state.drops[node] > (drops[node] ?? 0)) flashes.push({ a: node, since });
    drops = state.drops;
    flashes = flashes.filter(isFlashing).slice(-MOST_FLASHES);

    const room = spacing * view.camera.scale;
    const radius = state.nodeClasses.length ? clamp(room / 5.5, 1.2, 14) : clamp(room / 4, 1.5, 24);
    view.picture = new Picture(sheet, state, app.theme, view.camera, radius);
    view.picture.draw({ ...app.look, ...view, flashes });
    if (flashes.length) app.repaint();
  });
  app.view = view;
  followPointer(app, view);
  return h(
    "div",
    { class: "stage" },
    canvas,
    breadcrumbs(app),
    actions(app),
    settings(app, view),
    alerts,
  );
}

// How far a node is from its nearest neighbour, going by a sample.
function typicalSpacing({ xy, area, nodeClasses }) {
  const nodes = xy.length / 2;
  if (area && nodeClasses.length)
    return Math.sqrt(((area[2] - area[0]) * (area[3] - area[1])) / Math.max(nodes, 12));
  const gaps = [];
  for (let i = 0; i < nodes; i += Math.ceil(nodes / 50)) {
    let gap = Infinity;
    for (let j = 0; j < nodes; j++)
      gap = Math.min(
        gap,
        Math.hypot(xy[2 * i] - xy[2 * j], xy[2 * i + 1] - xy[2 * j + 1]) || Infinity,
      );
    if (gap < Infinity) gaps.push(gap);
  }
  return gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 100;
}

function breadcrumbs(app) {
  const trail = h("nav", { class: "crumbs", "aria-label": "Opened composite" });
  app.on(["trail"], (state) => {
    const crumb = ([level, name]) => button(name, () => app.lookAt({ level }));
    fill(trail, state.trail.length > 0 && [["", state.title], ...state.trail].map(crumb));
  });
  return trail;
}

// What can be done to the selected node or link.
function actions(app) {
  const bar = h("div", { class: "card actions", hidden: true });
  const labels = {
    crash: "Crash",
    shutdown: "Shut down",
    startup: "Start",
    cut: "Cut",
    repair: "Repair",
    select: "Select",
    remove: "Delete",
  };
  app.on(["selection"], ({ selection }) => {
    bar.hidden = !selection;
    if (!selection) return;
    const { id, verbs, canOpen } = selection;
    const steer = (verb) => button(labels[verb], () => app.send(verb, { target: id }));
    fill(
      bar,
      h("b", {}, id),
      canOpen && button("Open", () => app.lookAt({ level: id })),
      verbs.map(steer),
    );
  });
  return bar;
}

function settings(app, view) {
  const sliders = ["communication", "sensing"].map((kind) => {
    const shown = h("span", { class: "value" });
    const oninput = () => app.send("set_range", { kind, value: +slider.value });
    const slider = h("input", { type: "range", min: 0, "aria-label": `${kind} range`, oninput });
    app.on(["defaultRanges", "generation"], ({ defaultRanges }) => {
      const value = defaultRanges?.[kind] ?? 0;
      shown.textContent = Math.round(value);
      if (!slider.matches(":active"))
        Object.assign(slider, { max: Math.max(300, slider.max, Math.ceil(1.5 * value)), value });
    });
    return h("label", {}, kind, slider, shown);
  });
  const editing = h("span", { class: "editing" }, view.nodeClass, sliders);
  const onchange = (event) => {
    view.showsRanges = event.target.checked;
    app.repaint();
  };
  const checkbox = h("input", { type: "checkbox", onchange });
  const ranges = h("label", {}, checkbox, "show ranges");
  app.on(["nodeClasses", "ranges"], (state, changed) => {
    editing.hidden = !app.isLive || !state.nodeClasses.length;
    const radios = Object.keys(state.ranges).length;
    ranges.hidden = !radios;
    if (changed.has("nodeClasses"))
      onchange({ target: Object.assign(checkbox, { checked: radios <= FEW_RANGES }) });
    view.nodeClass.hidden = state.nodeClasses.length < 2;
    if (changed.has("nodeClasses")) options(view.nodeClass, state.nodeClasses);
  });
  return h("div", { class: "card settings" }, editing, ranges, button("Fit", view.fit));
}
