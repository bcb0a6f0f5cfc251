// The page as a notebook shows it: frames come over the widget's channel.
import { mount } from "./app.js";

export function start(style, { model, el }) {
  const page = Math.random().toString(36).slice(2); // one widget can be shown several times
  el.style.height = `${model.get("height")}px`;
  el.dataset.lmSuppressShortcuts = "true";
  const app = mount(el, style, (command) => model.send({ page, text: JSON.stringify(command) }));
  const receive = (message) => message.page === page && app.receive(JSON.parse(message.text));
  model.on("msg:custom", receive);
  return () => {
    model.off("msg:custom", receive);
    model.send({ page, text: null });
    app.close();
  };
}
