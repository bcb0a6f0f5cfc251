// The bar at the top: the clock, and the controls of a live run.
import { button, fill, h, options } from "./dom.js";
import { count, scaled } from "./format.js";

// The slider counts in powers of ten of simulated seconds per second. Its end means flat out.
const SLOWEST = -7;
const FLAT_OUT = 4;

export function toolbar(app, controls) {
  const title = h("span", { class: "title" });
  const [time, detail] = [h("b", { class: "time" }), h("span", { class: "detail" })];
  app.on(["title"], (state) => (title.textContent = state.title));
  app.on(["time", "events", "round", "ended", "held", "fingerprint"], (state) => {
    const seconds = `${state.time.toFixed(state.time < 1000 ? 6 : 3)} s`;
    time.textContent = state.round == null ? seconds : `round ${count(state.round)}`;
    const why = state.held ? "paused by the model" : state.ended;
    detail.textContent = [`${count(state.events)} ${state.events === 1 ? "event" : "events"}`, why]
      .filter(Boolean)
      .join(" · ");
    detail.title = `t = ${seconds}, fingerprint ${state.fingerprint}`;
  });
  const theme = button("◐", () => app.setDark(!app.state.isDark), {
    "aria-label": "Light or dark",
  });
  const panel = button("☰", () => app.root.classList.toggle("no-panel"), {
    "aria-label": "Show or hide the inspector",
  });
  return h(
    "header",
    {},
    title,
    controls,
    h("span", { class: "clock" }, time, detail),
    theme,
    panel,
  );
}

export function liveControls(app) {
  const toggle = () => app.send(app.state.running ? "pause" : "run");
  const run = button("Run", toggle, { class: "primary", title: "Space" });
  const step = button("Step", () => app.send("step"), { title: "One event (.)" });
  const round = button("Round", () => app.send("step_round"), { title: "One round" });
  const release = button("Release", () => app.send("release"), {
    title: "Undo one pause() of the model",
  });
  const restart = button("Restart", () => app.send("restart"));
  const until = h("input", {
    class: "until",
    placeholder: "run to…",
    "aria-label": "Run to a time",
    title: "A time such as 2.5s, then Enter",
    onkeydown: (event) => event.key === "Enter" && app.send("run_to", { time: until.value }),
  });
  const config = h("select", {
    "aria-label": "Config",
    onchange: () => app.send("config", { name: config.value }),
  });
  app.on(["running"], ({ running }) => (run.textContent = running ? "Pause" : "Run"));
  app.on(["round", "held"], (state) => {
    round.hidden = state.round == null;
    release.hidden = !state.held;
  });
  app.on(["configs", "config", "notice"], (state) => {
    config.hidden = state.configs.length < 2;
    options(config, state.configs, state.config);
  });
  app.root.addEventListener("keydown", (event) => {
    if (event.target.tagName !== "CANVAS" || ![" ", "."].includes(event.key)) return;
    event.preventDefault();
    if (event.key === " ") toggle();
    else app.send("step");
  });
  const buttons = [run, release, step, round, until, restart];
  return h("span", { class: "controls" }, config, buttons, speedControl(app), saveMenu(app));
}

function speedControl(app) {
  const text = h("span", { class: "speed" });
  const send = () => {
    const speed = +slider.value === FLAT_OUT ? null : 10 ** slider.value;
    app.send("pace", { speed, skips_idle: skip.checked });
  };
  const range = { type: "range", min: SLOWEST, max: FLAT_OUT, step: 0.1 };
  const slider = h("input", { ...range, "aria-label": "Speed", oninput: send });
  const skip = h("input", { type: "checkbox", onchange: send });
  const title = "Jump to the next event while nothing is under way";
  const skipLabel = h("label", { title }, skip, "skip idle");
  app.on(["speed", "skipsIdle", "roundTime"], ({ speed, skipsIdle, roundTime }) => {
    if (!slider.matches(":active")) slider.value = speed == null ? FLAT_OUT : Math.log10(speed);
    [skip.checked, skipLabel.hidden] = [skipsIdle, Boolean(roundTime)];
    if (speed == null) text.textContent = "flat out";
    else
      text.textContent = `${roundTime ? `${scaled(speed / roundTime, "", 2)} rounds` : scaled(speed, "s", 2)}/s`;
  });
  return [slider, text, skipLabel];
}

function saveMenu(app) {
  const menu = h("select", {
    class: "save",
    "aria-label": "Save",
    onchange: () => {
      if (menu.value === "steps") app.send("save_steps");
      else app.send("save_topology", { suffix: menu.value });
      menu.selectedIndex = 0;
    },
  });
  app.on(["formats"], ({ formats }) => {
    const topologies = formats.map((suffix) =>
      h("option", { value: suffix }, `Topology (${suffix})`),
    );
    const steps = h("option", { value: "steps" }, "Steps taken by hand");
    fill(menu, h("option", { hidden: true }, "Save"), steps, topologies);
  });
  return menu;
}
