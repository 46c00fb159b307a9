// Where the reader is: #/WORKSPACE, #/WORKSPACE/timeline or #/WORKSPACE/work/REF, then choices.

import { redraw } from "./dom.js";

export const route = {};

export function readRoute(firstWorkspace) {
  const [, path, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const [workspace, page, ...ref] = path.split("/");
  route.workspace = workspace || firstWorkspace;
  route.page = page || "board";
  route.ref = ref.join("/");
  route.choices = Object.fromEntries(new URLSearchParams(search));
}

export function link(page, choices = {}, workspace = route.workspace) {
  const search = String(new URLSearchParams(Object.entries(choices).filter(([, value]) => value)));
  return `#/${workspace}${page === "board" ? "" : `/${page}`}${search && `?${search}`}`;
}

export const workLink = (ref, choices) => link(`work/${ref}`, choices);

/** Changes some of this page's choices, with no step in the browser's history. */
export function choose(changes) {
  route.choices = { ...route.choices, ...changes };
  const page = route.page === "work" ? `work/${route.ref}` : route.page;
  history.replaceState(null, "", link(page, route.choices));
  redraw();
}
