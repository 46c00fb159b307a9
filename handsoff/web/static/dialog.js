// A modal dialog that is open for as long as it is drawn.

import { h, redraw } from "./dom.js";

export function dialog(id, title, onClosed, ...children) {
  queueMicrotask(() => {
    const element = document.getElementById(id);
    if (element && !element.wasShown) element.showModal();
    if (element) element.wasShown = true;
  });
  const onclose = () => {
    onClosed();
    redraw();
  };
  return h(
    "dialog",
    { id, key: id, "aria-labelledby": `${id}-title`, onclose },
    h("h2", { id: `${id}-title` }, title),
    children,
  );
}

export const closeDialog = () => document.querySelector("dialog")?.close();
