// What surrounds every page: the header, news of the connection, and the request for a token.

import { keepToken, resource } from "./api.js";
import { h } from "./dom.js";
import { showKeys } from "./keys.js";
import { live } from "./live.js";
import { icon, problem, select, withCode } from "./parts.js";
import { choose, link, route } from "./route.js";
import { hour } from "./time.js";

// After a sleep or a restart, a worker takes one round to report in.
const WORKER_GRACE_MS = 12_000;

const readWorkspaces = resource("workspaces");
const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function showTheme() {
  root.dataset.theme = localStorage.getItem("theme") ?? (systemIsDark.matches ? "dark" : "light");
}

function switchTheme() {
  const theme = root.dataset.theme === "dark" ? "light" : "dark";
  // Choosing the system's own theme goes back to following the system.
  if ((theme === "dark") === systemIsDark.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", theme);
  showTheme();
}

showTheme();
systemIsDark.addEventListener("change", showTheme);

export function workspaceNames() {
  const { data = [] } = readWorkspaces({}, `${live.boards} ${Math.floor(Date.now() / 10_000)}`);
  return [...new Set([...data, route.workspace])].sort();
}

function switcher() {
  const page = route.page === "timeline" ? "timeline" : "board";
  const go = (name) => (location.hash = link(page, {}, name));
  const names = workspaceNames().map((name) => [name, name]);
  return select("Workspace", route.workspace, names, go, { id: "workspace" });
}

function search() {
  const oninput = ({ target }) => {
    if (route.page === "work") location.hash = link("board", { q: target.value });
    else choose({ q: target.value });
  };
  const placeholder =
    route.page === "timeline" ? "Find on the timeline" : "Search titles and batons";
  const props = {
    id: "search",
    type: "search",
    "aria-label": "Search",
    autocomplete: "off",
    maxlength: 200,
  };
  return h(
    "label.search",
    icon("search"),
    h("input", { ...props, placeholder, value: route.choices.q ?? "", oninput }),
    h("kbd", "/"),
  );
}

export function header(about) {
  const tab = (page, text) =>
    h("a", { href: link(page), "aria-current": route.page === page ? "page" : null }, text);
  const [tone, word] = live.outage
    ? ["down", "Disconnected"]
    : live.isLoaded
      ? ["up", "Live"]
      : ["", "Connecting"];
  const tool = (name, label, onclick) =>
    h("button.tool", { class: name, title: label, "aria-label": label, onclick }, icon(name));
  return h(
    "header",
    h(
      "a.brand",
      { href: link("board"), "aria-label": "handsoff" },
      h("img", { src: "static/icon.svg", alt: "" }),
      h("span", "handsoff"),
    ),
    switcher(),
    h("nav", { "aria-label": "Pages" }, tab("board", "Board"), tab("timeline", "Timeline")),
    search(),
    h("span.connection", { class: tone, role: "status" }, word),
    h("span.me", { title: "What you do here is recorded under this handle" }, about.handle),
    tool("keys", "Keyboard shortcuts", showKeys),
    tool("theme", "Switch between light and dark", switchTheme),
  );
}

export function banners() {
  if (live.outage) {
    const age = live.isLoaded ? ` This is how things stood at ${hour(live.readAt)}.` : "";
    return h("p.banner.bad", { role: "alert" }, problem(live.outage), `${age} Reconnecting…`);
  }
  if (live.has_worker || Date.now() - live.workerSeenAt < WORKER_GRACE_MS) return null;
  const fix =
    "Webhooks, notifications and GitHub status wait for one; `handsoff doctor` says more.";
  return h("p.banner.warn", h("strong", "No worker has reported in."), " ", withCode(fix));
}

export function tokenPage() {
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = event.target.token.value.trim();
    keepToken(URL.canParse(typed) ? (new URL(typed).searchParams.get("token") ?? "") : typed);
    event.target.reset();
  };
  return h(
    "form.blank.token",
    { onsubmit },
    h("img", { src: "static/icon.svg", alt: "" }),
    h("h1", "This dashboard needs its token"),
    h(
      "p",
      withCode(
        "Open the address that `handsoff ui` printed, or paste it here. Each run has a new token, unless `HANDSOFF_UI_TOKEN` fixes one.",
      ),
    ),
    h(
      ".joined",
      h("input", {
        name: "token",
        type: "password",
        autocomplete: "off",
        "aria-label": "Token",
        placeholder: "Address or token",
        required: true,
        autofocus: true,
      }),
      h("button.button.primary", "Open"),
    ),
  );
}
