// Puts the page together, and holds what its parts share.
import { download, fill, h } from "./dom.js";
import { panel } from "./panel.js";
import { stage } from "./stage.js";
import { liveControls, toolbar } from "./toolbar.js";

const COLORS = [
  "canvas",
  "surface",
  "text",
  "faint",
  "line",
  "edge",
  "accent",
  "good",
  "warn",
  "bad",
];

class App {
  state = {}; // the latest frame; a message holds only the fields that changed
  look = { level: "", tab: "inspect", selected: "", packet: null, series: null, expanded: [] };
  theme = {};
  #listeners = [];
  #changed = new Set();
  #isDue = false;
  #owesReceipt = false;

  constructor(root, send) {
    this.root = root;
    this.send = (command, fields = {}) => send({ command, ...fields });
  }

  // Calls `listener` when one of `fields` has changed, or at every paint if they are null.
  on(fields, listener) {
    this.#listeners.push([fields, listener]);
  }

  receive({ frame, notice, file }) {
    if (file) download(file.name, file.text);
    if (notice) this.update({ notice });
    if (frame) {
      this.#owesReceipt = true;
      this.update(frame);
    }
  }

  update(fields) {
    Object.assign(this.state, fields);
    for (const field in fields) this.#changed.add(field);
    this.repaint();
  }

  lookAt(changes) {
    Object.assign(this.look, changes);
    this.send("look", this.look);
    this.update({ look: this.look });
  }

  setDark(isDark) {
    this.root.classList.toggle("dark", isDark);
    const style = getComputedStyle(this.root);
    for (const name of COLORS) this.theme[name] = style.getPropertyValue(`--${name}`).trim();
    this.theme.font = style.fontFamily;
    this.update({ isDark });
  }

  repaint() {
    if (!this.#isDue) requestAnimationFrame(() => this.#paint());
    this.#isDue = true;
  }

  #paint() {
    this.#isDue = false;
    // The next frame is sent only now, so a slow or hidden tab never has a backlog.
    if (this.#owesReceipt) this.send("ready");
    this.#owesReceipt = false;
    if (!this.theme.text) this.setDark(this.root.classList.contains("dark"));
    const [changed, hasScene] = [this.#changed, "paths" in this.state];
    if (hasScene) this.#changed = new Set();
    for (const [fields, listener] of this.#listeners) {
      const isConcerned = !fields || fields.some((field) => changed.has(field));
      if (isConcerned && (hasScene || fields?.includes("error"))) listener(this.state, changed);
    }
  }
}

export function mount(element, style, send, controls = liveControls) {
  const root = h("div", { class: "viewer" });
  element.attachShadow({ mode: "open" }).append(h("style", {}, style), root);
  const app = (element.app = new App(root, send)); // on the element for tests and the console
  app.isLive = controls === liveControls;
  root.append(toolbar(app, controls(app)), h("main", {}, stage(app, alerts(app)), panel(app)));

  const notebookIsLight = document.body.dataset.jpThemeLight;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  app.setDark(notebookIsLight ? notebookIsLight === "false" : prefersDark);
  const observer = new ResizeObserver(() => app.update({ resized: true }));
  observer.observe(root.querySelector(".stage"));
  app.close = () => observer.disconnect();
  app.lookAt({});
  return app;
}

function alerts(app) {
  const error = h("div", { class: "error", role: "alert", hidden: true });
  const toast = h("div", { class: "toast", role: "status", hidden: true });
  let timer;
  app.on(["error", "closed"], (state) => {
    error.hidden = !state.error && !state.closed;
    if (state.closed)
      fill(error, h("b", {}, "The viewer has been closed. Start it again to go on."));
    else fill(error, h("b", {}, "The model raised an exception"), h("pre", {}, state.error));
  });
  app.on(["notice"], ({ notice }) => {
    [toast.textContent, toast.hidden] = [notice, false];
    clearTimeout(timer);
    timer = setTimeout(() => (toast.hidden = true), 6000);
  });
  return h("div", { class: "alerts" }, error, toast);
}
