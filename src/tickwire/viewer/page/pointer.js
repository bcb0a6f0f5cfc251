// What the mouse does on the canvas. A topology is edited with JBotSim's gestures.

const CLICK_SLACK = 4; // pixels

export function followPointer(app, view) {
  const { canvas, camera } = view;
  const pathOf = (node) => app.state.paths[node];
  const isEditable = () => app.isLive && app.state.nodeClasses.length > 0;
  const modelPoint = (event) => {
    const { x, y } = camera.toModel(event.offsetX, event.offsetY);
    return { x: Math.round(10 * x) / 10, y: Math.round(10 * y) / 10 };
  };
  let press = null;
  let move = null; // only the latest of a drag is sent with each paint
  const sendMove = () => {
    if (move) app.send("move", move);
    move = null;
  };
  app.on(null, sendMove);

  canvas.addEventListener("pointerdown", (event) => {
    if (!view.picture) return;
    canvas.setPointerCapture(event.pointerId);
    const { offsetX: x, offsetY: y } = event;
    const node = view.picture.nodeAt(x, y);
    const wires = node != null && isEditable() && (event.button === 2 || event.shiftKey);
    press = { x, y, node, path: pathOf(node), wires, isDrag: false };
  });

  canvas.addEventListener("pointermove", (event) => {
    const { offsetX: x, offsetY: y } = event;
    if (!press) return view.picture && hover(x, y);
    press.isDrag ||= Math.hypot(x - press.x, y - press.y) > CLICK_SLACK;
    if (!press.isDrag) return;
    if (press.wires) view.rubberBand = { node: press.node, x, y };
    else if (press.path != null && app.isLive) move = { target: press.path, ...modelPoint(event) };
    else {
      [camera.x, camera.y] = [camera.x + x - press.x, camera.y + y - press.y];
      [press.x, press.y, view.isFitted] = [x, y, false];
    }
    app.repaint();
  });

  canvas.addEventListener("pointerup", (event) => {
    if (!press) return;
    const other = pathOf(view.picture.nodeAt(event.offsetX, event.offsetY));
    sendMove();
    if (!press.isDrag) click(event, press.path);
    else if (press.wires && other != null && other !== press.path)
      app.send("wire", { a: press.path, b: other });
    press = view.rubberBand = null;
    app.repaint();
  });

  function click(event, path) {
    const { offsetX: x, offsetY: y } = event;
    const [packet, link] = [view.picture.packetAt(x, y), view.picture.linkAt(x, y)];
    const inspect = (selected, packet = null) =>
      app.lookAt({ selected, packet, tab: app.isLive ? "inspect" : app.look.tab });
    if (event.button === 2) {
      if (isEditable() && (path ?? link)) app.send("remove", { target: path ?? link.id });
    } else if (path != null) {
      if (isEditable() && (event.button === 1 || event.ctrlKey || event.metaKey))
        app.send("select", { target: path });
      inspect(path);
    } else if (packet) inspect("", packet.id);
    else if (link) inspect(link.id);
    else if (isEditable() && event.button === 0)
      app.send("add_node", { model: view.nodeClass.value, ...modelPoint(event) });
    else app.lookAt({ selected: "", packet: null });
  }

  function hover(x, y) {
    const { picture } = view;
    const name =
      pathOf(picture.nodeAt(x, y)) ?? picture.packetAt(x, y)?.label ?? picture.linkAt(x, y)?.id;
    canvas.title = name ?? "";
    canvas.style.cursor = name != null ? "pointer" : isEditable() ? "crosshair" : "grab";
  }

  canvas.addEventListener("dblclick", (event) => {
    const node = view.picture?.nodeAt(event.offsetX, event.offsetY);
    if (app.state.composites?.includes(node)) app.lookAt({ level: pathOf(node) });
  });
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Escape") app.lookAt({ selected: "", packet: null });
    if (event.key === "Delete" && isEditable() && app.look.selected)
      app.send("remove", { target: app.look.selected });
  });
  canvas.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    event.stopPropagation();
  });
  const zoom = (event) => {
    event.preventDefault();
    camera.zoom(
      Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)),
      event.offsetX,
      event.offsetY,
    );
    view.isFitted = false;
    app.repaint();
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}
