// The inspector beside the canvas.
import { button, fill, h } from "./dom.js";
import { cell } from "./format.js";
import { drawChart, drawSequence } from "./plots.js";

const TABS = {
  inspect: ["Inspect", inspect],
  flows: ["Flows", flows],
  charts: ["Charts", charts],
  sequence: ["Sequence", sequence],
  trace: ["Trace", trace],
};

export function panel(app) {
  const names = Object.keys(TABS).filter((name) => app.isLive || name !== "inspect");
  app.look.tab = names[0];
  const tabs = names.map((tab) => button(TABS[tab][0], () => app.lookAt({ tab }), { role: "tab" }));
  const pages = names.map((name) => h("section", { class: name, role: "tabpanel" }));
  app.on(["look"], () => {
    names.forEach((name, i) => {
      tabs[i].setAttribute("aria-selected", name === app.look.tab);
      pages[i].hidden = name !== app.look.tab;
    });
  });
  names.forEach((name, i) => fill(pages[i], TABS[name][1](app)));
  return h("aside", {}, h("div", { role: "tablist" }, tabs), pages);
}

// An element that shows one field of the frame.
function showing(app, field, render, attributes = {}) {
  const element = h("div", attributes);
  app.on([field], (state) => fill(element, state[field] && render(state[field])));
  return element;
}

function table({ title, head, rows, note }) {
  const row = (tag) => (cells) =>
    h(
      "tr",
      {},
      cells.map((it) => h(tag, {}, cell(it))),
    );
  const body = h(
    "table",
    { class: head.length ? "grid" : "pairs" },
    head.length > 0 && row("th")(head),
    rows.map(row("td")),
  );
  return [
    title && h("h3", {}, title),
    rows.length > 0 && body,
    note && h("p", { class: "note" }, note),
  ];
}

const toggled = (list, item) =>
  list.includes(item) ? list.filter((it) => it !== item) : [...list, item];

// A field that suggests names which the server has found for what was typed.
function finder(app, label, field, choose) {
  const list = h("datalist", { id: field });
  const oninput = (event) => {
    const isTyped = event.inputType && event.inputType !== "insertReplacementText";
    if (isTyped) app.lookAt({ search: input.value });
    else accept();
  };
  const accept = () => {
    const names = app.state[field] ?? [];
    const name = names.includes(input.value)
      ? input.value
      : names.find((it) => it.includes(input.value));
    if (name == null) return;
    input.value = "";
    choose(name);
    app.lookAt({ search: "" });
  };
  const onkeydown = (event) => event.key === "Enter" && accept();
  const input = h("input", {
    class: "finder",
    list: field,
    placeholder: `${label}…`,
    "aria-label": label,
    oninput,
    onkeydown,
  });
  app.on([field], (state) =>
    fill(
      list,
      state[field].map((value) => h("option", { value })),
    ),
  );
  return [input, list];
}

function inspect(app) {
  const branch = ({ path, name, model, depth, isUp, isOpen, isSelected }) => {
    const fold = () => app.lookAt({ expanded: toggled(app.look.expanded, path) });
    const arrow =
      isOpen == null
        ? h("span", { class: "fold" })
        : button(isOpen ? "▾" : "▸", fold, { class: "fold", "aria-label": `Parts of ${path}` });
    const select = () => app.lookAt({ selected: path, packet: null });
    const row = h(
      "div",
      { class: `branch${isSelected ? " selected" : ""}${isUp ? "" : " down"}` },
      arrow,
      button(name, select, { disabled: !path }),
      h("i", {}, model),
    );
    row.style.paddingLeft = `${14 * depth}px`;
    return row;
  };
  const tree = showing(app, "tree", (rows) => rows.map(branch), { class: "tree" });
  app.on(["selection"], () => {
    const top = tree.querySelector(".selected")?.offsetTop;
    if (top < tree.scrollTop || top > tree.scrollTop + tree.clientHeight - 22)
      tree.scrollTop = top - tree.clientHeight / 2;
  });
  return [tree, showing(app, "details", (tables) => tables.map(table), { class: "details" })];
}

function flows(app) {
  return showing(app, "flows", (tables) => tables.map(table));
}

function charts(app) {
  const list = h("div");
  const shown = () => app.state.charts.map((chart) => chart.name);
  const toggle = (name) => app.lookAt({ series: toggled(shown(), name) });
  let names = null;
  app.on(["charts", "look", "isDark", "resized", "time"], (state) => {
    if (app.look.tab !== "charts" || !state.charts) return;
    if (names !== JSON.stringify(shown())) {
      const close = (name) => button("×", () => toggle(name), { "aria-label": `Close ${name}` });
      const figures = shown().map((name) =>
        h("figure", {}, h("figcaption", {}, name, close(name)), h("canvas")),
      );
      fill(
        list,
        figures,
        !figures.length &&
          h(
            "p",
            { class: "note" },
            "A series appears here once the model has recorded a value of it.",
          ),
      );
      names = JSON.stringify(shown());
    }
    list
      .querySelectorAll("canvas")
      .forEach((canvas, i) => drawChart(canvas, state.charts[i], i, state.time, app.theme));
  });
  return [finder(app, "Add a series", "seriesNames", toggle), list];
}

// The nodes that the sequence chart and the trace follow.
function followed(app, id) {
  const toggle = (path) => app.send("follow", { paths: toggled(app.state.followed, path) });
  const chip = (path) =>
    button(`${path} ×`, () => toggle(path), { class: "chip", title: "Stop following" });
  const copy = `${id}Names`; // each finder needs a list of its own
  app.on(["nodeNames"], (state) => app.update({ [copy]: state.nodeNames }));
  return (
    app.isLive && [
      finder(app, "Follow a node", copy, toggle),
      showing(app, "followed", (paths) => paths.map(chip), { class: "chips" }),
    ]
  );
}

function sequence(app) {
  const canvas = h("canvas", { role: "img", "aria-label": "Sequence chart" });
  app.on(["arrows", "followed", "look", "isDark", "resized", "isRecording"], (state) => {
    if (app.look.tab === "sequence" && state.arrows) drawSequence(canvas, state, app.theme);
  });
  return [followed(app, "sequence"), tooFast(app), canvas];
}

function trace(app) {
  const lines = showing(
    app,
    "trace",
    (rows) => table({ head: ["time", "component", "hook", "detail"], rows }),
    { class: "lines" },
  );
  app.on(["trace", "look"], () => (lines.scrollTop = lines.scrollHeight));
  return [followed(app, "trace"), tooFast(app), lines];
}

function tooFast(app) {
  const note = h(
    "p",
    { class: "note", hidden: true },
    "The latest events were too fast to record. Slow down, or step.",
  );
  app.on(["isRecording"], (state) => (note.hidden = state.isRecording));
  return note;
}
