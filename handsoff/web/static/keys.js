// The keyboard's shortcuts, and the dialog that lists them.

import { closeDialog, dialog } from "./dialog.js";
import { h, redraw } from "./dom.js";
import { link } from "./route.js";

let isShown = false;

export function showKeys() {
  isShown = true;
  redraw();
}

function step(by) {
  const stops = [...document.querySelectorAll("[data-stop]")];
  const here = stops.indexOf(document.activeElement);
  stops[here < 0 ? 0 : here + by]?.focus();
}

const press = (act) => () => document.querySelector(`[data-act="${act}"]`)?.click();

const KEYS = {
  b: ["Board", () => (location.hash = link("board"))],
  t: ["Timeline", () => (location.hash = link("timeline"))],
  w: ["Switch workspace", () => document.getElementById("workspace").focus()],
  "/": ["Search", () => document.getElementById("search").select()],
  j: ["Next work", () => step(1)],
  k: ["Previous work", () => step(-1)],
  y: ["Answer", press("answer")],
  n: ["Send a note", press("note")],
  a: ["Reassign", press("reassign")],
  r: ["Release", press("release")],
  c: ["Close", press("close")],
  "?": ["These shortcuts", showKeys],
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog, .token"))
    return;
  if (target.id === "search" && (key === "Enter" || key === "ArrowDown")) step(1);
  else if (
    key === "Escape" &&
    target.matches("input, select") &&
    !(target.id === "search" && target.value)
  )
    target.blur();
  else if (Object.hasOwn(KEYS, key) && !target.matches("input, select, textarea")) KEYS[key][1]();
  else return;
  event.preventDefault();
});

export function keysDialog() {
  if (!isShown) return null;
  const entries = Object.entries(KEYS).map(([key, [text]]) => h("li", h("kbd", key), text));
  const done = h(
    "footer",
    h("span.muted", "y, n, a, r and c work on a work's page."),
    h("button.button", { onclick: closeDialog }, "Done"),
  );
  return dialog(
    "keys",
    "Keyboard shortcuts",
    () => (isShown = false),
    h("ul.shortcuts", entries),
    done,
  );
}
