// The page as the server shows it: frames come over a WebSocket.
import { mount } from "./app.js";

const style = await (await fetch("style.css")).text();
const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
await new Promise((resolve) => (socket.onopen = socket.onerror = resolve));

const app = mount(document.getElementById("viewer"), style, (command) => {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
});
app.on(["title"], ({ title }) => (document.title = `${title} · tickwire`));
socket.onmessage = (event) => app.receive(JSON.parse(event.data));
socket.onclose = () => app.receive({ frame: { closed: true, running: false } });
