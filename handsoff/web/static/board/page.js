// The board: what needs a person, then the rest by state, each in the server's order.

import { resource } from "../api.js";
import { h, redraw } from "../dom.js";
import { workspaceNames } from "../frame.js";
import { live, works } from "../live.js";
import { blank, failure, plural, segments, select } from "../parts.js";
import { choose, link, route } from "../route.js";
import { row, sleptRow } from "./rows.js";
import { side } from "./side.js";

const readClosed = resource("closed", { pause: 3000 });
const readSearch = resource("search", { pause: 300, delay: 120 });

const GROUPS = {
  needs: { title: "Needs you", rows: 50 },
  offered: { title: "Offered", hint: "waiting to be caught", rows: 30 },
  held: { title: "Held", hint: "being worked on", rows: 50 },
  ready: { title: "Pool", hint: "for anyone to claim", rows: 15 },
  closed: { title: "Closed", hint: "the latest first", rows: 50 },
};
const VIEWS = {
  "": "Open",
  needs: "Needs you",
  offered: "Offered",
  held: "Held",
  ready: "Pool",
  dropped: "Dropped",
  closed: "Closed",
};
const FILTERS = {
  handle: (work) => work.handles ?? [],
  label: (work) => work.labels ?? [],
  phase: (work) => (work.phase ? [work.phase] : []),
};
const MORE = 200;

const unfolded = new Map();

const isFiltered = () => Object.values(route.choices).some(Boolean);
const isInView = (work, view) => !view || (view === "needs" ? work.need : work.state === view);

function isWanted(work) {
  return Object.entries(FILTERS).every(
    ([name, of]) => !route.choices[name] || of(work).includes(route.choices[name]),
  );
}

/** Names and titles are matched here at once; the server adds batons and closed work. */
function found(listed, q) {
  const { data, error } = readSearch({ w: live.workspace, words: q }, live.boards);
  const hits = new Map(data?.rows.map((hit) => [hit.number, hit]));
  const words = q.toLowerCase().split(/\s+/);
  const names = (work) => [work.ref, work.title, work.handles, work.labels].join(" ").toLowerCase();
  const matches = (work) => words.every((word) => names(work).includes(word));
  const rows = listed.flatMap((work) => {
    if (matches(work)) return [work];
    return hits.has(work.number) ? [{ ...work, excerpt: hits.get(work.number).excerpt }] : [];
  });
  const known = new Set(listed.map((work) => work.number));
  rows.push(
    ...[...hits.values()].filter((hit) => hit.state === "closed" && !known.has(hit.number)),
  );
  const note =
    data?.more &&
    `Only the newest ${data.rows.length} matches inside batons are shown. Add a word to narrow them.`;
  return { rows, error, note, isPending: !data && !error };
}

function listing() {
  const q = route.choices.q?.trim();
  let rows = works();
  let rest = {};
  if (route.choices.show === "closed") {
    const { data, error } = readClosed({ w: live.workspace }, live.changes);
    rows = data?.rows ?? [];
    const note =
      data?.total > rows.length &&
      `These are the latest of ${plural(data.total, "closed work")}. Search finds them all.`;
    rest = { error, note, isPending: !data && !error };
  }
  return q ? found(rows, q) : { rows, ...rest };
}

function toolbar(wanted) {
  const { show = "" } = route.choices;
  const open = wanted.filter((work) => work.state !== "closed");
  const views = Object.entries(VIEWS).map(([view, text]) => {
    const count = (show === "closed" ? works().filter(isWanted) : open).filter((work) =>
      isInView(work, view),
    ).length;
    return [
      view,
      text,
      view !== "closed" &&
        h("span.count", { class: view === "needs" && count && "alert" }, count.toLocaleString()),
    ];
  });
  const filters = Object.entries(FILTERS).map(([name, of]) => {
    const value = route.choices[name] ?? "";
    const values = [...new Set([...works().flatMap(of), value])].filter(Boolean).sort();
    const options = [["", `Any ${name}`], ...values.map((one) => [one, one])];
    const props = { key: name, class: value && "chosen" };
    return (
      values.length > 0 &&
      select(`Filter by ${name}`, value, options, (one) => choose({ [name]: one }), props)
    );
  });
  return h(
    ".toolbar",
    segments("Show", show, views, (view) => choose({ show: view })),
    h(".filters", filters),
  );
}

/** `elsewhere` counts the works in this state that are listed under "Needs you" instead. */
function group(name, members, elsewhere) {
  const { title, hint, rows } = GROUPS[name];
  const isWhole = !isFiltered();
  const slept = new Set(isWhole && name === "needs" ? live.slept : []);
  const listed = members.filter((work) => !slept.has(work.number));
  const limit = (isWhole ? rows : 100) + (unfolded.get(name) ?? 0);
  const onclick = () => {
    unfolded.set(name, (unfolded.get(name) ?? 0) + MORE);
    redraw();
  };
  const hidden = listed.length - limit;
  return h(
    "section.group",
    { key: name, class: name, "aria-label": title },
    h(
      "h2",
      title,
      h("span.count", members.length.toLocaleString()),
      hint && h("span.hint", hint, elsewhere > 0 && `; ${elsewhere} more under Needs you`),
    ),
    h(
      "ul.card",
      slept.size > 0 && sleptRow(slept.size),
      listed.slice(0, limit).map(row),
      hidden > 0 &&
        h(
          "li",
          { key: "more" },
          h("button.more", { onclick }, `Show ${Math.min(hidden, MORE)} more`),
        ),
    ),
  );
}

function welcome() {
  const w = `-w ${live.workspace}`;
  const step = (text, command) => h("li", h("span", text), h("pre", command));
  const others = workspaceNames().filter((name) => name !== live.workspace);
  const elsewhere = others
    .slice(0, 8)
    .map((name, n) => [n > 0 && ", ", h("a", { href: link("board", {}, name) }, name)]);
  return blank(
    `No open work in ${live.workspace}`,
    h("p", "Work appears here the moment an agent or a person opens it."),
    h(
      "ol.steps",
      step(
        "Put some work in the pool",
        `handsoff open TASK-1 --title "Try the relay" --ready ${w}`,
      ),
      step("Connect your agent: claude, codex or gemini", "handsoff setup claude"),
      step("Or watch a busy team first", "handsoff demo --ui"),
    ),
    others.length > 0 && h("p", "Other workspaces: ", elsewhere),
  );
}

function nothing() {
  if (!isFiltered()) return welcome();
  return blank(
    "No work matches",
    h("p", h("a", { href: link("board") }, "Clear the search and filters")),
  );
}

export function boardPage() {
  const { rows, error, note, isPending } = listing();
  const wanted = rows.filter(isWanted);
  const shown = wanted.filter((work) => isInView(work, route.choices.show));
  const groups = Map.groupBy(shown, (work) => (work.need ? "needs" : work.state));
  const needing = (state) => groups.get("needs")?.filter((work) => work.state === state).length;
  const isCalm = shown.length > 0 && !groups.has("needs") && !isFiltered();
  const main = h(
    ".listing",
    h("h1.unseen", "Board"),
    live.activity.length + live.order.length > 0 && toolbar(wanted),
    error && !live.outage && failure(error),
    isCalm && !live.outage && h("p.calm", "Nothing needs you now."),
    Object.keys(GROUPS)
      .filter((name) => groups.has(name))
      .map((name) => group(name, groups.get(name), needing(name))),
    note && h("p.footnote", note),
    !shown.length && !isPending && !error && nothing(),
  );
  return h(".board", main, live.handles.length > 0 && side());
}
