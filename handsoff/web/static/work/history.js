// What has happened to a work: its legs, notes, late saves and events.

import { h, redraw } from "../dom.js";
import { eventLine, plural, withCode } from "../parts.js";
import { route, workLink } from "../route.js";
import { ago, now, span } from "../time.js";

const EVENTS_SHOWN = 8;
const LEGS_SHOWN = 100;
const VIAS = {
  open: "opened it",
  reopen: "reopened it",
  pool: "from the pool",
  offer: "by an offer",
  flip: "by a flip",
  drop: "after a drop",
  take: "took it over",
  resume: "carried on",
};
const STATES = { held: "held", offered: "offered", dropped: "dropped", ready: "in the pool" };

let unfolded = null;

const length = ({ start, end }) => (end ? Date.parse(end) : now()) - Date.parse(start);

function section(title, count, ...body) {
  return h(
    "section",
    { key: title, "aria-label": title },
    h("h2", title, h("span.count", count)),
    body,
  );
}

/** The work's whole life as one strip, and how long it spent in each state. */
function course(stretches) {
  const lived = stretches.filter((stretch) => stretch.state !== "closed" && length(stretch) > 0);
  const pieces = lived.slice(-300).map((stretch) => {
    const title = [stretch.handle, STATES[stretch.state], span(length(stretch))]
      .filter(Boolean)
      .join(" · ");
    return h("span.swatch", {
      class: stretch.state,
      title,
      style: `flex-grow: ${length(stretch)}`,
    });
  });
  const totals = [...Map.groupBy(lived, (stretch) => stretch.state)].map(([state, some]) =>
    h(
      "li",
      h("span.swatch", { class: state }),
      h("strong", span(some.reduce((sum, one) => sum + length(one), 0))),
      ` ${STATES[state]}`,
    ),
  );
  return h(".course", h(".strip", pieces), h("ul.legend", totals));
}

export function legs({ legs, stretches }) {
  const line = (leg) =>
    h(
      "tr",
      { key: leg.number },
      h("th", { scope: "row" }, leg.handle),
      h(
        "td",
        VIAS[leg.via] ?? leg.via,
        leg.waited_ms >= 1000 && h("span.muted", ` · waited ${span(leg.waited_ms)}`),
      ),
      h("td.optional", ago(leg.start)),
      h(
        "td",
        span(length(leg)),
        leg.saves > 0 && h("span.muted", ` · ${plural(leg.saves, "save")}`),
      ),
      h("td", leg.outcome ?? h("span.good", "live")),
    );
  const heads = [
    h("th", "Carrier"),
    h("th", "Got it"),
    h("th.optional", "Started"),
    h("th", "Lasted"),
    h("th", "Ended"),
  ];
  const table = h(
    "table",
    h("thead", h("tr", heads)),
    h("tbody", legs.slice(-LEGS_SHOWN).reverse().map(line)),
  );
  const count = legs.length > LEGS_SHOWN ? `the last ${LEGS_SHOWN} of ${legs.length}` : legs.length;
  return h(
    "section.card.legs",
    { "aria-label": "Legs" },
    h(".bar", h("h2", "Legs", h("span.count", count))),
    course(stretches),
    table,
  );
}

export function notes({ notes }) {
  const line = (note) =>
    h(
      "li.note",
      { key: note.id },
      h(
        ".from",
        h(
          "span",
          h("strong", note.by),
          h("span.muted", note.all ? " to everyone" : note.to && ` to ${note.to}`),
        ),
        ago(note.at, ""),
      ),
      h("p", note.text),
    );
  return notes.length > 0 && section("Notes", notes.length, h("ul", notes.toReversed().map(line)));
}

export function lateSaves({ work, late_saves }) {
  const line = ({ late, by, at }) =>
    h(
      "li.from",
      { key: late },
      h(
        "span",
        h("a", { href: workLink(work.ref, { late }) }, `Late save ${late}`),
        h("span.muted", ` by ${by}`),
      ),
      ago(at, ""),
    );
  return (
    late_saves.length > 0 &&
    section("Late saves", late_saves.length, h("ul", late_saves.toReversed().map(line)))
  );
}

export function history({ work, events, earlier_events }) {
  const isWhole = unfolded === route.ref || events.length <= EVENTS_SHOWN;
  const lines = events
    .slice(isWhole ? 0 : -EVENTS_SHOWN)
    .reverse()
    .map((event) => eventLine(event, ago(event.at, "")));
  const onclick = () => {
    unfolded = route.ref;
    redraw();
  };
  return section(
    "History",
    events.length + earlier_events,
    h("ul.events", lines),
    !isWhole && h("button.more", { onclick }, `Show ${events.length - EVENTS_SHOWN} more`),
    isWhole &&
      earlier_events > 0 &&
      h("p.footnote", withCode(`\`handsoff log ${work.ref} -w ${route.workspace}\` has the rest.`)),
  );
}
